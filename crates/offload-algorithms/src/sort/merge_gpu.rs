//! A GPU's side of the [merge sort](super::merge). Each thread makes a few elements of a block's merge.

use std::ops::Range;

use bytemuck::Pod;
use offload::{Grid, Result, View, ViewMut};
use offload_kernel::prelude::*;

use super::Sides;
use super::merge::{Pair, Pass, PassArguments};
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
        (from, to) = (
            &block::shared::<[Slot<T>; TILE]>()[..len],
            &block::shared::<[Slot<T>; TILE]>()[..len],
        );
        copy(from, |at| own[at].get());
        block::sync();
    }

    insertion_sort(&from[own_row(len)], usize::MAX, &is_less);
    for level in 0..THREADS.ilog2() {
        block::sync();
        let first = (thread::index().x >> (level + 1) << (level + 1)) * ROW;
        let pair = Pair::at(first.min(len), ROW << level, len);
        merge_rows(
            &pair,
            thread::index().x * ROW - first,
            |at| from[at].get(),
            &to[own_row(len)],
            &is_less,
        );
        (from, to) = (to, from);
    }
    block::sync();
    copy(if to_spare { spare } else { own }, |at| from[at].get());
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
    let (len, taken) = (pair.len(), thread::index().x * ROW);
    let to = &to[start..][..len];
    if const { !fits_shared::<T>() } {
        return merge_rows(&pair, taken, |at| from[at], &to[own_row(len)], is_less);
    }
    let (pieces, merged) =
        (&block::shared::<[Slot<T>; TILE]>()[..len], &block::shared::<[Slot<T>; TILE]>()[..len]);
    let middle = pair.left.len();
    copy(pieces, |at| {
        from[if at < middle { pair.left.start + at } else { pair.right.start + at - middle }]
    });
    block::sync();
    let pair = Pair { left: 0..middle, right: middle..len };
    merge_rows(&pair, taken, |at| pieces[at].get(), &merged[own_row(len)], is_less);
    block::sync();
    copy(to, |at| merged[at].get());
}

fn own_row(len: usize) -> Range<usize> {
    len.min(thread::index().x * ROW)..len.min((thread::index().x + 1) * ROW)
}

fn copy<T: Pod>(to: &[Slot<T>], get: impl Fn(usize) -> T) {
    for at in (0..ROW).map(|row| row * THREADS + thread::index().x).filter(|&at| at < to.len()) {
        to[at].set(get(at));
    }
}

/// Each thread of the block fills its `row`, which follows `taken` elements of the merge. If any two threads' cuts cross,
/// they all put the left before the right.
fn merge_rows<T: Pod>(
    pair: &Pair,
    taken: usize,
    get: impl Fn(usize) -> T,
    row: &[Slot<T>],
    is_less: impl Fn(&T, &T) -> bool,
) {
    let (cuts, crossed): (&[Slot<u32>; THREADS], &Slot<u32>) = (block::shared(), block::shared());
    let (own, first) = (thread::index().x, pair.cut(taken, &get, &is_less));
    cuts[own].set(first as u32);
    if own == 0 {
        crossed.set(0);
    }
    block::sync();
    let part = taken..taken + ROW;
    let last = if part.end < pair.len() {
        cuts[(own + 1) % THREADS].get() as usize
    } else {
        pair.left.len()
    };
    let pieces = pair.between(part.clone(), first, last);
    if pieces.is_none() {
        crossed.store(1);
    }
    block::sync();
    let in_place =
        || pair.between(part.clone(), taken.min(pair.left.len()), part.end.min(pair.left.len()));
    let Some(Pair { mut left, mut right }) =
        pieces.filter(|_| crossed.get() == 0).or_else(in_place)
    else {
        return;
    };
    for place in row {
        let is_right =
            left.is_empty() || !right.is_empty() && is_less(&get(right.start), &get(left.start));
        place.set(get(if is_right { right.start } else { left.start }));
        (left.start, right.start) =
            (left.start + usize::from(!is_right), right.start + usize::from(is_right));
    }
}
