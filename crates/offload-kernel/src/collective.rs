//! Reductions and scans over a block, built on those over lanes.
//!
//! The compiler of checked code knows them by this module's path, to report a call that some threads miss.

use bytemuck::Pod;

use crate::lane::{self, Lanes};
use crate::signature::MAX_BLOCK_THREADS;
use crate::{Slot, block, thread};

/// The most lane groups in a block.
const GROUPS: usize = MAX_BLOCK_THREADS / 32;

/// A block's scan, as far as each lane group can take it alone.
struct Partial<T: 'static> {
    lanes: Lanes,
    /// The scan within this thread's group.
    own: T,
    group: usize,
    /// Each group's total, in the first `groups` slots.
    totals: &'static [Slot<T>; GROUPS],
    groups: usize,
}

impl<T: Pod> Partial<T> {
    /// The caller waits at a barrier once it has read the totals, so that it may be called again.
    #[inline]
    fn new(value: T, combine: impl Fn(T, T) -> T) -> Self {
        let (lanes, size) = (lane::all(), block::size());
        let own = lanes.scan(value, combine);
        let (group, totals) =
            (thread::rank() / lane::count(), block::shared::<[Slot<T>; GROUPS]>());
        if lanes.mask().wrapping_shr(lane::index() as u32) == 1 {
            totals[group % GROUPS].set(own);
        }
        block::sync();
        let groups = size.x.wrapping_mul(size.y).wrapping_mul(size.z).div_ceil(lane::count());
        Self { lanes, own, group, totals, groups }
    }

    /// Combines the totals of the first `count` groups, of which there is at least one.
    #[inline]
    fn total(&self, count: usize, combine: impl Fn(T, T) -> T) -> T {
        let (mut total, mut group) = (self.totals[0].get(), 1);
        while group < count {
            total = combine(total, self.totals[group % GROUPS].get());
            group += 1;
        }
        total
    }

    /// Combines the totals of the groups before this thread's.
    #[inline]
    fn before(&self, combine: impl Fn(T, T) -> T) -> Option<T> {
        let before = (self.group > 0).then(|| self.total(self.group, combine));
        block::sync();
        before
    }
}

/// Combines every thread's value, and gives the result to all.
///
/// `combine` should be associative, and gets the value of the lower [rank](thread::rank) first.
/// Every thread of the block must make the call, so a thread with no value passes a neutral one and
/// does not return early. The call takes shared memory for 32 values, and includes barriers.
#[doc(alias = "BlockReduce")]
#[inline]
#[must_use]
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let partial = Partial::new(value, &combine);
    let total = partial.total(partial.groups, combine);
    block::sync();
    total
}

/// Combines the values of the threads up to this one, its own included, on the terms of [`reduce`].
#[doc(alias = "BlockScan", alias = "inclusive_scan")]
#[inline]
#[must_use]
pub fn scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let partial = Partial::new(value, &combine);
    partial.before(&combine).map_or(partial.own, |before| combine(before, partial.own))
}

/// Combines the values of the threads before this one, on the terms of [`reduce`]. The first thread
/// gets `None`.
#[inline]
#[must_use]
pub fn exclusive_scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> Option<T> {
    let partial = Partial::new(value, &combine);
    let in_group = partial.lanes.previous(partial.own);
    match (partial.before(&combine), in_group) {
        (Some(before), Some(in_group)) => Some(combine(before, in_group)),
        (before, in_group) => before.or(in_group),
    }
}
