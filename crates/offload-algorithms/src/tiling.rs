//! How a launch divides items: each block takes a *tile*, and each of its lane groups a *run* of that.
//!
//! A run is contiguous, so on the host it is a plain vector loop, and on a GPU every access is coalesced. On the host
//! a block has one core, so its first group takes the whole tile.

use std::ops::Range;

use offload::{Device, Grid};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;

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

/// Whether a device runs the code for [`target::Kind::Host`]. The checked device runs that of a GPU.
pub(crate) fn is_host(device: &Device) -> bool {
    device.info().platform == "host"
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
