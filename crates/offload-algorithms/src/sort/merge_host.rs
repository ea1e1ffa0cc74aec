//! The host's side of the [merge sort](super::merge), in scalar code with no branch on a comparison.
//!
//! Each step of a merge waits for the one before. So two merges run together, each from both its ends.

use std::hint::select_unpredictable;

use bytemuck::Pod;
use offload::{Device, Grid, Result, View, ViewMut};
use offload_kernel::prelude::*;
use offload_kernel::unroll;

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
        let merger =
            Merger { get: |at: usize| from[at].get(), to: &to[..from.len()], is_less: &is_less };
        let mut start = 0;
        while start < len {
            let [one, other] = [start, len.min(start + 2 * width)]
                .map(|start| Job::of(Pair::at(start, width, len), start));
            // The last merge of a level may have no partner of its size.
            let is_alone = other.right.is_empty();
            merger.run(if is_alone { merger.halves(one) } else { [one, other] });
            start += if is_alone { 2 * width } else { 4 * width };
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
    let merger = Merger { get: |at: usize| from[at], to: &to[..from.len()], is_less };
    merger.run(merger.halves(Job::of(pair, start)));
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

/// What is left of a part of a slice. The two ends pass each other only if the comparison is no order.
#[derive(Clone, Copy)]
struct Ends {
    start: usize,
    end: usize,
}

impl Ends {
    fn len(self) -> usize {
        self.end.saturating_sub(self.start)
    }

    fn is_empty(self) -> bool {
        self.start >= self.end
    }
}

/// What is left of a merge.
#[derive(Clone, Copy)]
struct Job {
    left: Ends,
    right: Ends,
    /// Where the next element from the front goes.
    place: usize,
}

impl Job {
    fn of(Pair { left, right }: Pair, place: usize) -> Self {
        let [left, right] = [left, right].map(|part| Ends { start: part.start, end: part.end });
        Self { left, right, place }
    }

    /// How many steps can be taken from each end, with no check that a side has run out.
    fn free_steps(self) -> usize {
        self.left.len().min(self.right.len())
    }

    fn has_crossed(self) -> bool {
        (self.left.start > self.left.end) | (self.right.start > self.right.end)
    }
}

struct Merger<'a, T, G, F> {
    get: G,
    to: &'a [Slot<T>],
    is_less: F,
}

impl<T: Pod, G: Fn(usize) -> T, F: Fn(&T, &T) -> bool> Merger<'_, T, G, F> {
    fn halves(&self, Job { left, right, place }: Job) -> [Job; 2] {
        let pair = Pair { left: left.start..left.end, right: right.start..right.end };
        let (half, from_left) =
            (pair.len() / 2, pair.cut(pair.len() / 2, &self.get, &self.is_less));
        let (left_cut, right_cut) = (left.start + from_left, right.start + half - from_left);
        [
            Job {
                left: Ends { end: left_cut, ..left },
                right: Ends { end: right_cut, ..right },
                place,
            },
            Job {
                left: Ends { start: left_cut, ..left },
                right: Ends { start: right_cut, ..right },
                place: place + half,
            },
        ]
    }

    fn run(&self, whole: [Job; 2]) {
        let [mut one, mut other] = whole;
        loop {
            let steps = one.free_steps().min(other.free_steps());
            if steps == 0 {
                break;
            }
            let [(one_front, one_back), (other_front, other_back)] =
                [one, other].map(|job| self.places(job, steps));
            for step in 0..steps {
                unroll::by::<1>();
                one_front[step].set(self.take_first(&mut one));
                other_front[step].set(self.take_first(&mut other));
                one_back[steps - 1 - step].set(self.take_last(&mut one));
                other_back[steps - 1 - step].set(self.take_last(&mut other));
            }
            (one.place, other.place) = (one.place + steps, other.place + steps);
        }
        for (job, whole) in [one, other].into_iter().zip(whole) {
            self.finish(if job.has_crossed() { whole } else { job });
        }
    }

    /// Where the next `steps` elements from each end go.
    fn places(&self, job: Job, steps: usize) -> (&[Slot<T>], &[Slot<T>]) {
        let all = &self.to[job.place..][..job.left.len() + job.right.len()];
        (&all[..steps], &all[all.len() - steps..][..steps])
    }

    /// Merges from the front alone, which keeps every element whatever the comparison says.
    fn finish(&self, mut job: Job) {
        while !job.left.is_empty() & !job.right.is_empty() {
            self.to[job.place].set(self.take_first(&mut job));
            job.place += 1;
        }
        let rest = if job.left.is_empty() { job.right } else { job.left };
        for (place, at) in self.to[job.place..].iter().zip(rest.start..rest.end) {
            place.set((self.get)(at));
        }
    }

    fn take_first(&self, Job { left, right, .. }: &mut Job) -> T {
        let (of_left, of_right) = ((self.get)(left.start), (self.get)(right.start));
        let is_right = (self.is_less)(&of_right, &of_left);
        left.start = left.start.wrapping_add(1).wrapping_sub(is_right.into());
        right.start = right.start.wrapping_add(is_right.into());
        select_unpredictable(is_right, of_right, of_left)
    }

    fn take_last(&self, Job { left, right, .. }: &mut Job) -> T {
        let (of_left, of_right) =
            ((self.get)(left.end.wrapping_sub(1)), (self.get)(right.end.wrapping_sub(1)));
        let is_left = (self.is_less)(&of_right, &of_left);
        left.end = left.end.wrapping_sub(is_left.into());
        right.end = right.end.wrapping_sub(1).wrapping_add(is_left.into());
        select_unpredictable(is_left, of_left, of_right)
    }
}
