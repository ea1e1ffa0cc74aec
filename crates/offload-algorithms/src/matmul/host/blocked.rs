//! The usual product, in blocks that fit the caches.
//!
//! A slab of the right factor is copied into panels, which stay in the core's second cache. Then each *strip* of a few rows
//! of the left factor is copied, and meets every panel in a tile.

use offload::Pod;
use offload_kernel::prelude::*;
use offload_kernel::signature::{Buffers, Lent};
use offload_kernel::tile::{Factor, Tile};

use super::super::Place;
use super::ahead::{self, Ahead};
use super::copies::{copy, fill_panels};
use super::plan::{Cuts, Limits, Plan};
use super::{LANES, Patch, Row, part};

/// The rows of a strip, whose sums fill 24 of AVX-512's registers.
pub(super) const STRIP: usize = 12;

/// The panels take half of a second cache of 1 MiB.
pub(super) const LIMITS: Limits =
    Limits { most: Cuts { rows: 88 * STRIP, columns: 1024, depth: 512 }, area: 128 << 10 };
const MAX_DEPTH: usize = LIMITS.most.depth;

/// With few rows, reading the right factor takes much of the time. Small slabs leave room in the cache for the next one.
pub(super) fn limits_for_few_rows(columns: usize) -> Limits {
    const AREA: usize = 32 << 10;
    let depth = (AREA / columns.next_power_of_two()).clamp(2 * LANES, MAX_DEPTH);
    Limits { most: Cuts { rows: FEW_ROWS, depth, ..LIMITS.most }, area: AREA }
}

pub(super) const FEW_ROWS: usize = 6 * STRIP;

/// The tiles of a patch of many rows that has several slabs, each of which is then more than half as deep as it may be.
const MAX_TILES: usize = LIMITS.most.rows / STRIP * (LIMITS.area / (MAX_DEPTH / 2) / LANES);

/// A strip with a row for each of its own. The padding keeps them in different sets of the first cache.
type Strip<S> = [[Row<S>; MAX_DEPTH / LANES + 1]; STRIP];

/// The sums of one tile.
type Sums<S> = [Row<S>; STRIP];

#[kernel(block = LANES)]
pub(super) fn blocked_matmul<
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
    let patch = Patch::here(left, right, plan);
    let all_panels: &[Row<T::Sum>; LIMITS.area / LANES] = block::shared();
    let all_sums: &[Sums<T::Sum>; MAX_TILES] = block::shared();
    let strip: &Strip<T::Sum> = block::shared();
    // A transposed left factor is copied as it lies, two strips at once.
    let turned_strips: &[Row<T::Sum>; MAX_DEPTH] = block::shared();

    let (left, slabs, panels) = (patch.left, patch.slabs(), patch.columns.len().div_ceil(LANES));
    for slab in 0..slabs {
        let ks = patch.slab(slab);
        fill_panels(patch.right, patch.columns.clone(), ks.clone(), all_panels);
        for number in 0..patch.rows.len().div_ceil(STRIP) {
            let rows = part(number, STRIP, patch.rows.clone());
            block::sync();
            if left.along_depth {
                for (row, to) in rows.clone().zip(strip) {
                    copy(&left.rows.row(row)[ks.clone()], |at| &to[at]);
                }
            } else if number % 2 == 0 {
                let (lane, both) =
                    (thread::index().x, part(number / 2, 2 * STRIP, patch.rows.clone()));
                for (k, to) in ks.clone().zip(turned_strips) {
                    left.rows.row(k)[both.clone()]
                        .get(lane)
                        .inspect(|element| to[lane].set(element.widen()));
                }
            }
            block::sync();

            // With one slab, no strip's sums are needed again.
            let first_tile = if slabs > 1 { number * panels } else { 0 };
            let sums = &all_sums[first_tile..][..panels];
            for (at, sums) in sums.iter().enumerate() {
                if plan.ahead != Ahead::Nothing {
                    let next_sums = &all_sums[(first_tile + at + 1).min(MAX_TILES - 1)];
                    ahead::ask(
                        &patch,
                        [slab, number, at],
                        next_sums.as_flattened(),
                        to.plane(patch.batch),
                    );
                }
                let step = Step {
                    panel: &all_panels[at * ks.len()..][..ks.len()],
                    sums,
                    is_first: slab == 0,
                };
                if left.along_depth {
                    step.run(rows.len(), |row, k| strip[row].as_flattened()[k].get());
                } else {
                    step.run(rows.len(), |row, k| turned_strips[k][number % 2 * STRIP + row].get());
                }
            }
            if slab + 1 == slabs {
                for row in rows.clone() {
                    let own = |at: usize| &sums[at][row - rows.start];
                    patch.finish_row(row, own, to, |sum, place, slot| {
                        finish(sum, place, inputs, slot)
                    });
                }
            }
        }
    }
}

/// One panel's product with a strip.
#[derive(Clone, Copy)]
struct Step<'a, S> {
    panel: &'a [Row<S>],
    sums: &'a Sums<S>,
    is_first: bool,
}

impl<S: Factor<Sum = S>> Step<'_, S> {
    #[inline]
    fn run(self, rows: usize, left: impl Fn(usize, usize) -> S) {
        match rows {
            0..=4 => self.in_tile::<4>(left),
            5..=8 => self.in_tile::<8>(left),
            _ => self.in_tile::<STRIP>(left),
        }
    }

    #[inline]
    fn in_tile<const ROWS: usize>(self, left: impl Fn(usize, usize) -> S) {
        let Self { panel, sums, is_first } = self;
        let mut tile: Tile<S, ROWS, LANES> = if is_first {
            Tile::zeroed()
        } else {
            Tile::load(|row, column| sums[row][column].get())
        };
        tile.add_product(panel.len().min(MAX_DEPTH), left, |k, column| panel[k][column].get());
        tile.store(|row, column, sum| sums[row][column].set(sum));
    }
}
