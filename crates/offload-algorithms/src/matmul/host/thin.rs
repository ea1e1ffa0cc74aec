//! The product of very few rows, such as one vector. Its time goes on reading the right factor, so that is not copied.

use std::array;
use std::ops::Range;

use bytemuck::Zeroable;
use offload::Pod;
use offload_kernel::prelude::*;
use offload_kernel::signature::{Buffers, Lent};
use offload_kernel::tile::Factor;
use offload_kernel::unroll;

use super::super::Place;
use super::copies::copy;
use super::plan::{Cuts, Limits, Plan};
use super::{LANES, Patch, Row};

const MOST: Cuts = Cuts { rows: 8, columns: 2048, depth: 2048 };
pub(super) const LIMITS: Limits = Limits { most: MOST, area: MOST.columns * MOST.depth };

/// How many rows of the right factor's memory are read side by side.
const STREAMS: usize = 4;

/// A slab of the left factor, and the sums.
type Rows<S, const LEN: usize> = [[Row<S>; LEN]; MOST.rows];
type Left<S> = Rows<S, { MOST.depth / LANES }>;
type Sums<S> = Rows<S, { MOST.columns / LANES }>;

/// Whether this is quicker than a product in blocks. Along the depth, each sum ends in an exchange between lanes.
pub(super) fn suits(rows: usize, depth: usize, is_right_along_depth: bool) -> bool {
    if is_right_along_depth { rows <= MOST.rows && depth >= 16 * rows } else { rows <= 2 }
}

#[kernel(block = LANES)]
pub(super) fn thin_matmul<
    T: Factor,
    B: Buffers,
    U: Pod,
    F: Fn(T::Sum, Place, Lent<'_, B>, &Slot<U>),
>(
    left: Slice3<'_, T>,
    right: Slice3<'_, T>,
    plan: Plan,
    inputs: Lent<'_, B>,
    finish: F,
    to: Slice3<'_, Slot<U>>,
) {
    let (patch, lane) = (Patch::here(left, right, plan), thread::index().x);
    let (left, sums): (&Left<T::Sum>, &Sums<T::Sum>) = (block::shared(), block::shared());
    for sums in &sums[..patch.rows.len()] {
        sums[..patch.columns.len().div_ceil(LANES)]
            .iter()
            .for_each(|row| row[lane].set(T::Sum::zeroed()));
    }
    for ks in (0..patch.slabs()).map(|slab| patch.slab(slab)) {
        for (row, to) in patch.rows.clone().zip(left) {
            if patch.left.along_depth {
                copy(&patch.left.rows.row(row)[ks.clone()], |at| &to[at]);
            } else {
                for (at, to) in to[..ks.len().div_ceil(LANES)].iter().enumerate() {
                    let element = patch.left.rows.get(ks.start + at * LANES + lane, row);
                    to[lane].set(element.copied().unwrap_or(T::zeroed()).widen());
                }
            }
        }
        lane::all().sync();
        if patch.right.along_depth {
            add_dot_products(&patch, ks, left, sums);
        } else {
            let whole = ks.len() / STREAMS * STREAMS;
            (0..whole / STREAMS)
                .for_each(|at| add_rows::<T, STREAMS>(&patch, ks.start, at * STREAMS, left, sums));
            (whole..ks.len()).for_each(|k| add_rows::<T, 1>(&patch, ks.start, k, left, sums));
        }
        lane::all().sync();
    }
    for (row, sums) in patch.rows.clone().zip(sums) {
        patch.finish_row(
            row,
            |at| &sums[at],
            to,
            |sum, place, slot| finish(sum, place, inputs, slot),
        );
    }
}

/// Lanes lie along the depth.
#[inline]
fn add_dot_products<T: Factor>(
    patch: &Patch<'_, T>,
    ks: Range<usize>,
    left: &Left<T::Sum>,
    sums: &Sums<T::Sum>,
) {
    let (lanes, lane, Range { start, end }) =
        (lane::all(), thread::index().x, patch.columns.clone());
    for first in (0..patch.columns.len().div_ceil(STREAMS)).map(|at| at * STREAMS) {
        let line = |at: usize| {
            patch.right.rows.row((start + first + at).min(end - 1))[ks.clone()].as_chunks::<LANES>()
        };
        let lines: [_; STREAMS] = array::from_fn(line);
        for (left, sums) in left[..patch.rows.len()].iter().zip(sums) {
            let (mut dots, whole) = ([T::Sum::zeroed(); STREAMS], ks.len() / LANES);
            for (at, left) in left[..whole].iter().enumerate() {
                for (dot, (chunks, _)) in dots.iter_mut().zip(&lines) {
                    unroll::fully();
                    *dot = left[lane].get().multiply_add(chunks[at][lane].widen(), *dot);
                }
            }
            for (at, (mut dot, (_, rest))) in dots.into_iter().zip(&lines).enumerate() {
                unroll::fully();
                if let Some(element) = rest.get(lane) {
                    dot = left[whole][lane].get().multiply_add(element.widen(), dot);
                }
                let (total, sum) =
                    (lanes.reduce(dot, T::add_sums), &sums.as_flattened()[first + at]);
                if lane == 0 {
                    sum.update(|sum| T::add_sums(sum, total));
                }
            }
        }
    }
}

/// Lanes lie along the right factor's rows, of which this adds `N`, from `k` in the slab that has this `start`.
#[inline]
fn add_rows<T: Factor, const N: usize>(
    patch: &Patch<'_, T>,
    start: usize,
    k: usize,
    left: &Left<T::Sum>,
    sums: &Sums<T::Sum>,
) {
    let (lane, whole) = (thread::index().x, patch.columns.len() / LANES);
    let rows: [_; N] = array::from_fn(|at| {
        patch.right.rows.row(start + k + at)[patch.columns.clone()].as_chunks::<LANES>()
    });
    for (left, sums) in left[..patch.rows.len()].iter().zip(sums) {
        let scales: [_; N] = array::from_fn(|at| left.as_flattened()[k + at].get());
        let add = |sums: &Row<T::Sum>, elements: [T; N]| {
            let term =
                |sum, (scale, element): (T::Sum, T)| scale.multiply_add(element.widen(), sum);
            sums[lane].update(|sum| scales.into_iter().zip(elements).fold(sum, term));
        };
        for (at, sums) in sums[..whole].iter().enumerate() {
            add(sums, rows.map(|(chunks, _)| chunks[at][lane]));
        }
        if lane < patch.columns.len() % LANES {
            add(&sums[whole], rows.map(|(_, rest)| rest[lane]));
        }
    }
}
