//! Giving each tile the total of all before it, within one launch.
//!
//! This is the decoupled look-back of Merrill and Garland. A block posts its tile's total, and then reads back to the
//! nearest tile that has posted a *prefix*, which is the total up to its end. Three things make it dependable:
//!
//! - Blocks take their tiles by ticket, so one waits only for blocks that have started.
//! - Totals are joined from left to right, as a chain of prefixes would be. So floats round alike on every run.
//! - A panic sets a flag, which ends every wait.

use bytemuck::Pod;
use offload::{Buffer, Result, ViewMut};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;

use crate::work::Work;

/// What a tile has posted. Each word of the value is stored with this, so that no fence is needed.
const NOTHING: u32 = 0;
const TOTAL: u32 = 1;
const PREFIX: u32 = 2;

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
        let mut before = None;
        if tile > 0 {
            self.post(tile, TOTAL, total);
            before = Some(self.total_before(lanes, tile, &join)?);
        }
        self.post(tile, PREFIX, before.map_or(total, |before| join(before, total)));
        before
    }

    /// Each lane reads one post of a window. That moves back until it has a prefix, and then forwards to the tile.
    fn total_before<T: Pod>(
        self,
        lanes: Lanes,
        tile: usize,
        join: impl Fn(T, T) -> T,
    ) -> Option<T> {
        let (mut end, mut so_far) = (tile, None);
        loop {
            let own = (end + lane::index()).checked_sub(lane::count());
            let (state, value) = own.map_or((NOTHING, T::zeroed()), |own| self.read(own));
            let nearest = lanes.ballot(state == PREFIX).checked_ilog2().map(|lane| lane as usize);
            if lanes.ballot(state == NOTHING) >> nearest.unwrap_or(0) == 0 {
                let prefix = lanes.shuffle(value, nearest.unwrap_or(0));
                let start = nearest.map(|lane| (lane + 1, prefix)).or(so_far.map(|it| (0, it)));
                if let Some((first, start)) = start {
                    let totals = (first..lane::count()).map(|lane| lanes.shuffle(value, lane));
                    so_far = Some(totals.fold(start, &join));
                    if end == tile {
                        return so_far;
                    }
                    end += lane::count();
                } else {
                    end = end.saturating_sub(lane::count());
                }
            }
            // A lane that has panicked reads no post, and on AMD it sets the flag only once its whole group has ended.
            let going_on = lanes.ballot(self.control[PANICKED].load() == 0);
            if going_on.count_ones() as usize != lane::count() {
                return None;
            }
        }
    }

    fn post<T: Pod>(self, tile: usize, state: u32, value: T) {
        if lane::index() != 0 {
            return;
        }
        let bytes = bytemuck::bytes_of(&value);
        for word in 0..words::<T>() {
            let byte = |at: usize| bytes.get(4 * word + at).copied().unwrap_or(0);
            let bits = u32::from_le_bytes([byte(0), byte(1), byte(2), byte(3)]);
            self.posts[tile * words::<T>() + word].store(u64::from(state) << 32 | u64::from(bits));
        }
    }

    /// A post that is being written counts as nothing.
    fn read<T: Pod>(self, tile: usize) -> (u32, T) {
        let (mut value, mut state) = (T::zeroed(), TOTAL | PREFIX);
        let bytes = bytemuck::bytes_of_mut(&mut value);
        for word in 0..words::<T>() {
            let posted = self.posts[tile * words::<T>() + word].load();
            state &= (posted >> 32) as u32;
            for at in 0..4 {
                if let Some(byte) = bytes.get_mut(4 * word + at) {
                    *byte = (posted >> (8 * at)) as u8;
                }
            }
        }
        (state, value)
    }
}
