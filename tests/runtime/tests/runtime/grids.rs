//! The shape that a kernel sees, and the shapes that are refused.

use offload::{ErrorKind, Grid, Result};
use offload_runtime_tests::{declared_shape, far_indices, shape, share_much};

#[test]
fn a_kernel_sees_the_shape_that_was_asked_for() -> Result<()> {
    let (device, queue) = crate::start();
    let (free, declared) = (device.kernel(shape)?, device.kernel(declared_shape)?);
    let mut sizes = queue.zeroed(2)?;
    for (kernel, grid, expected) in [
        (&free, Grid::cover(1000), [[4, 1, 1], [256, 1, 1]]),
        (&free, Grid::cover((100, 100)), [[4, 13, 1], [32, 8, 1]]),
        (&free, Grid::cover((33, 4, 5)), [[2, 1, 3], [32, 4, 2]]),
        (&free, Grid::new((2, 3, 4), (5, 6, 7)), [[2, 3, 4], [5, 6, 7]]),
        (&free, Grid::new(1, 1024), [[1, 1, 1], [1024, 1, 1]]),
        (&declared, Grid::cover((9, 9)), [[2, 3, 1], [8, 4, 2]]),
        (&declared, Grid::new(3, (8, 4, 2)), [[3, 1, 1], [8, 4, 2]]),
    ] {
        queue.launch(kernel, grid, (&mut sizes,))?;
        assert_eq!(queue.download(&sizes)?, expected, "{grid:?}");
    }
    Ok(())
}

#[test]
fn an_empty_or_refused_launch_runs_nothing() -> Result<()> {
    let (device, queue) = crate::start();
    let (free, declared) = (device.kernel(shape)?, device.kernel(declared_shape)?);
    let mut sizes = queue.zeroed(2)?;
    for grid in [Grid::cover(0), Grid::new((4, 0, 4), 32)] {
        queue.launch(&free, grid, (&mut sizes,))?;
    }
    for grid in [Grid::new(1, 1025), Grid::new(1, 0), Grid::new(usize::MAX, 1)] {
        let error = queue.launch(&free, grid, (&mut sizes,)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
    }
    assert_eq!(
        queue.launch(&declared, Grid::new(1, 64), (&mut sizes,)).unwrap_err().to_string(),
        "launching `offload_runtime_tests::declared_shape`: cannot run (1, 1, 1) blocks of \
         (64, 1, 1) threads: the kernel declares the block (8, 4, 2)"
    );
    assert_eq!(queue.download(&sizes)?, [[0; 3]; 2]);
    Ok(())
}

#[test]
fn threads_are_numbered_past_32_bits_or_the_launch_is_refused() -> Result<()> {
    let (device, queue) = crate::start();
    let (first, end) = ((1 << 32) - 5, (1 << 32) + 5);
    let mut indices = queue.zeroed(end - first)?;
    let launch =
        queue.launch(&device.kernel(far_indices)?, Grid::cover(end), (first, &mut indices));
    if device.info().limits.axis_threads < end as u64 {
        assert_eq!(launch.unwrap_err().kind(), ErrorKind::InvalidLaunch);
    } else {
        launch?;
        assert_eq!(queue.download(&indices)?, Vec::from_iter(first..end));
    }
    Ok(())
}

#[test]
fn dynamic_shared_memory_adds_to_static_up_to_the_limit() -> Result<()> {
    let (device, queue) = crate::start();
    let (share_much, grid) = (device.kernel(share_much)?, Grid::cover(1));
    let fixed = share_much.attributes().shared_bytes;
    assert_eq!(fixed, 40 << 10);
    let most = device.info().limits.shared_bytes - fixed;
    for bytes in [8, 16 << 10, most] {
        let words = bytes as u32 / 4;
        let mut found = queue.upload(&[(words - 1) % 10_240, 0])?;
        queue.launch(&share_much, grid.dynamic_shared_bytes(bytes), (&mut found,))?;
        assert_eq!(queue.download(&found)?, [321, words]);
    }
    for bytes in [most + 1, 1 << 32, usize::MAX] {
        let launch =
            queue.launch(&share_much, grid.dynamic_shared_bytes(bytes), (&mut queue.zeroed(2)?,));
        assert_eq!(launch.unwrap_err().kind(), ErrorKind::InvalidLaunch);
    }
    Ok(())
}

#[test]
fn occupancy_suggests_a_grid_that_runs() -> Result<()> {
    let (device, queue) = crate::start();
    let (free, declared) = (device.kernel(shape)?, device.kernel(declared_shape)?);
    let (best, mut sizes) = (free.best_occupancy(0)?, queue.zeroed(2)?);
    assert_eq!(best.blocks, best.blocks_per_unit * device.info().compute_units as usize);
    queue.launch(&free, Grid::new(best.blocks, best.block_threads), (&mut sizes,))?;
    assert_eq!(queue.download(&sizes)?, [[best.blocks, 1, 1], [best.block_threads, 1, 1]]);
    assert_eq!(
        (declared.block(), declared.best_occupancy(0)?.block_threads),
        (Some([8, 4, 2]), 64)
    );
    assert_eq!(free.occupancy(1025, 0).unwrap_err().kind(), ErrorKind::InvalidLaunch);
    Ok(())
}
