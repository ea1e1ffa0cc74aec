//! A kernel's panic is an error from the call that waits for it.

use offload::{ErrorKind, Grid, Result};
use offload_runtime_tests::{GATHER_LINE, gather, panic_at, step};

#[test]
fn an_index_out_of_bounds_is_reported_in_full_and_the_device_goes_on() -> Result<()> {
    let (device, queue) = crate::start();
    let (gather, mut indices) = (device.kernel(gather)?, [1; 256]);
    let (good, from, mut to) =
        (queue.upload(&indices)?, queue.upload(&[5, 6])?, queue.zeroed(256)?);
    indices[2 * 64 + 37] = 1000;
    queue.launch(&gather, Grid::cover(256), (&queue.upload(&indices)?, &from, &mut to))?;

    let error = queue.download(&to).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::KernelPanic);
    let panic = error.kernel_panic().unwrap();
    assert_eq!(panic.kernel(), "offload_runtime_tests::gather");
    assert!(panic.file().ends_with("src/lib.rs"), "{panic}");
    assert_eq!(panic.line(), GATHER_LINE);
    assert_eq!(panic.message(), "index out of bounds: the len is 2 but the index is 1000");
    assert_eq!((panic.block(), panic.thread()), ([2, 0, 0], [37, 0, 0]));

    queue.launch(&gather, Grid::cover(256), (&good, &from, &mut to))?;
    assert_eq!(queue.download(&to)?, [6; 256]);
    Ok(())
}

#[test]
fn the_first_panic_wins_and_later_work_runs() -> Result<()> {
    let (device, queue) = crate::start();
    let (panic_at, grid) = (device.kernel(panic_at)?, Grid::new((3, 3, 3), (5, 4, 3)));
    let (from, mut to) = (queue.upload(&[1])?, queue.zeroed(1)?);
    queue.launch(&panic_at, grid, ([14, 7, 1],))?;
    queue.launch(&panic_at, grid, ([0, 0, 0],))?;
    queue.launch(&device.kernel(step)?, Grid::cover(1), (4, &from, &mut to))?;
    device.queue()?.sync()?;

    let error = queue.sync().unwrap_err();
    let panic = error.kernel_panic().unwrap();
    assert_eq!(panic.message(), "this is the place");
    assert_eq!((panic.block(), panic.thread()), ([2, 1, 0], [4, 3, 1]));
    assert_eq!(queue.download(&to)?, [7]);
    Ok(())
}

#[test]
fn another_queue_learns_that_its_input_is_spoilt() -> Result<()> {
    let (device, queue) = crate::start();
    let (other, empty, mut to) = (device.queue()?, queue.zeroed(0)?, queue.zeroed(6400)?);
    queue.launch(&device.kernel(gather)?, Grid::cover(6400), (&empty, &empty, &mut to))?;
    assert_eq!(other.download(&to).unwrap_err().kind(), ErrorKind::KernelPanic);
    queue.sync()
}

#[test]
fn a_panic_is_not_lost_when_the_other_lanes_return_first() -> offload::Result<()> {
    use offload_runtime_tests::{fail_after_loop, fail_if_chosen, fail_unless_spared};
    let (device, queue) = crate::start();
    let mut marks = queue.zeroed(64)?;
    let kernels = [fail_if_chosen, fail_unless_spared, fail_after_loop];
    for (kernel, recurses) in kernels.into_iter().zip([true, true, false]) {
        let kernel = device.kernel(kernel);
        if recurses && device.info().platform == "opencl" {
            assert_eq!(kernel.unwrap_err().kind(), offload::ErrorKind::Unsupported);
            continue;
        }
        let kernel = kernel?;
        queue.launch(&kernel, Grid::new(1, 64), (63, 10, &mut marks))?;
        let error = queue.sync().unwrap_err();
        assert_eq!(error.kernel_panic().map(|panic| panic.message()), Some("after 55"), "{error}");
        queue.launch(&kernel, Grid::new(1, 64), (64, 10, &mut marks))?;
        assert_eq!(queue.download(&marks)?, [1; 64]);
    }
    Ok(())
}
