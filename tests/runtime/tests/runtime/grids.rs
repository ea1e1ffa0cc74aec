//! The shape that a kernel sees, and the shapes that are refused.

use offload::{ErrorKind, Grid, Result};
use offload_runtime_tests::{declared_shape, far_indices, shape};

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
