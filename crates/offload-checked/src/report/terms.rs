//! The words of a report's help that depend on the kernel's language.

pub(crate) struct Terms {
    pub(crate) barrier: &'static str,
    pub(crate) the_barrier: &'static str,
    pub(crate) atomic_add: &'static str,
    pub(crate) fence: &'static str,
    pub(crate) other_lanes: &'static str,
    pub(crate) for_misaligned: &'static str,
    pub(crate) for_read_only: &'static str,
    pub(crate) for_divergent_lanes: &'static str,
    pub(crate) for_absent_lane: &'static str,
}

const RUST: Terms = Terms {
    barrier: "`block::sync()`",
    the_barrier: "`block::sync()`",
    atomic_add: "`fetch_add`",
    fence: "`grid::fence()`",
    other_lanes: "other `Lanes`",
    for_misaligned: "use `read_unaligned` or `write_unaligned`, or a type of smaller alignment",
    for_read_only: "a kernel can write only what is in a `Slot`",
    for_divergent_lanes: "all of the `Lanes` must make the call; `partition` them before a branch",
    for_absent_lane: "ask `Lanes::contains` first, and take the size of a group from `lane::count()`",
};

const ANY: Terms = Terms {
    barrier: "a barrier",
    the_barrier: "the barrier",
    atomic_add: "an atomic addition",
    fence: "a fence for the device",
    other_lanes: "another mask",
    for_misaligned: "copy it with `memcpy`, or use a type of smaller alignment",
    for_read_only: "a kernel cannot write a constant",
    for_divergent_lanes: "all lanes of the mask must make this one call; move it out of the branch, \
                          or give each side its own mask",
    for_absent_lane: "read only a lane that exists, has not returned and is in the mask",
};

impl Terms {
    /// For a bug in this source file.
    pub(crate) fn of(file: &str) -> &'static Self {
        if file.ends_with(".rs") { &RUST } else { &ANY }
    }
}
