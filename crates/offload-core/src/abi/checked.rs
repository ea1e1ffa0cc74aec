//! The entry that the checked device runs.
//!
//! It has the host's triple and the arch [`ARCH`], and is an ELF shared object. Besides the global
//! variables it exports:
//!
//! | Symbol | What it is |
//! |---|---|
//! | Each kernel's | A [`Resume`] function |
//! | [`TABLE`] | A [`Table`], as JSON |
//! | [`VARIABLES`] | The address of each of [`Table::variables`] |
//! | [`HOOKS`] | Room for the [`Hooks`], which the device fills in before it runs a kernel |
//! | [`COLLECTIVES`] and [`PADDED`], if there are any | Sites, each as a `u32` |
//!
//! A kernel is a state machine for one thread. It calls a hook before each access, and *pauses*
//! wherever it depends on other threads. Both are named by their index in [`Table::sites`].

use serde::{Deserialize, Serialize};

use super::PanicRecord;

/// The entry's [arch](crate::image::Entry::arch).
pub const ARCH: &str = "checked";
/// The symbol of the [`Table`].
pub const TABLE: &str = "__offload_checked_table";
/// The symbol of the variables' addresses.
pub const VARIABLES: &str = "__offload_checked_variables";
/// The symbol of the [`Hooks`].
pub const HOOKS: &str = "__offload_checked_hooks";
/// The symbol of the pauses that are inside an operation which every thread of the block must call,
/// such as `block::reduce`. They are in rising order.
pub const COLLECTIVES: &str = "__offload_checked_collectives";
/// The symbol of C's reads, in rising order. Any may be of a whole struct, whose padding need not have been written.
pub const PADDED: &str = "__offload_checked_padded";
/// The [name](Shared::name) of shared memory that only a vendor's library uses, and whose races a user
/// cannot mend. Its atomics order other accesses, and only its bounds are checked.
pub const LIBRARY_SCRATCH: &str = "<library>";

/// Runs a thread from [`Thread::state`] until it pauses or ends, and gives its new state.
pub type Resume = unsafe extern "C" fn(thread: *mut Thread) -> u32;

/// What a [`Resume`] function reads and writes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Thread {
    /// The argument struct, aligned to [`MAX_ALIGN`](super::MAX_ALIGN).
    pub arguments: *const u8,
    /// The block's shared memory, aligned likewise.
    pub shared: *mut u8,
    /// [`Kernel::frame_bytes`] that keep their place and contents for as long as the thread runs.
    /// Frames lie end to end from an address that is aligned likewise.
    pub frame: *mut u8,
    /// Where a panic leaves its `site` and `values`.
    pub panic: *mut PanicRecord,
    /// The thread's index in its block.
    pub index: [u32; 3],
    /// The block's index in the grid.
    pub block_index: [u32; 3],
    /// Threads in a block.
    pub block: [u32; 3],
    /// Blocks in the grid.
    pub grid: [u32; 3],
    /// The size of the launch's dynamic shared memory.
    pub dynamic_shared_bytes: u32,
    /// The thread's place in its lane group.
    pub lane: u32,
    /// [`NEW`](Self::NEW), or the site at which the thread paused.
    pub state: u32,
    /// How long the thread may go on. See [`Action::Rest`].
    pub fuel: i32,
    /// The arguments of the lane operation at which the thread pauses, its mask first.
    pub operands: [u64; 3],
    /// The result of the lane operation from which it resumes.
    pub result: u64,
}

impl Thread {
    /// Added to the lane of an [`Action::Shuffle`] if that lane need not take part. The result is then junk.
    pub const MAY_BE_ABSENT: u64 = 1 << 32;
    /// The thread has not started.
    pub const NEW: u32 = u32::MAX;
    /// The thread has returned.
    pub const RETURNED: u32 = u32::MAX - 1;
    /// The thread has panicked, or a hook has ended it.
    pub const FAILED: u32 = u32::MAX - 2;
}

/// What checked code calls. A hook gives 0, or 1 to end the thread at once.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Hooks {
    /// Comes before an access, which may be of no bytes. `base` is where an [`Object::Private`]
    /// starts.
    pub access: unsafe extern "C" fn(site: u32, address: u64, bytes: u64, base: u64) -> u32,
    /// Stands for a fence, or for [`Action::Unreachable`].
    pub event: unsafe extern "C" fn(site: u32) -> u32,
    /// The size of a lane group: 32 or 64.
    pub lanes: u32,
}

/// What the entry says about its code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// The kernels.
    pub kernels: Vec<Kernel>,
    /// Every static variable and constant.
    pub variables: Vec<Variable>,
    /// Every hook and pause. A kernel's pauses are in the order in which lanes that run in step
    /// would reach them.
    pub sites: Vec<Site>,
    /// What other entries mean by a `place`.
    pub places: Vec<Place>,
    /// What places mean by a `line`.
    pub lines: Vec<Line>,
}

impl Table {
    /// Reads the JSON at [`TABLE`].
    pub fn parse(json: &[u8]) -> Result<Self, crate::image::ImageError> {
        serde_json::from_slice(json).map_err(|error| {
            crate::image::ImageError::Damaged(format!("its checked table is unreadable: {error}"))
        })
    }

    /// Writes that JSON.
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("the table is plain data")
    }
}

/// The memory that a kernel needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    /// Its [symbol](crate::image::KernelInfo::symbol).
    pub symbol: String,
    /// The size of each thread's private variables and of the values that outlive a pause.
    pub frame_bytes: u64,
    /// Its shared variables.
    pub shared: Vec<Shared>,
    /// Where dynamic shared memory starts, after all of them.
    pub dynamic_shared_offset: u64,
}

/// A variable in shared memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shared {
    /// The name that the source binds it to, where that is known.
    pub name: Option<String>,
    /// Where the source asks for it.
    pub place: u32,
    /// Where it starts in the block's shared memory.
    pub offset: u64,
    /// Its size.
    pub bytes: u64,
    /// The lengths of its nested arrays, outermost first.
    pub lengths: Vec<u64>,
}

/// A static variable or a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// Its path in the source, if it has one.
    pub name: Option<String>,
    /// Its size.
    pub bytes: u64,
    /// The size of its elements, where that is known.
    pub element_bytes: Option<u64>,
    /// Whether kernels may write it.
    pub is_writable: bool,
}

/// A call of a hook, or a pause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// Where it is in the source.
    pub place: u32,
    /// What the thread does.
    pub action: Action,
    /// The alignment that an access needs.
    pub align: u64,
    /// Whether an atomic access or a fence has acquire ordering.
    pub acquires: bool,
    /// Whether it has release ordering.
    pub releases: bool,
    /// An access must be within one of these. If there is none, it may be of any memory.
    pub objects: Vec<Object>,
}

/// What a thread does at a [`Site`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// A plain read.
    Read,
    /// A plain write.
    Write,
    /// An atomic read. A compare-exchange starts with one.
    Load,
    /// An atomic write.
    Store,
    /// An atomic read and write. A compare-exchange that succeeds is followed by one.
    Update,
    /// A fence for the grid.
    Fence,
    /// A fence for the block.
    BlockFence,
    /// Code that only undefined behaviour leads to.
    Unreachable,
    /// A pause at the block's barrier.
    Barrier,
    /// A pause to learn which lanes are here together.
    LaneMask,
    /// A pause with a mask and a condition.
    Ballot,
    /// A pause with a mask, a lane and a value.
    Shuffle,
    /// A pause with a mask, which orders the lanes' accesses.
    SyncLanes,
    /// A pause on each turn of a loop that holds a [`LaneMask`](Self::LaneMask), to keep lanes in
    /// step.
    Turn,
    /// A pause in a loop that has used up [`Thread::fuel`], in case it waits for another thread.
    Rest,
}

/// What a pointer is derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Object {
    /// The slice with this index in the kernel's [parameters](crate::image::KernelInfo::params).
    Slice(u32),
    /// One of [`Kernel::shared`].
    Shared(u32),
    /// The dynamic shared memory.
    DynamicShared,
    /// One of [`Table::variables`].
    Variable(u32),
    /// A local variable or a by-value argument of this size. It is a site's only object.
    Private(u64),
}

/// A place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// An index into [`Table::lines`].
    pub line: u32,
    /// The column, counted from 1.
    pub column: u32,
    /// The earlier place from which the function around this one was inlined.
    pub caller: Option<u32>,
}

/// A line of the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Its file.
    pub file: String,
    /// Its number, counted from 1.
    pub number: u32,
    /// Its text, if the build could read it.
    pub text: Option<String>,
}
