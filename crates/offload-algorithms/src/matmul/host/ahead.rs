//! Asking for memory while tiles are multiplied, so that the copies between them do not wait for it.

use std::ops::Range;

use offload_kernel::prelude::*;

use super::super::factors::Lines;
use super::blocked::STRIP;
use super::{LANES, Patch, part};

/// What to ask for.
#[derive(Clone, Copy, PartialEq, Eq, ByValue)]
pub(super) enum Ahead {
    /// All of the product fits a core's cache.
    Nothing,
    /// The next strip, and where the sums go.
    Strips,
    /// Those, and the right factor's next slab.
    Slabs,
}

/// Asks for one tile's share of what comes next.
#[inline]
pub(super) fn ask<T: Copy, S, U>(
    patch: &Patch<'_, T>,
    [slab, strip, panel]: [usize; 3],
    next_sums: &[S],
    to: Slice2<'_, U>,
) {
    let (strips, panels) = (patch.rows.len().div_ceil(STRIP), patch.columns.len().div_ceil(LANES));
    let together = if patch.left.along_depth { 1 } else { 2 };
    let next_rows = part(strip / together + 1, together * STRIP, patch.rows.clone());
    ask_for_share(
        patch.left,
        next_rows,
        patch.slab(slab),
        strip % together * panels + panel,
        together * panels,
    );
    if patch.plan.ahead == Ahead::Slabs {
        ask_for_share(
            patch.right,
            patch.columns.clone(),
            patch.slab(slab + 1),
            strip * panels + panel,
            strips * panels,
        );
    }
    if patch.slabs() > 1 {
        ask_for_all(next_sums);
    }
    if slab + 1 == patch.slabs() && !patch.plan.is_swapped {
        let columns = part(panel, LANES, patch.columns.clone());
        part(strip, STRIP, patch.rows.clone())
            .for_each(|row| ask_for_all(&to.row(row)[columns.clone()]));
    }
}

#[inline]
fn ask_for_share<T>(
    factor: Lines<'_, T>,
    lines: Range<usize>,
    ks: Range<usize>,
    share: usize,
    shares: usize,
) {
    let (ys, xs) = if factor.along_depth { (lines, ks) } else { (ks, lines) };
    let mut y = ys.start + share;
    while y < ys.end && !xs.is_empty() {
        ask_for_all(&factor.rows.row(y)[xs.clone()]);
        y += shares;
    }
}

#[inline]
fn ask_for_all<T>(elements: &[T]) {
    for at in 0..elements.len().div_ceil(LANES) {
        thread::prefetch(elements.as_ptr().wrapping_add(at * LANES + thread::index().x));
    }
}
