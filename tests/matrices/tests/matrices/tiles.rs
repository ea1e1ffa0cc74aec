use half::{bf16, f16};
use offload::{Grid, Result};
use offload_core::image::Image;
use offload_kernel::prelude::*;
use offload_kernel::tile::{Factor, Tile};

use crate::numbers::{Exact, drawn};

/// Adds `a b` to `c`. Each lane group has some rows.
#[kernel]
fn add_product<T: Factor, const ROWS: usize, const COLUMNS: usize>(
    a: Slice2<'_, T>,
    b: Slice2<'_, T>,
    c: Slice2<'_, Slot<T::Sum>>,
) {
    let top = thread::global_index().x / lane::count() * ROWS;
    let mut tile = Tile::<T, ROWS, COLUMNS>::load(|row, column| c[top + row][column].get());
    tile.add_product(a.width(), |row, k| a[top + row][k], |k, column| b[k][column]);
    tile.store(|row, column, sum| c[top + row][column].set(sum));
}

fn check<T: Exact, const ROWS: usize, const COLUMNS: usize>() -> Result<()> {
    let (device, queue) = crate::start();
    let (kernel, groups) = (device.kernel(add_product::<T, ROWS, COLUMNS>)?, 2);
    let (rows, threads) = (groups * ROWS, groups * device.info().lanes as usize);
    for depth in [0, 1, 32, 45] {
        let (a, b) = (drawn::<T>(rows * depth, 1), drawn::<T>(depth * COLUMNS, 2));
        let mut expected = Vec::from_iter(drawn::<T>(rows * COLUMNS, 3).into_iter().map(T::widen));
        let mut c = queue.upload(&expected)?.into_shaped([rows, COLUMNS])?;
        for (at, sum) in expected.iter_mut().enumerate() {
            let (row, column) = (at / COLUMNS, at % COLUMNS);
            (0..depth).for_each(|k| {
                *sum = a[row * depth + k].multiply_add(b[k * COLUMNS + column], *sum)
            });
        }
        let a = queue.upload(&a)?.into_shaped([rows, depth])?;
        let b = queue.upload(&b)?.into_shaped([depth, COLUMNS])?;
        queue.launch(&kernel, Grid::new(1, threads), (&a, &b, &mut c))?;
        assert_eq!(queue.download_shaped(&c)?, expected, "depth {depth}");
    }
    Ok(())
}

#[test]
fn tiles_of_halves() -> Result<()> {
    check::<f16, 16, 32>().and(check::<bf16, 16, 32>())
}

#[test]
fn tiles_of_bytes() -> Result<()> {
    check::<i8, 16, 32>()
}

#[test]
fn tiles_of_singles() -> Result<()> {
    check::<f32, 8, 32>().and(check::<f32, 3, 64>())
}

#[test]
fn a_partial_lane_group_and_an_index_out_of_bounds_are_errors() -> Result<()> {
    let (device, queue) = crate::start();
    let kernel = device.kernel(add_product::<f32, 3, 64>)?;
    let (a, mut c) =
        (queue.zeroed(6)?.into_shaped([3, 2])?, queue.zeroed(192)?.into_shaped([3, 64])?);
    let b = queue.zeroed(126)?.into_shaped([2, 63])?;
    for (threads, start) in [
        (20, "a tile needs a block of whole"),
        (device.info().lanes as usize, "index out of bounds"),
    ] {
        queue.launch(&kernel, Grid::new(1, threads), (&a, &b, &mut c))?;
        let error = queue.sync().unwrap_err();
        assert!(error.kernel_panic().is_some_and(|it| it.message().starts_with(start)), "{error}");
    }
    Ok(())
}

#[test]
#[cfg_attr(few_targets, ignore = "needs OFFLOAD_TEST_MORE_TARGETS=1, which CI sets")]
fn only_the_later_ptx_has_tensor_cores() {
    let image = Image::parse(add_product::<i8, 16, 32>().image()).unwrap();
    let ptx = |arch| {
        let entry = image.entries().iter().find(|entry| entry.arch == arch).unwrap();
        str::from_utf8(entry.code).unwrap()
    };
    assert!(!ptx("sm_70").contains("mma.sync") && ptx("sm_80").contains(".target sm_80"));
    for form in [
        "k16.row.col.f32.f16.f16.f32",
        "k16.row.col.f32.bf16.bf16.f32",
        "k32.row.col.s32.s8.s8.s32",
    ] {
        assert!(ptx("sm_80").contains(&format!("mma.sync.aligned.m16n8{form}")), "{form}");
    }
    assert!(!ptx("sm_80").contains("tf32"));
}
