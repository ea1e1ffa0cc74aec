//! Tiles in plain arithmetic, which any target can run. Lanes exchange nothing: each reads the factors of its own sums.

use bytemuck::Zeroable;

use super::{COLUMN_STEP, Factor, MAX_COLUMNS, unrolled};
use crate::target::{self, Kind};
use crate::{lane, thread};

/// The lanes as a rectangle over a tile. Each has some adjacent rows, and a run of adjacent columns in every 32.
#[derive(Clone, Copy)]
pub(super) struct Plain<const ROWS: usize, const COLUMNS: usize> {
    /// How many rows a lane has.
    rows: usize,
    /// Whether the last lanes have rows beyond the tile's.
    overhangs: bool,
    run: usize,
    first_row: usize,
    first_column: usize,
}

impl<const ROWS: usize, const COLUMNS: usize> Plain<ROWS, COLUMNS> {
    /// On the host a lane has whole columns, so a row of the tile is a vector and the left factor is a scalar.
    /// A GPU reads least for a share that is nearly square, and four words at once.
    #[inline]
    pub(super) fn here() -> Self {
        let is_host = target::kind() == Kind::Host;
        // The vectoriser can follow a rank into addresses, which it cannot for a lane's index.
        let lane = if is_host { thread::rank() % COLUMN_STEP } else { lane::index() };
        let run = if !is_host && ROWS.is_multiple_of(8) { 4 } else { 1 };
        let across = COLUMN_STEP / run;
        let down = lane::count() / across;
        let rows = ROWS.div_ceil(down);
        let first_row = if down == 1 { 0 } else { lane / across * rows };
        Self {
            rows,
            overhangs: rows * down > ROWS,
            run,
            first_row,
            first_column: lane % across * run,
        }
    }

    /// How many columns a lane has.
    #[inline]
    fn columns(self) -> usize {
        COLUMNS / COLUMN_STEP * self.run
    }

    /// How many sums a lane has.
    #[inline]
    pub(super) fn count(self) -> usize {
        self.rows * self.columns()
    }

    /// The row and the column of one of this lane's sums.
    #[inline]
    pub(super) fn place(self, index: usize) -> (usize, usize) {
        (self.first_row + index / self.columns(), self.column(index % self.columns()))
    }

    #[inline]
    fn column(self, index: usize) -> usize {
        self.first_column + index / self.run * COLUMN_STEP + index % self.run
    }

    #[inline]
    pub(super) fn has_row(self, row: usize) -> bool {
        !self.overhangs || row < ROWS
    }

    #[inline]
    pub(super) fn add_product<T: Factor>(
        self,
        sums: &mut [T::Sum],
        depth: usize,
        left: impl Fn(usize, usize) -> T,
        right: impl Fn(usize, usize) -> T,
    ) {
        let (rows, columns) = (self.rows, self.columns());
        let band = rows_in_registers(COLUMNS).unwrap_or(rows);
        let band = rows.div_ceil(rows.div_ceil(band));
        unrolled(rows.div_ceil(band), |number| {
            let first = number * band;
            for k in 0..depth {
                let mut rights = [T::Sum::zeroed(); 4 * MAX_COLUMNS / COLUMN_STEP];
                unrolled(columns, |index| rights[index] = right(k, self.column(index)).widen());
                unrolled(band, |row| {
                    let row = first + row;
                    if row < rows && self.has_row(self.first_row + row) {
                        let left = left(self.first_row + row, k).widen();
                        unrolled(columns, |index| {
                            let sum = &mut sums[row * columns + index];
                            *sum = left.multiply_add(rights[index], *sum);
                        });
                    }
                });
            }
        });
    }
}

/// On the host, how many rows to take through all of `k` at once. Their sums fill three quarters of the registers,
/// at two registers for each sum of a thread.
#[inline]
fn rows_in_registers(columns: usize) -> Option<usize> {
    let sums = if target::vector_bytes()? == 64 { 12 } else { 6 };
    Some(sums / (columns / COLUMN_STEP))
}
