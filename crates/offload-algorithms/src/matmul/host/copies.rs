//! Copying factors into shared memory, where they are widened, dense, and the right way round.
//!
//! Whole vectors are copied apart from a row's end, since a processor may not look ahead of masked loads.

use std::ops::Range;

use offload_kernel::prelude::*;
use offload_kernel::tile::Factor;
use offload_kernel::unroll;

use super::super::factors::Lines;
use super::{LANES, Row};

/// How many adjacent elements a lane reads at once, which the vectoriser shuffles into a vector for each.
const RUN: usize = 8;

/// Copies each 32 elements to the row that `to` gives for their number. Zeros fill the last.
#[inline]
pub(super) fn copy<'a, T: Factor>(from: &[T], to: impl Fn(usize) -> &'a Row<T::Sum>) {
    let (lane, (whole, rest)) = (thread::index().x, from.as_chunks::<LANES>());
    for (at, elements) in whole.iter().enumerate() {
        to(at)[lane].set(elements[lane].widen());
    }
    if !rest.is_empty() {
        to(whole.len())[lane].set(rest.get(lane).copied().unwrap_or(T::zeroed()).widen());
    }
}

/// Makes a *panel* of each 32 lines: a row for each `k`. A lane writes only its own column, so it need wait for no other.
#[inline]
pub(super) fn fill_panels<T: Factor>(
    from: Lines<'_, T>,
    lines: Range<usize>,
    ks: Range<usize>,
    to: &[Row<T::Sum>],
) {
    let (lane, depth) = (thread::index().x, ks.len());
    if !from.along_depth {
        for k in 0..depth {
            copy(&from.rows.row(ks.start + k)[lines.clone()], |panel| &to[panel * depth + k]);
        }
        return;
    }
    for panel in 0..lines.len().div_ceil(LANES) {
        let own =
            &from.rows.row((lines.start + panel * LANES + lane).min(lines.end - 1))[ks.clone()];
        let ((runs, rest), (squares, last)) =
            (own.as_chunks::<RUN>(), to[panel * depth..][..depth].as_chunks::<RUN>());
        for (run, square) in runs.iter().zip(squares) {
            for at in 0..RUN {
                unroll::fully();
                square[at][lane].set(run[at].widen());
            }
        }
        // A loop of one element for each lane would halve the whole kernel's lanes.
        for at in 0..RUN - 1 {
            unroll::fully();
            if let Some((element, row)) = rest.get(at).zip(last.get(at)) {
                row[lane].set(element.widen());
            }
        }
    }
}
