//! The host's side of the [merge sort](super::merge), in scalar code with no branch on a comparison.
//!
//! Each step of a merge waits for the one before. So a merge runs from both its ends.

use std::hint::select_unpredictable;

use bytemuck::Pod;
use offload::{Device, Grid, Result, View, ViewMut};
use offload_kernel::prelude::*;

use super::Sides;
use super::merge::{Pair, Pass, PassArguments};
use super::serial::{copy, insertion_sort};
use crate::tiling::on_host;
use crate::work::Work;

/// A tile and its spare side stay in the second level of cache.
const TILE_BYTES: usize = 256 << 10;

/// A shorter tile is not worth a core.
const LEAST_TILE: usize = 512;

pub(super) fn tile<T>(device: &Device, len: usize) -> usize {
    let (most, cores) = (TILE_BYTES / size_of::<T>().max(1), device.info().compute_units as usize);
    // A power of two of them makes every merge an even one.
    let tiles = len.div_ceil(most.max(1)).max(cores).next_power_of_two();
    len.div_ceil(tiles).max(LEAST_TILE)
}

pub(super) fn sort_tiles<T: Pod, F: Fn(&T, &T) -> bool + Copy>(
    work: &mut Work<'_>,
    sides: &mut Sides<'_, T>,
    tile: usize,
    to_spare: bool,
    is_less: F,
) -> Result<()> {
    let grid = Grid::new(sides.own.len().div_ceil(tile), 1);
    work.launch(
        sort_tile::<T, F>,
        grid,
        (is_less, &mut sides.own, &mut sides.spare, tile, to_spare),
    )
}

pub(super) fn merge_tiles<T: Pod, F: Fn(&T, &T) -> bool + Copy>(
    work: &mut Work<'_>,
    pass: &PassArguments<View<'_, usize>, View<'_, usize>>,
    from: View<'_, T>,
    to: ViewMut<'_, T>,
    is_less: F,
) -> Result<()> {
    work.launch(merge_tile::<T, F>, Grid::new(pass.cuts.len(), 1), (is_less, pass, from, to))
}

#[kernel(block = 1)]
fn sort_tile<T: Pod, F: Fn(&T, &T) -> bool>(
    is_less: F,
    own: &[Slot<T>],
    spare: &[Slot<T>],
    tile: usize,
    to_spare: bool,
) {
    assert!(on_host());
    let start = block::index().x * tile;
    let len = tile.min(own.len() - start);
    let (own, spare) = (&own[start..][..len], &spare[start..][..len]);
    if own.is_sorted_by(|one, next| !is_less(&next.get(), &one.get())) {
        return copy(if to_spare { spare } else { &[] }, own);
    }
    let levels = len.div_ceil(4).next_power_of_two().ilog2();
    let (mut from, mut to) =
        if to_spare == levels.is_multiple_of(2) { (spare, own) } else { (own, spare) };

    let ((unsorted, rest), (sorted, sorted_rest)) = (own.as_chunks(), from.as_chunks::<4>());
    for (unsorted, sorted) in unsorted.iter().zip(sorted) {
        let four = sort_four(unsorted.each_ref().map(Slot::get), &is_less);
        sorted.iter().zip(four).for_each(|(place, element)| place.set(element));
    }
    copy(sorted_rest, rest);
    insertion_sort(sorted_rest, usize::MAX, &is_less);

    for width in (0..levels).map(|level| 4 << level) {
        for (index, to) in to.chunks(2 * width).enumerate() {
            merge(Pair::at(index * 2 * width, width, len), |at| from[at].get(), to, &is_less);
        }
        (from, to) = (to, from);
    }
}

#[kernel(block = 1)]
fn merge_tile<T: Pod, F: Fn(&T, &T) -> bool>(
    is_less: F,
    pass: Pass<'_>,
    from: &[T],
    to: &[Slot<T>],
) {
    assert!(on_host());
    let (start, pair) = pass.own_tile(from.len());
    let to = &to[start..][..pair.len()];
    merge(pair, |at| from[at], to, is_less);
}

/// Odd-even transposition, which swaps only neighbours and so is stable.
fn sort_four<T: Copy>(mut four: [T; 4], is_less: impl Fn(&T, &T) -> bool) -> [T; 4] {
    for first in [0, 2, 1, 0, 2, 1] {
        let (one, other) = (four[first], four[first + 1]);
        let swaps = is_less(&other, &one);
        (four[first], four[first + 1]) =
            (select_unpredictable(swaps, other, one), select_unpredictable(swaps, one, other));
    }
    four
}

/// Merges from both ends at once. It keeps every element, whatever the comparison says.
fn merge<T: Pod>(
    whole: Pair,
    get: impl Fn(usize) -> T,
    all: &[Slot<T>],
    is_less: impl Fn(&T, &T) -> bool,
) {
    // It takes from the left or the right, and moves on in that by `step`.
    let take = |[left, right]: &mut [usize; 2], backwards: bool| {
        let (of_left, of_right) = (get(*left), get(*right));
        let is_right = is_less(&of_right, &of_left) != backwards;
        let step = if backwards { usize::wrapping_sub } else { usize::wrapping_add };
        (*left, *right) = (step(*left, (!is_right).into()), step(*right, is_right.into()));
        select_unpredictable(is_right, of_right, of_left)
    };
    let (mut pair, mut to) = (whole.clone(), all);
    // Neither side can run out in this many steps from one end. Sides that are in order already are only copied.
    while let steps @ 1.. = pair.left.len().min(pair.right.len())
        && is_less(&get(pair.right.start), &get(pair.left.end - 1))
    {
        let (mut first, mut last) =
            ([pair.left.start, pair.right.start], [pair.left.end - 1, pair.right.end - 1]);
        let (front, rest) = to.split_at(steps);
        let (middle, back) = rest.split_at(rest.len() - steps);
        for (front, back) in front.iter().zip(back.iter().rev()) {
            front.set(take(&mut first, false));
            back.set(take(&mut last, true));
        }
        pair = Pair {
            left: first[0]..last[0].wrapping_add(1),
            right: first[1]..last[1].wrapping_add(1),
        };
        to = middle;
        // Both ends took some element, so the comparison is no order.
        if pair.left.start > pair.left.end || pair.right.start > pair.right.end {
            (pair, to) = (whole, all);
            break;
        }
    }
    let (to_left, to_right) = to.split_at(pair.left.len());
    for (to, start) in [(to_left, pair.left.start), (to_right, pair.right.start)] {
        to.iter().enumerate().for_each(|(at, place)| place.set(get(start.wrapping_add(at))));
    }
}
