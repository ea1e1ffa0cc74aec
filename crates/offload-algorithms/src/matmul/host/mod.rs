//! The product on the host, where a block is one lane group on one core, and makes a *patch* of the result.
//!
//! Lanes lie along a row of the result. If that has few columns, the kernels make its transpose instead.

mod ahead;
mod blocked;
mod copies;
mod plan;
mod thin;

use std::ops::Range;

use offload::{Grid, Pod, Result, Shaped, ViewMut};
use offload_kernel::prelude::*;
use offload_kernel::signature::Lent;
use offload_kernel::tile::Factor;

use ahead::Ahead;
use plan::Plan;

use super::Place;
use super::factors::{Factors, Lines};
use crate::operands::ReadOnly;
use crate::work::Work;

const LANES: usize = 32;

/// The three matrices of a product this small are likely to be in a core's second cache.
const CACHED_ELEMENTS: usize = 64 << 10;

/// An element for each lane.
type Row<S> = [Slot<S>; LANES];

pub(super) fn launch<T: Factor, B: ReadOnly, U: Pod>(
    work: &mut Work<'_>,
    factors: Factors<'_, T>,
    inputs: B::Views<'_>,
    finish: impl Fn(T::Sum, Place, Lent<'_, B>, &Slot<U>) + Copy,
    to: Shaped<ViewMut<'_, U>, 3>,
) -> Result<()> {
    let [batch, rows, columns] = to.shape();
    let is_swapped = columns <= LANES / 2 && rows > columns;
    let factors = if is_swapped { factors.swapped() } else { factors };
    let [[_, rows, depth], [.., columns]] = factors.shapes();
    let is_thin = thin::suits(rows, depth, factors.along_depth[1]);
    let elements =
        (rows + columns).saturating_mul(depth).saturating_add(rows * columns).saturating_mul(batch);
    let (limits, ahead) = match () {
        () if is_thin => (thin::LIMITS, Ahead::Nothing),
        () if elements <= CACHED_ELEMENTS => (blocked::LIMITS, Ahead::Nothing),
        () if rows <= blocked::FEW_ROWS && !factors.along_depth[1] => {
            (blocked::limits_for_few_rows(columns), Ahead::Slabs)
        }
        () => (blocked::LIMITS, Ahead::Strips),
    };
    let cores = work.device().info().compute_units as usize;
    let cuts = plan::Cuts::new([batch, rows, columns, depth], limits, cores);
    let plan = Plan { along_depth: factors.along_depth, is_swapped, cuts, ahead };

    let grid = Grid::new(batch * rows.div_ceil(cuts.rows) * columns.div_ceil(cuts.columns), LANES);
    let arguments = (factors.planes[0], factors.planes[1], plan, inputs, finish, to);
    match is_thin {
        true => work.launch(thin::thin_matmul::<T, B, U, _>, grid, arguments),
        false => work.launch(blocked::blocked_matmul::<T, B, U, _>, grid, arguments),
    }
}

/// This block's part of the work.
struct Patch<'a, T> {
    left: Lines<'a, T>,
    right: Lines<'a, T>,
    batch: usize,
    rows: Range<usize>,
    columns: Range<usize>,
    plan: Plan,
}

impl<'a, T> Patch<'a, T> {
    #[inline]
    fn here(left: Slice3<'a, T>, right: Slice3<'a, T>, plan: Plan) -> Self {
        assert!(target::kind() == target::Kind::Host, "other devices have a kernel of their own");
        let lines = |batch| {
            (
                Lines::of(left, plan.along_depth[0], batch),
                Lines::of(right, plan.along_depth[1], batch),
            )
        };
        let (height, width) = (lines(0).0.count(), lines(0).1.count());
        let (down, across) = (height.div_ceil(plan.cuts.rows), width.div_ceil(plan.cuts.columns));
        let index = block::index().x;
        let batch = index / across / down;
        let (left, right) = lines(batch);
        let rows = part(index / across % down, plan.cuts.rows, 0..height);
        Self {
            left,
            right,
            batch,
            rows,
            columns: part(index % across, plan.cuts.columns, 0..width),
            plan,
        }
    }

    /// How many *slabs* the depth is taken in. There is one even if it is empty.
    #[inline]
    fn slabs(&self) -> usize {
        self.left.depth().div_ceil(self.plan.cuts.depth).max(1)
    }

    #[inline]
    fn slab(&self, index: usize) -> Range<usize> {
        part(index, self.plan.cuts.depth, 0..self.left.depth())
    }

    /// Calls `finish` for one row. `sums` gives those for each 32 of its columns.
    #[inline]
    fn finish_row<'s, S: Pod, U>(
        &self,
        row: usize,
        sums: impl Fn(usize) -> &'s Row<S>,
        to: Slice3<'_, Slot<U>>,
        finish: impl Fn(S, Place, &Slot<U>),
    ) {
        let (batch, lane, to) = (self.batch, thread::index().x, to.plane(self.batch));
        let column = |at: usize| self.columns.start + at * LANES + lane;
        let put = |at: usize, row, column, slot: Option<&Slot<U>>| {
            slot.inspect(|slot| finish(sums(at)[lane].get(), Place { batch, row, column }, slot));
        };
        if self.plan.is_swapped {
            for at in 0..self.columns.len().div_ceil(LANES) {
                put(at, column(at), row, to.get(column(at), row));
            }
        } else {
            let (whole, rest) = to.row(row)[self.columns.clone()].as_chunks::<LANES>();
            for (at, slots) in whole.iter().enumerate() {
                put(at, row, column(at), Some(&slots[lane]));
            }
            put(whole.len(), row, column(whole.len()), rest.get(lane));
        }
    }
}

/// One of the parts of a range. It is empty if there is no such part.
#[inline]
fn part(index: usize, size: usize, whole: Range<usize>) -> Range<usize> {
    let start = whole.end.min(whole.start + index * size);
    start..whole.end.min(start + size)
}
