//! How a launch divides items: each block takes a *tile*, and each of its lane groups a *run* of that.
//!
//! A run is contiguous, so on the host it is a plain vector loop, and on a GPU every access is coalesced. On the host
//! a block has one core, so its first group takes the whole tile.

use std::array;
use std::ops::Range;

use offload::{Device, Grid, Pod};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;
use offload_kernel::unroll;

/// The threads of a block.
pub(crate) const THREADS: usize = 256;

/// The most lane groups in a block.
pub(crate) const GROUPS: usize = THREADS / 32;

/// Items in a row that one thread takes where order matters, which spares it that many exchanges.
pub(crate) const fn in_a_row<T>() -> usize {
    if size_of::<T>() <= 8 { 4 } else { 1 }
}

/// Every tile is a multiple of this, so that only the last run has a partial turn.
pub(crate) const GRAIN: usize = 4 * THREADS;

/// The items of a tile that a GPU keeps in shared memory, which those of up to 8 bytes fit.
const STAGED: usize = 4096;

/// Where a block keeps its tile, if it does. The length is a power of two.
pub(crate) fn stage<T: Pod>() -> Option<&'static [Slot<T>]> {
    let has_room = matches!(target::kind(), target::Kind::Nvidia | target::Kind::Checked);
    if on_host() || const { size_of::<T>() > 8 } {
        None
    } else if const { size_of::<T>() > 4 } || !has_room {
        Some(block::shared::<[Slot<T>; STAGED]>())
    } else {
        Some(block::shared::<[Slot<T>; 2 * STAGED]>())
    }
}

/// A GPU's tile that fits the [`stage`]. Large ones hide more of the look-back, once there are enough to fill the device.
/// Other vendors' GPUs have too little shared memory for them.
pub(crate) fn staged_tile<T>(device: &Device, len: usize) -> usize {
    let is_filled = len / STAGED > 8 * device.info().compute_units as usize;
    let has_room = matches!(&*device.info().platform, "cuda" | "checked");
    if size_of::<T>() <= 4 && is_filled && has_room { 2 * STAGED } else { STAGED }
}

/// Whether a device runs the code for [`target::Kind::Host`]. The checked device runs that of a GPU.
pub(crate) fn is_host(device: &Device) -> bool {
    ["x86-64", "armv8-a"].iter().any(|family| device.info().arch.starts_with(family))
}

/// The same question, in a kernel.
pub(crate) fn on_host() -> bool {
    target::kind() == target::Kind::Host
}

#[derive(Clone, Copy, ByValue)]
pub(crate) struct Tiling {
    pub(crate) len: usize,
    pub(crate) tile: usize,
}

impl Tiling {
    /// Tiles of at least `least` items, and larger ones if there would be more than `most_blocks`.
    pub(crate) fn new(len: usize, least: usize, most_blocks: usize) -> Self {
        Self { len, tile: len.div_ceil(most_blocks.max(2)).max(least).next_multiple_of(GRAIN) }
    }

    /// Tiles of `most` items, or a smaller one if that holds them all.
    pub(crate) fn fixed(len: usize, most: usize) -> Self {
        Self { len, tile: len.clamp(1, most).next_multiple_of(GRAIN) }
    }

    /// There is one even for no items.
    pub(crate) fn blocks(self) -> usize {
        self.len.div_ceil(self.tile).max(1)
    }

    pub(crate) fn grid(self) -> Grid {
        Grid::new(self.blocks(), THREADS)
    }

    pub(crate) fn tile(self, index: usize) -> Range<usize> {
        let start = index.wrapping_mul(self.tile).min(self.len);
        start..start + self.tile.min(self.len - start)
    }

    /// The items in a whole run.
    pub(crate) fn run_len(self) -> usize {
        self.tile / groups()
    }

    pub(crate) fn run(self, tile: usize, group: usize) -> Range<usize> {
        let tile = self.tile(tile);
        let start = tile.start + (group * self.run_len()).min(tile.len());
        start..start + self.run_len().min(tile.end - start)
    }
}

/// The lane groups of a block that have a run.
pub(crate) fn groups() -> usize {
    if on_host() { 1 } else { THREADS / lane::count() }
}

/// This thread's lanes and the number of their group, if that has a run. Any other thread should return.
pub(crate) fn own_group() -> Option<(Lanes, usize)> {
    let lanes = lane::all();
    // The shuffle shows the compiler that all the lanes have the same.
    let group = lanes.first(thread::index().x as u32) as usize / lane::count() % GROUPS;
    (group < groups()).then_some((lanes, group))
}

/// The start of each whole turn of `width` items, and what is left after those.
pub(crate) fn turns(
    run: Range<usize>,
    width: usize,
) -> (impl Iterator<Item = usize>, Range<usize>) {
    let (start, count) = (run.start, run.len() / width);
    let at = move |turn: usize| start.wrapping_add(turn.wrapping_mul(width));
    ((0..count).map(at), at(count)..run.end)
}

/// Has the lanes call `action` for each position of a run, a turn at a time.
pub(crate) fn for_each_in(run: Range<usize>, mut action: impl FnMut(usize)) {
    let (whole, rest) = turns(run, lane::count());
    whole.for_each(|start| action(start.wrapping_add(lane::index())));
    if lane::index() < rest.len() {
        action(rest.start + lane::index());
    }
}

/// Gives `action` each lane's item of every turn, or `None` beyond the run. Several are fetched before any is used, so
/// that a GPU has their loads in flight together.
pub(crate) fn for_each_fetched<T>(
    run: Range<usize>,
    fetch: impl Fn(usize) -> Option<T>,
    mut action: impl FnMut(Option<T>),
) {
    const AHEAD: usize = 8;
    let (whole, rest) = turns(run, AHEAD * lane::count());
    let own = |start: usize, turn: usize| start.wrapping_add(turn * lane::count() + lane::index());
    for start in whole {
        array::from_fn::<_, AHEAD, _>(|turn| fetch(own(start, turn)))
            .into_iter()
            .for_each(&mut action);
    }
    for turn in 0..rest.len().div_ceil(lane::count()) {
        unroll::by::<1>();
        action(Some(own(rest.start, turn)).filter(|&at| at < rest.end).and_then(&fetch));
    }
}

/// How many of the lanes before this one have their bit in a ballot.
pub(crate) fn earlier_in(ballot: u64) -> u32 {
    (ballot & !(u64::MAX << (lane::index() % lane::count()))).count_ones()
}

/// Scans the values of the first `count` lanes of a whole group. It is far less code than [`Lanes::scan`], which allows gaps.
pub(crate) fn scan_lanes<T: Pod>(
    lanes: Lanes,
    count: usize,
    mut value: T,
    join: impl Fn(T, T) -> T,
) -> T {
    for step in 0..lane::count().ilog2() {
        unroll::fully();
        let earlier = lanes.shuffle(value, lane::index().saturating_sub(1 << step));
        if (1 << step..count).contains(&lane::index()) {
            value = join(earlier, value);
        }
    }
    value
}

/// Joins the values of a whole lane group, and gives the total to all.
pub(crate) fn join_lanes<T: Pod>(lanes: Lanes, value: T, join: impl Fn(T, T) -> T) -> T {
    lanes.shuffle(scan_lanes(lanes, lane::count(), value, join), lane::count() - 1)
}

/// Joins slots in order, in one copy of `join`.
pub(crate) fn join_slots<T: Pod>(first: T, slots: &[Slot<T>], join: impl Fn(T, T) -> T) -> T {
    slots.iter().fold(first, |total, slot| {
        unroll::by::<1>();
        join(total, slot.get())
    })
}
