//! A GPU's side of the [merge sort](super::merge). Each thread makes a few elements of a block's merge.

use bytemuck::Pod;
use offload::{Grid, Result, View, ViewMut};
use offload_kernel::prelude::*;
use offload_kernel::unroll;

use super::Sides;
use super::merge::{Pass, PassArguments};
use super::serial::insertion_sort;
use crate::tiling::{THREADS, on_host};
use crate::work::Work;

/// The elements of a thread. An odd number keeps neighbours in different banks of shared memory.
const ROW: usize = 9;
pub(super) const TILE: usize = ROW * THREADS;

/// Larger elements stay in the buffers.
const fn fits_shared<T>() -> bool {
    size_of::<T>() <= 8
}

pub(super) fn sort_tiles<T: Pod, F: Fn(&T, &T) -> bool + Copy>(
    work: &mut Work<'_>,
    sides: &mut Sides<'_, T>,
    to_spare: bool,
    is_less: F,
) -> Result<()> {
    let grid = Grid::new(sides.own.len().div_ceil(TILE), THREADS);
    work.launch(sort_tile::<T, F>, grid, (is_less, &mut sides.own, &mut sides.spare, to_spare))
}

pub(super) fn merge_tiles<T: Pod, F: Fn(&T, &T) -> bool + Copy>(
    work: &mut Work<'_>,
    pass: &PassArguments<View<'_, usize>, View<'_, usize>>,
    from: View<'_, T>,
    to: ViewMut<'_, T>,
    is_less: F,
) -> Result<()> {
    work.launch(
        merge_tile::<T, F>,
        Grid::new(from.len().div_ceil(TILE), THREADS),
        (is_less, pass, from, to),
    )
}

#[kernel(block = THREADS)]
fn sort_tile<T: Pod, F: Fn(&T, &T) -> bool>(
    is_less: F,
    own: &[Slot<T>],
    spare: &[Slot<T>],
    to_spare: bool,
) {
    assert!(!on_host());
    let start = block::index().x * TILE;
    let len = TILE.min(own.len() - start);
    let (own, spare) = (&own[start..][..len], &spare[start..][..len]);
    let (mut from, mut to) = (own, spare);
    if const { fits_shared::<T>() } {
        (from, to) = (block::shared::<[Slot<T>; TILE]>(), block::shared::<[Slot<T>; TILE]>());
        for_each_place(len, |at| from[at].set(own[at].get()));
        block::sync();
    }

    let place = |thread: usize| len.min(thread * ROW) as u32;
    let thread = thread::index().x;
    insertion_sort(&from[place(thread) as usize..place(thread + 1) as usize], usize::MAX, &is_less);
    for level in 0..THREADS.ilog2() {
        unroll::by::<1>();
        block::sync();
        let (first, threads) = (thread >> (level + 1) << (level + 1), 1 << level);
        let runs = [first, first + threads, first + 2 * threads].map(place);
        merge_rows(runs, |at| from[at as usize].get(), to, &is_less);
        (from, to) = (to, from);
    }
    block::sync();
    let to = if to_spare { spare } else { own };
    for_each_place(len, |at| to[at].set(from[at].get()));
}

#[kernel(block = THREADS)]
fn merge_tile<T: Pod, F: Fn(&T, &T) -> bool>(
    is_less: F,
    pass: Pass<'_>,
    from: &[T],
    to: &[Slot<T>],
) {
    assert!(!on_host());
    let (start, pair) = pass.own_tile(from.len());
    let (middle, len) = (pair.left.len(), pair.len().min(TILE));
    let (to, runs) = (&to[start..][..len], [0, middle as u32, len as u32]);
    let get = |at: usize| {
        from[at.wrapping_add(if at < middle {
            pair.left.start
        } else {
            pair.right.start.wrapping_sub(middle)
        })]
    };
    if const { !fits_shared::<T>() } {
        return merge_rows(runs, |at| get(at as usize), to, is_less);
    }
    let [pieces, merged]: &[[Slot<T>; TILE]; 2] = block::shared();
    let mut own = [T::zeroed(); ROW];
    for_each_place(len, |at| own[at / THREADS] = get(at));
    for_each_place(len, |at| pieces[at].set(own[at / THREADS]));
    block::sync();
    merge_rows(runs, |at| pieces[at as usize].get(), merged, is_less);
    block::sync();
    for_each_place(len, |at| to[at].set(merged[at].get()));
}

/// Shares a tile's places among the threads, so that neighbours have neighbouring ones.
fn for_each_place(len: usize, mut action: impl FnMut(usize)) {
    for row in 0..ROW {
        unroll::fully();
        let at = row * THREADS + thread::index().x;
        if (at as u32) < len as u32 {
            action(at);
        }
    }
}

/// Each thread of the block fills its own row of `to`, from the runs between `start`, `middle` and `end` that cover it.
///
/// If any two threads' cuts cross, they all copy instead. This is [`Pair`](super::merge::Pair)'s search again, in the 32
/// bits that a GPU is quick at.
fn merge_rows<T: Pod>(
    [start, middle, end]: [u32; 3],
    get: impl Fn(u32) -> T,
    to: &[Slot<T>],
    is_less: impl Fn(&T, &T) -> bool,
) {
    let (cuts, crossed): (&[Slot<u32>; THREADS], &Slot<u32>) = (block::shared(), block::shared());
    let own = thread::index().x;
    let [first, last] = [own, own + 1].map(|thread| end.min((thread * ROW) as u32));
    // The two runs' cursors add up to this when `place` is next.
    let sum = |place: u32| place + middle;
    let (mut left, mut most) = (start.max(sum(first).saturating_sub(end)), middle.min(first));
    while left < most {
        let probe = (left + most) / 2;
        let is_right = is_less(&get(sum(first) - 1 - probe), &get(probe));
        (left, most) = if is_right { (left, probe) } else { (probe + 1, most) };
    }
    cuts[own].set(left);
    if own == 0 {
        crossed.set(0);
    }
    block::sync();
    let mut left_end = if last < end { cuts[(own + 1) % THREADS].get() } else { middle };
    if left_end.wrapping_sub(left) > last - first {
        crossed.store(1);
    }
    block::sync();
    if crossed.get() != 0 {
        (left, left_end) = (first.min(middle), last.min(middle));
    }
    if first == last {
        return;
    }

    let (mut right, right_end) = (sum(first) - left, sum(last) - left_end);
    let peek = |at: u32| get(at.min(end - 1));
    let (mut of_left, mut of_right) = (peek(left), peek(right));
    for place in (0..ROW as u32).map(|step| first + step) {
        unroll::fully();
        let is_right = left >= left_end || right < right_end && is_less(&of_right, &of_left);
        if place < last {
            to[place as usize].set(if is_right { of_right } else { of_left });
        }
        (left, right) = (left + u32::from(!is_right), right + u32::from(is_right));
        let next = peek(if is_right { right } else { left });
        (of_left, of_right) = if is_right { (of_left, next) } else { (next, of_right) };
    }
}
