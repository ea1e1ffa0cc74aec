//! Divides a range of indices among threads by work stealing.
//!
//! Each thread has a slot that holds the range it has yet to run, on a cache line of its own. It
//! takes chunks from the front. A thread whose slot is empty takes the back half of the fullest
//! one. So threads meet only to steal, each works through neighbouring blocks, and starting a job
//! costs one store however many threads there are.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use crate::primitive::AtomicU64;

/// One range per thread. All are empty between jobs.
///
/// `Relaxed` is enough: a slot carries only its own value, and each change is one atomic step.
pub(crate) struct Ranges(Box<[CachePadded<AtomicU64>]>);

impl Ranges {
    pub(crate) fn new(slots: usize) -> Self {
        Self((0..slots).map(|_| CachePadded::default()).collect())
    }

    pub(crate) fn slots(&self) -> usize {
        self.0.len()
    }

    /// Gives `0..count` to slot 0, and returns the largest chunk to take at once.
    ///
    /// A chunk cannot be stolen, so it stays a small part of a thread's share. Short jobs get
    /// coarser chunks, which keeps the cost of taking them below that of the cheapest blocks.
    pub(crate) fn start(&self, count: u32) -> u32 {
        self.0[0].store(pack(0..count), Relaxed);
        let share = count / self.slots() as u32;
        (share / 32).max(8).min(share / 4).max(1)
    }

    /// The next chunk for `slot`, or `None` if the first `occupied()` slots are all empty.
    pub(crate) fn next(
        &self,
        slot: usize,
        largest: u32,
        occupied: impl Fn() -> usize,
    ) -> Option<Range<u32>> {
        loop {
            if let Some(chunk) = self.take_front(slot, largest) {
                return Some(chunk);
            }
            // Nobody else changes an empty slot, so a store loses nothing.
            self.0[slot].store(pack(self.steal(occupied())?), Relaxed);
        }
    }

    fn take_front(&self, slot: usize, largest: u32) -> Option<Range<u32>> {
        let split = |range: &Range<u32>| range.start + half(range).min(largest);
        let before = self.0[slot].fetch_update(Relaxed, Relaxed, |packed| {
            let range = unpack(packed);
            (!range.is_empty()).then(|| pack(split(&range)..range.end))
        });
        let range = unpack(before.ok()?);
        Some(range.start..split(&range))
    }

    fn steal(&self, occupied: usize) -> Option<Range<u32>> {
        loop {
            let slots = self.0[..occupied].iter().map(|slot| (slot, unpack(slot.load(Relaxed))));
            let (victim, range) = slots.max_by_key(|(_, range)| range.len())?;
            if range.is_empty() {
                return None;
            }
            let split = range.end - half(&range);
            let (all, front) = (pack(range.clone()), pack(range.start..split));
            if victim.compare_exchange(all, front, Relaxed, Relaxed).is_ok() {
                return Some(split..range.end);
            }
        }
    }
}

fn half(range: &Range<u32>) -> u32 {
    (range.end - range.start).div_ceil(2)
}

fn pack(range: Range<u32>) -> u64 {
    u64::from(range.start) << 32 | u64::from(range.end)
}

fn unpack(packed: u64) -> Range<u32> {
    (packed >> 32) as u32..packed as u32
}
