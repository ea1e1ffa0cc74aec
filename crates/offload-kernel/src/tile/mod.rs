//! Matrix products by a lane group, on a GPU's matrix units where it has them.
//!
//! A [`Tile`] is a small matrix of sums, spread over the registers of one lane group. Its factors stay in memory.
//! Closures say where, and each target calls them for the elements that its lanes must hold.
//!
//! ```no_run
//! use offload_kernel::prelude::*;
//! use offload_kernel::tile::Tile;
//!
//! /// Every thread of a lane group calls this, for the same corner of `c`.
//! fn product(a: Slice2<'_, i8>, b: Slice2<'_, i8>, c: Slice2<'_, Slot<i32>>, top: usize, left: usize) {
//!     let mut tile = Tile::<i8, 16, 32>::zeroed();
//!     tile.add_product(a.width(), |row, k| a[top + row][k], |k, column| b[k][left + column]);
//!     tile.store(|row, column, sum| c[top + row][left + column].set(sum));
//! }
//! ```

mod factor;
mod plain;
mod units;

use core::marker::PhantomData;

use bytemuck::Zeroable;

pub use factor::Factor;
use plain::Plain;
use units::Unit;

use crate::target::{self, Kind};
use crate::{block, lane, unroll};

/// A tile's width is a multiple of this, which is also the fewest lanes of a group.
const COLUMN_STEP: usize = 32;
const MAX_COLUMNS: usize = 128;
const MAX_ROWS: usize = 128;

/// Sums of products of `T`, which the threads of a lane group hold between them.
///
/// `ROWS` is from 1 to 128, and `COLUMNS` is 32, 64, 96 or 128. Matrix units are used if `ROWS` is a multiple of 16.
///
/// Every thread of the group must make each call, with closures that give the same elements. If not, the sums are
/// unspecified, and an NVIDIA GPU may wait for ever. Which thread gets which element differs between targets.
#[doc(alias = "wmma", alias = "mma", alias = "mfma", alias = "fragment", alias = "tensor core")]
#[derive(Clone, Copy)]
pub struct Tile<T: Factor, const ROWS: usize, const COLUMNS: usize> {
    /// This thread's share comes first. Stable Rust cannot give the array just that length.
    sums: [[T::Sum; MAX_COLUMNS / COLUMN_STEP]; ROWS],
    /// It belongs to its thread.
    thread: PhantomData<*const ()>,
}

impl<T: Factor, const ROWS: usize, const COLUMNS: usize> Tile<T, ROWS, COLUMNS> {
    /// A tile of zeros.
    ///
    /// # Panics
    ///
    /// If the block is not made of whole lane groups, as outside a launch.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn zeroed() -> Self {
        const { assert!(matches!(ROWS, 1..=MAX_ROWS), "a tile has 1 to 128 rows") };
        const {
            let fits = COLUMNS.is_multiple_of(COLUMN_STEP) && matches!(COLUMNS, 1..=MAX_COLUMNS);
            assert!(fits, "a tile has 32, 64, 96 or 128 columns");
        };
        let size = block::size();
        let is_whole = (size.x * size.y * size.z).is_multiple_of(lane::count());
        assert!(is_whole, "a tile needs a block of whole lane groups");
        Self { sums: [[T::Sum::zeroed(); _]; ROWS], thread: PhantomData }
    }

    /// A tile of `element(row, column)`, which one thread calls for each.
    ///
    /// # Panics
    ///
    /// As [`zeroed`](Self::zeroed) does.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn load(mut element: impl FnMut(usize, usize) -> T::Sum) -> Self {
        let mut tile = Self::zeroed();
        Self::each_place(|index, row, column| tile.own()[index] = element(row, column));
        tile
    }

    /// Has one thread call `take(row, column, sum)` for each element.
    #[inline]
    pub fn store(&self, mut take: impl FnMut(usize, usize, T::Sum)) {
        Self::each_place(|index, row, column| take(row, column, self.sums.as_flattened()[index]));
    }

    /// Adds `left(row, k) * right(k, column)` to each element, for every `k` below `depth`.
    ///
    /// Without matrix units that is one `mul_add` for each `k` in order. With them, the order and the rounding of the
    /// additions are the unit's. Sums of integers wrap, and are the same everywhere.
    ///
    /// Units are quickest if `depth` is a constant multiple of 32, and both factors are adjacent in memory along `k`.
    #[inline]
    #[track_caller]
    pub fn add_product(
        &mut self,
        depth: usize,
        left: impl Fn(usize, usize) -> T,
        right: impl Fn(usize, usize) -> T,
    ) {
        if target::kind() == Kind::Checked {
            let is_whole = lane::all().size() == lane::count();
            assert!(is_whole, "a tile's product needs every thread of the lane group");
        }
        match Unit::of::<T>(ROWS) {
            Some(unit) => unit.add_product::<T, ROWS, COLUMNS>(self.own(), depth, left, right),
            None => Plain::<ROWS, COLUMNS>::here().add_product(self.own(), depth, left, right),
        }
    }

    #[inline]
    fn own(&mut self) -> &mut [T::Sum] {
        self.sums.as_flattened_mut()
    }

    /// Calls `visit(index, row, column)` for each of this thread's sums.
    #[inline]
    fn each_place(mut visit: impl FnMut(usize, usize, usize)) {
        let (unit, plain) = (Unit::of::<T>(ROWS), Plain::<ROWS, COLUMNS>::here());
        let count = if unit.is_some() { ROWS * COLUMNS / lane::count() } else { plain.count() };
        unrolled(count, |index| {
            let (row, column) = match unit {
                Some(unit) => unit.place(index, COLUMNS),
                None => plain.place(index),
            };
            if unit.is_some() || plain.has_row(row) {
                visit(index, row, column);
            }
        });
    }
}

/// A loop that is written out, so that the arrays which it indexes live in registers.
#[inline]
fn unrolled(count: usize, mut body: impl FnMut(usize)) {
    let mut index = 0;
    while index < count {
        unroll::fully();
        body(index);
        index += 1;
    }
}
