//! Giving each tile the total of all before it, within one launch.
//!
//! The tiles are the leaves of a tree with 32 branches at each node, kept as in a Fenwick tree: a tile posts the total of the
//! largest subtree that ends with it. So each digit of a tile's number, in base 32, says how many subtrees of that level come
//! before it, and a lane group reads those at once. Merrill and Garland's decoupled look-back passes a prefix from tile to
//! tile instead. If that is joined in a fixed order it holds up a whole GPU: on an H100 a scan took three times as long.
//!
//! - Blocks take their tiles by ticket, so one waits only for blocks that have started.
//! - The tree does not depend on timing. So floats round alike on every run.
//! - A panic sets a flag, which ends every wait.

use bytemuck::Pod;
use offload::{Buffer, Result, ViewMut};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;
use offload_kernel::unroll;

use crate::tiling::scan_lanes;
use crate::work::Work;

/// Each word of a value is stored with this bit, so that no fence is needed.
const POSTED: u64 = 1 << 32;

/// The branches of a node, which no lane group is smaller than.
const BRANCHES: usize = 32;

/// The words of [`LookBack::control`].
const PANICKED: usize = 0;
const TICKETS: usize = 1;

const fn words<T>() -> usize {
    if size_of::<T>() == 0 { 1 } else { size_of::<T>().div_ceil(4) }
}

/// A kernel's side. Both slices are empty if there is one tile.
#[derive(Clone, Copy, Parameter)]
pub(crate) struct LookBack<'a> {
    control: &'a [Slot<u32>],
    posts: &'a [Slot<u64>],
}

/// The host's side.
pub(crate) struct Posts(Buffer<u64>);

impl Posts {
    pub(crate) fn new<T>(work: &mut Work<'_>, tiles: usize) -> Result<Self> {
        work.zeroed(if tiles > 1 { 1 + tiles * words::<T>() } else { 0 }).map(Self)
    }

    pub(crate) fn arguments(
        &mut self,
    ) -> Result<LookBackArguments<ViewMut<'_, u32>, ViewMut<'_, u64>>> {
        let (control, posts) = self.0.split_at_mut(self.0.len().min(1))?;
        Ok(LookBackArguments { control: control.cast()?, posts })
    }
}

/// Gives all the block's threads the next number of a counter.
pub(crate) fn take_ticket(counter: &Slot<u32>) -> usize {
    let ticket: &Slot<u32> = block::shared();
    if thread::index().x == 0 {
        ticket.set(counter.fetch_add(1));
    }
    block::sync();
    ticket.get() as usize
}

impl LookBack<'_> {
    /// The number of this block's tile. Every thread calls it first.
    pub(crate) fn take_tile(self) -> usize {
        grid::flag_panics(self.control);
        self.control.get(TICKETS).map_or(0, take_ticket)
    }

    /// Posts a tile's total, and gives that of the tiles before it. One whole lane group calls it.
    pub(crate) fn exchange<T: Pod>(
        self,
        lanes: Lanes,
        tile: usize,
        total: T,
        join: impl Fn(T, T) -> T,
    ) -> Option<T> {
        if self.posts.is_empty() {
            return None;
        }
        let (mut before, mut has_posted) = (None, false);
        // The subtree that holds this tile, and the tiles in each of its level.
        let (mut subtree, mut size) = (tile, 1usize);
        loop {
            unroll::by::<1>();
            let siblings = subtree % BRANCHES;
            if !has_posted && siblings < BRANCHES - 1 {
                self.post(tile, before.map_or(total, |before| join(before, total)));
                has_posted = true;
            }
            if subtree == 0 {
                return before;
            }
            if siblings > 0 {
                let end = (subtree - siblings + lane::index() + 1).wrapping_mul(size);
                let own = (lane::index() < siblings).then_some(end.wrapping_sub(1));
                let so_far = scan_lanes(lanes, siblings, self.wait_for(lanes, own)?, &join);
                let earlier = lanes.shuffle(so_far, siblings - 1);
                before = Some(before.map_or(earlier, |later| join(earlier, later)));
            }
            (subtree, size) = (subtree / BRANCHES, size.wrapping_mul(BRANCHES));
        }
    }

    /// Gives each lane the post of its tile, if it has one, once all are there. `None` follows a panic.
    fn wait_for<T: Pod>(self, lanes: Lanes, tile: Option<usize>) -> Option<T> {
        // A lane that has panicked is in no ballot, and on AMD it sets the flag only once its whole group has ended.
        let in_all = |condition| lanes.ballot(condition).count_ones() as usize == lane::count();
        loop {
            let (is_posted, value) = tile.map_or((true, T::zeroed()), |tile| self.read(tile));
            if in_all(is_posted) {
                return Some(value);
            }
            if !in_all(self.control[PANICKED].load() == 0) {
                return None;
            }
        }
    }

    fn post<T: Pod>(self, tile: usize, value: T) {
        if lane::index() != 0 {
            return;
        }
        let bytes = bytemuck::bytes_of(&value);
        for word in 0..words::<T>() {
            let byte = |at: usize| bytes.get(4 * word + at).copied().unwrap_or(0);
            let bits = u32::from_le_bytes([byte(0), byte(1), byte(2), byte(3)]);
            self.posts[tile * words::<T>() + word].store(POSTED | u64::from(bits));
        }
    }

    /// Also says whether the whole of it is there.
    fn read<T: Pod>(self, tile: usize) -> (bool, T) {
        let (mut value, mut is_posted) = (T::zeroed(), true);
        let bytes = bytemuck::bytes_of_mut(&mut value);
        for word in 0..words::<T>() {
            let posted = self.posts[tile * words::<T>() + word].load();
            is_posted &= posted & POSTED != 0;
            for at in 0..4 {
                if let Some(byte) = bytes.get_mut(4 * word + at) {
                    *byte = (posted >> (8 * at)) as u8;
                }
            }
        }
        (is_posted, value)
    }
}
