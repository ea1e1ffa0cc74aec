//! The product on a GPU, and on the checked device.
//!
//! A block makes a square of the result, a tile for each lane group. It takes the depth a *slab* at a time. While it
//! multiplies one slab out of shared memory, the next is on its way into registers, and then into a second *stage* there.

mod slabs;

use offload::{Grid, Pod, Result, Shaped, ViewMut};
use offload_kernel::prelude::*;
use offload_kernel::signature::{Buffers, Lent};
use offload_kernel::tile::{Factor, Tile};
use offload_kernel::unroll;

use slabs::{Slabs, Stage};

use super::Place;
use super::factors::{Factors, Lines};
use crate::operands::ReadOnly;
use crate::work::Work;

const THREADS: usize = 256;

/// The rows and the columns of a block's square.
const SIDE: usize = 128;
const TILE_ROWS: usize = SIDE / 2;

/// A row of [`SIDE`] words in shared memory. The padding spreads a column over the banks.
const PADDED: usize = SIDE + 4;

/// Two stages of both factors. At the end the same memory holds a row of tiles.
const SHARED_BYTES: usize = 4 * Stage::BYTES;

pub(super) fn launch<T: Factor, B: ReadOnly, U: Pod>(
    work: &mut Work<'_>,
    Factors { planes: [left, right], along_depth }: Factors<'_, T>,
    inputs: B::Views<'_>,
    finish: impl Fn(T::Sum, Place, Lent<'_, B>, &Slot<U>) + Copy,
    to: Shaped<ViewMut<'_, U>, 3>,
) -> Result<()> {
    let [batch, rows, columns] = to.shape();
    let blocks = batch * rows.div_ceil(SIDE) * columns.div_ceil(SIDE);
    let grid = Grid::new(blocks, THREADS).dynamic_shared_bytes(SHARED_BYTES);
    work.launch(gpu_matmul::<T, B, U, _>, grid, (left, right, along_depth, inputs, finish, to))
}

#[kernel(block = THREADS)]
fn gpu_matmul<T: Factor, B: Buffers, U: Pod, F: Fn(T::Sum, Place, Lent<'_, B>, &Slot<U>)>(
    left: Slice3<'_, T>,
    right: Slice3<'_, T>,
    along_depth: [bool; 2],
    inputs: Lent<'_, B>,
    finish: F,
    to: Slice3<'_, Slot<U>>,
) {
    assert!(target::kind() != target::Kind::Host, "the host has a kernel of its own");
    let (down, across) = (to.height().div_ceil(SIDE), to.width().div_ceil(SIDE));
    let index = block::index().x;
    let (batch, top, first) =
        (index / across / down, index / across % down * SIDE, index % across * SIDE);
    let left = Slabs { lines: Lines::of(left, along_depth[0], batch), first_line: top };
    let right = Slabs { lines: Lines::of(right, along_depth[1], batch), first_line: first };
    let to = to.plane(batch);
    let finish = |row, column, sum| {
        let (row, column) = (top + row, first + column);
        to.get(row, column).inspect(|slot| finish(sum, Place { batch, row, column }, inputs, slot));
    };
    match lane::count() {
        32 => write(multiply::<T, 32>(left, right), finish),
        _ => write(multiply::<T, 64>(left, right), finish),
    }
}

/// The corner of this lane group's tile in the square.
#[inline]
fn corner<const COLUMNS: usize>() -> (usize, usize) {
    let (group, across) = (thread::index().x / lane::count(), SIDE / COLUMNS);
    (group / across % 2 * TILE_ROWS, group % across * COLUMNS)
}

#[inline]
fn multiply<T: Factor, const COLUMNS: usize>(
    left: Slabs<'_, T>,
    right: Slabs<'_, T>,
) -> Tile<T, TILE_ROWS, COLUMNS> {
    let (top, first) = corner::<COLUMNS>();
    let (mut tile, count) = (Tile::zeroed(), left.lines.depth().div_ceil(Slabs::<T>::DEPTH));
    // Each turn fetches one slab, and multiplies the one before.
    for slab in 0..count + 1 {
        unroll::by::<1>();
        let fetched = (left.fetch(slab), right.fetch(slab));
        if slab > 0 {
            let [lefts, rights] = Stage::pair(slab - 1);
            tile.add_product(
                Slabs::<T>::DEPTH,
                |row, k| lefts.get(top + row, k),
                |k, column| rights.get(first + column, k),
            );
        }
        let [lefts, rights] = Stage::pair(slab);
        left.put(fetched.0, lefts);
        right.put(fetched.1, rights);
        block::sync();
    }
    tile
}

/// Passes the tiles through shared memory, so that neighbouring threads finish neighbouring elements, in one short loop.
#[inline]
fn write<T: Factor, const COLUMNS: usize>(
    tile: Tile<T, TILE_ROWS, COLUMNS>,
    finish: impl Fn(usize, usize, T::Sum),
) {
    let sums = &block::dynamic_shared::<T::Sum>()[..TILE_ROWS * PADDED];
    let (own_top, first) = corner::<COLUMNS>();
    for half in 0..2 {
        unroll::by::<1>();
        let top = half * TILE_ROWS;
        if own_top == top {
            tile.store(|row, column, sum| sums[row * PADDED + first + column].set(sum));
        }
        block::sync();
        for turn in 0..TILE_ROWS * SIDE / THREADS {
            unroll::by::<1>();
            let at = turn * THREADS + thread::index().x;
            let (row, column) = (at / SIDE, at % SIDE);
            finish(top + row, column, sums[row * PADDED + column].get());
        }
        block::sync();
    }
}
