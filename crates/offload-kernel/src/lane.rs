//! Lane groups: threads of a block that exchange values without memory. CUDA calls one a warp, and
//! AMD a wave.
//!
//! A block's threads, numbered with `x` fastest, are split into groups of [`count`]. The last group
//! may be partial. Every operation is a method of [`Lanes`], which says who takes part:
//!
//! ```
//! use offload_kernel::prelude::*;
//!
//! /// Adds every thread's `value` to `total`, with one atomic operation for each lane group.
//! fn accumulate(value: u32, total: &Slot<u32>) {
//!     let lanes = lane::all();
//!     let sum = lanes.reduce(value, |a, b| a + b);
//!     if lanes.rank() == 0 {
//!         total.fetch_add(sum);
//!     }
//! }
//! # let total = Slot::new(1);
//! # accumulate(2, &total);
//! # assert_eq!(total.get(), 3);
//! ```

use core::marker::PhantomData;

use bytemuck::Pod;

use crate::{intrinsics, words};

/// This thread's place in its lane group.
#[doc(alias = "laneid", alias = "__gpu_lane_id")]
#[inline]
#[must_use]
pub fn index() -> usize {
    intrinsics::lane_id() as usize
}

/// The size of a whole lane group: 32 on NVIDIA and on the host, and 32 or 64 on AMD.
#[doc(alias = "warpSize", alias = "__gpu_num_lanes")]
#[inline]
#[must_use]
pub fn count() -> usize {
    intrinsics::num_lanes() as usize
}

/// Every thread of this lane group that has not returned. They must all make this call.
#[inline]
#[must_use]
pub fn all() -> Lanes {
    Lanes::of(intrinsics::ballot(u64::MAX, true))
}

/// The threads of this lane group that happen to be here together, which may be called anywhere.
///
/// A GPU can leave out some that took the same branches. For an exact set, call [`all`] before the
/// branch and [`partition`](Lanes::partition) it.
#[doc(alias = "__activemask", alias = "__gpu_lane_mask")]
#[inline]
#[must_use]
pub fn active() -> Lanes {
    Lanes::of(intrinsics::lane_mask())
}

/// Some threads of one lane group, this one among them.
///
/// The methods that exchange values must be called by every member, at the same place in the code.
/// If they are not, the results are unspecified, an NVIDIA GPU may wait for ever, and the checked
/// device reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    mask: u64,
    /// It belongs to its thread.
    thread: PhantomData<*const ()>,
}

impl Lanes {
    #[inline]
    fn of(mask: u64) -> Self {
        Self { mask, thread: PhantomData }
    }

    /// One bit for each member, by its [`index`].
    #[inline]
    #[must_use]
    pub fn mask(self) -> u64 {
        self.mask
    }

    /// How many members there are.
    #[inline]
    #[must_use]
    pub fn size(self) -> usize {
        self.mask.count_ones() as usize
    }

    /// How many members come before this thread.
    #[inline]
    #[must_use]
    pub fn rank(self) -> usize {
        self.earlier().count_ones() as usize
    }

    /// Whether the lane with this [`index`] is a member.
    #[inline]
    #[must_use]
    pub fn contains(self, lane: usize) -> bool {
        (lane < count()) & (self.mask.wrapping_shr(lane as u32) & 1 != 0)
    }

    #[inline]
    fn earlier(self) -> u64 {
        self.mask & !u64::MAX.wrapping_shl(intrinsics::lane_id())
    }

    /// Waits for the members, and makes their earlier writes visible to each other.
    #[doc(alias = "__syncwarp", alias = "__gpu_sync_lane")]
    #[inline]
    pub fn sync(self) {
        intrinsics::sync_lane(self.mask);
    }

    /// The [mask](Self::mask) of the members whose `condition` holds.
    #[doc(alias = "__ballot_sync", alias = "__gpu_ballot")]
    #[inline]
    #[must_use]
    pub fn ballot(self, condition: bool) -> u64 {
        intrinsics::ballot(self.mask, condition)
    }

    /// Whether `condition` holds for some member.
    #[doc(alias = "__any_sync")]
    #[inline]
    #[must_use]
    pub fn any(self, condition: bool) -> bool {
        self.ballot(condition) != 0
    }

    /// Whether `condition` holds for every member.
    #[doc(alias = "__all_sync")]
    #[inline]
    #[must_use]
    pub fn all(self, condition: bool) -> bool {
        !self.any(!condition)
    }

    /// The members whose `condition` is the same as this thread's. Use it inside a branch on that
    /// condition.
    #[doc(alias = "binary_partition")]
    #[inline]
    #[must_use]
    pub fn partition(self, condition: bool) -> Self {
        let yes = self.ballot(condition);
        Self::of(if condition { yes } else { self.mask & !yes })
    }

    /// The members whose `value` has the same bytes as this thread's.
    #[doc(alias = "__match_any_sync", alias = "__gpu_match_any_u32", alias = "labeled_partition")]
    #[inline]
    #[must_use]
    pub fn match_any<T: Pod>(self, value: T) -> Self {
        let (mut left, mut own) = (self.mask, 0);
        while left != 0 {
            let leader = left.trailing_zeros();
            let is_same = words::same(self.shuffle(value, leader as usize), value);
            let class = self.ballot(is_same);
            if is_same {
                own = class;
            }
            left &= !class & left.wrapping_sub(1);
        }
        Self::of(own)
    }

    /// Whether every member's `value` has the same bytes.
    #[doc(alias = "__match_all_sync", alias = "__gpu_match_all_u32")]
    #[inline]
    #[must_use]
    pub fn match_all<T: Pod>(self, value: T) -> bool {
        self.all(words::same(self.first(value), value))
    }

    /// The `value` of the member with this [`index`]. It is unspecified if there is no such member.
    #[doc(alias = "__shfl_sync", alias = "__gpu_shuffle_idx_u32")]
    #[inline]
    #[must_use]
    pub fn shuffle<T: Pod>(self, value: T, lane: usize) -> T {
        words::map(value, |word| intrinsics::shuffle(self.mask, lane as u32, word))
    }

    /// The first member's `value`.
    #[doc(alias = "readfirstlane", alias = "__gpu_read_first_lane_u32")]
    #[inline]
    #[must_use]
    pub fn first<T: Pod>(self, value: T) -> T {
        self.shuffle(value, self.mask.trailing_zeros() as usize)
    }

    /// The last member's `value`.
    #[inline]
    #[must_use]
    pub fn last<T: Pod>(self, value: T) -> T {
        self.shuffle(value, highest(self.mask))
    }

    /// The `value` of lane `index() - distance`, if that is a member.
    #[doc(alias = "__shfl_up_sync")]
    #[inline]
    #[must_use]
    pub fn shuffle_up<T: Pod>(self, value: T, distance: usize) -> Option<T> {
        self.try_shuffle(value, index().wrapping_sub(distance.min(64)))
    }

    /// The `value` of lane `index() + distance`, if that is a member.
    #[doc(alias = "__shfl_down_sync")]
    #[inline]
    #[must_use]
    pub fn shuffle_down<T: Pod>(self, value: T, distance: usize) -> Option<T> {
        self.try_shuffle(value, index().wrapping_add(distance.min(64)))
    }

    /// The `value` of lane `index() ^ bits`, if that is a member.
    #[doc(alias = "__shfl_xor_sync")]
    #[inline]
    #[must_use]
    pub fn shuffle_xor<T: Pod>(self, value: T, bits: usize) -> Option<T> {
        self.try_shuffle(value, index() ^ bits)
    }

    #[inline]
    fn try_shuffle<T: Pod>(self, value: T, lane: usize) -> Option<T> {
        let is_member = self.contains(lane);
        let found = self.shuffle(value, if is_member { lane } else { index() });
        is_member.then_some(found)
    }

    /// Combines the values of the members up to this thread, its own included.
    ///
    /// `combine` should be associative, and gets the earlier value first. The grouping depends only
    /// on the members' ranks, so a sum of floats is the same wherever the members are.
    #[doc(alias = "__gpu_lane_scan_u32", alias = "inclusive_scan")]
    #[inline]
    #[must_use]
    pub fn scan<T: Pod>(self, mut value: T, combine: impl Fn(T, T) -> T) -> T {
        let (own, rank) = (index(), self.rank());
        let has_gaps = self.mask & self.mask.wrapping_add(1) != 0;
        // The member that is `distance` ranks back.
        let mut source = if rank == 0 { own } else { highest(self.earlier()) };
        let mut step = |distance: usize| {
            if distance < count() {
                if !has_gaps {
                    source = own.saturating_sub(distance);
                } else if distance > 1 {
                    source = self.shuffle(source as u32, source) as usize;
                }
                let earlier = self.shuffle(value, source);
                if rank >= distance {
                    value = combine(earlier, value);
                }
            }
        };
        // Written out, each distance is a constant.
        step(1);
        step(2);
        step(4);
        step(8);
        step(16);
        step(32);
        value
    }

    /// Combines the values of the members before this thread, as [`scan`](Self::scan) does. The
    /// first member gets `None`.
    #[inline]
    #[must_use]
    pub fn exclusive_scan<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> Option<T> {
        self.previous(self.scan(value, combine))
    }

    /// The `value` of the member before this thread.
    #[inline]
    pub(crate) fn previous<T: Pod>(self, value: T) -> Option<T> {
        self.try_shuffle(value, highest(self.earlier()))
    }

    /// Combines every member's value, as [`scan`](Self::scan) does, and gives the result to all.
    #[doc(alias = "__reduce_add_sync", alias = "__gpu_lane_sum_u32")]
    #[inline]
    #[must_use]
    pub fn reduce<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        self.last(self.scan(value, combine))
    }
}

/// The last lane of a mask, or a number that is no lane if the mask is empty.
#[inline]
fn highest(mask: u64) -> usize {
    63u32.wrapping_sub(mask.leading_zeros()) as usize
}
