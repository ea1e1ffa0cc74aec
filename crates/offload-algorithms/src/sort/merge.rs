//! The merge sort's passes, and where a merge is cut.
//!
//! Tiles are sorted first. Each pass then merges pairs of runs, and a block makes one tile of the result. A search along
//! the *merge path* finds how much of each run comes before a tile. If the comparison is no order those cuts may cross, and
//! would lose elements. So they are checked, and a pass with crossed cuts only copies.

use std::cmp::Ordering;
use std::ops::Range;

use bytemuck::Pod;
use offload::{Result, ViewMut};
use offload_kernel::prelude::*;

use super::{Sides, merge_gpu, merge_host};
use crate::Algorithms;
use crate::tiling::is_host;
use crate::work::Work;

/// Two neighbouring parts of a slice, or pieces of those, whose merge keeps equal elements of the left one first.
#[derive(Clone)]
pub(super) struct Pair {
    pub(super) left: Range<usize>,
    pub(super) right: Range<usize>,
}

impl Pair {
    /// The two runs of `width`, a power of two times a tile, that start at `start`.
    pub(super) fn at(start: usize, width: usize, len: usize) -> Self {
        let middle = len.min(start + width);
        Self { left: start..middle, right: middle..len.min(middle + width) }
    }

    pub(super) fn len(&self) -> usize {
        self.left.len() + self.right.len()
    }

    /// How many of the first `taken` elements of the merge come from the left.
    fn cut<T>(
        &self,
        taken: usize,
        get: impl Fn(usize) -> T,
        is_less: impl Fn(&T, &T) -> bool,
    ) -> usize {
        let taken = taken.min(self.len());
        let (mut low, mut high) =
            (taken.saturating_sub(self.right.len()), taken.min(self.left.len()));
        while low < high {
            let middle = low + (high - low) / 2;
            if is_less(&get(self.right.start + taken - 1 - middle), &get(self.left.start + middle))
            {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        low
    }

    /// The pieces that make `part` of the merge, given its cuts. There are none if those cross.
    fn between(&self, part: Range<usize>, first: usize, last: usize) -> Option<Self> {
        let [start, end] = [part.start, part.end].map(|taken| taken.min(self.len()));
        let (left, right) = (self.left.start, self.right.start);
        (first <= last && last - first <= end - start).then(|| Self {
            left: left + first..left + last,
            right: (right + start).wrapping_sub(first)..(right + end).wrapping_sub(last),
        })
    }
}

/// One pass, for its kernels.
#[derive(Clone, Copy, Parameter)]
pub(super) struct Pass<'a> {
    /// For each tile of the result, the cut at its start.
    pub(super) cuts: &'a [usize],
    /// The width of the last pass in which cuts crossed.
    crossed: &'a [usize],
    width: usize,
    tile: usize,
}

impl Pass<'_> {
    /// Where this block's tile starts, and what it is merged from.
    pub(super) fn own_tile(self, len: usize) -> (usize, Pair) {
        let index = block::index().x;
        let (start, pair) = (index * self.tile, runs_of(index, self.tile, self.width, len));
        let part = start - pair.left.start..start - pair.left.start + self.tile;
        let last = if part.end < pair.len() { self.cuts[index + 1] } else { pair.left.len() };
        let pieces =
            pair.between(part, self.cuts[index], last).filter(|_| self.crossed[0] != self.width);
        (start, pieces.unwrap_or(Pair { left: start..len.min(start + self.tile), right: 0..0 }))
    }
}

fn runs_of(index: usize, tile: usize, width: usize, len: usize) -> Pair {
    Pair::at(index * tile / (2 * width) * (2 * width), width, len)
}

pub(crate) fn sort<T: Pod>(
    work: &mut Work<'_>,
    mut elements: ViewMut<'_, T>,
    compare: impl Fn(&T, &T) -> Ordering + Copy,
) -> Result<()> {
    let is_less = move |one: &T, other: &T| compare(one, other) == Ordering::Less;
    let (len, on_host) = (elements.len(), is_host(work.device()));
    let tile = if on_host { merge_host::tile::<T>(work.device(), len) } else { merge_gpu::TILE };
    let tiles = len.div_ceil(tile);
    let passes = tiles.next_power_of_two().ilog2();
    let (mut spare, mut cuts, mut crossed) =
        (work.scratch(len)?, work.scratch(tiles)?, work.zeroed(1)?);
    let mut sides = Sides { own: (&mut elements).into(), spare: spare.view_mut() };

    // The tiles start on the side from which the passes end on the caller's.
    let to_spare = passes % 2 == 1;
    if on_host {
        merge_host::sort_tiles(work, &mut sides, tile, to_spare, is_less)?;
    } else {
        merge_gpu::sort_tiles(work, &mut sides, to_spare, is_less)?;
    }
    for pass in 0..passes {
        let (width, (from, to)) = (tile << pass, sides.after(passes - pass));
        let operands = (from, &mut cuts, &mut crossed);
        work.range(0..tiles).for_each_with(operands, move |index, (from, cuts, crossed)| {
            let pair = runs_of(index, tile, width, from.len());
            let taken = index * tile - pair.left.start;
            let [first, last] =
                [taken, taken + tile].map(|taken| pair.cut(taken, |at| from[at], is_less));
            cuts[index].set(first);
            if pair.between(taken..taken + tile, first, last).is_none() {
                crossed[0].store(width);
            }
        })?;
        let pass = PassArguments { cuts: cuts.view(), crossed: crossed.view(), width, tile };
        if on_host {
            merge_host::merge_tiles(work, &pass, from, to, is_less)?;
        } else {
            merge_gpu::merge_tiles(work, &pass, from, to, is_less)?;
        }
    }
    Ok(())
}
