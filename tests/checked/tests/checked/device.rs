//! How findings and panics come back, what a raw pointer may reach, and how the device is chosen.
#![allow(unsafe_code)]

use std::env;
use std::process::Command;

use offload::{Device, ErrorKind, FindingKind, Grid, Queue, Result};
use offload_checked_tests::bugs::pointers::{fill_raw, read_past_the_end};
use offload_checked_tests::bugs::races::plain_counter;
use offload_checked_tests::right::blocks::{deep_recursion, index_from_input, tree_sums};

use crate::bugs::marked;
use crate::{checked, run};

#[test]
fn the_first_finding_comes_from_the_next_wait_and_later_work_runs() -> Result<()> {
    let device = checked();
    let queue = device.queue()?;
    let (x, mut y) = (queue.upload(&[1; 64])?, queue.zeroed(64)?);
    let before = queue.event()?;
    for kernel in [plain_counter, read_past_the_end, tree_sums] {
        queue.launch(&device.kernel(kernel)?, Grid::new(1, 64), (&x, &mut y))?;
    }
    before.wait()?;
    assert_eq!(queue.sync().unwrap_err().finding().unwrap().kind, FindingKind::DataRace);
    assert_eq!(queue.download(&y)?[0], 64);
    Ok(())
}

#[test]
fn a_finding_reaches_a_queue_that_uses_the_output() -> Result<()> {
    let device = checked();
    let (first, second) = (device.queue()?, device.queue()?);
    let (x, mut y) = (first.upload(&[1; 64])?, first.zeroed(64)?);
    first.launch(&device.kernel(plain_counter)?, Grid::new(1, 64), (&x, &mut y))?;
    assert_eq!(second.download(&y).unwrap_err().kind(), ErrorKind::Finding);
    Ok(())
}

#[test]
fn a_panic_is_the_same_as_on_the_host() -> Result<()> {
    let host = Device::host()?;
    for (kernel, threads) in [(index_from_input as crate::Kernel, 87), (deep_recursion, 70)] {
        let on = |device| run(device, kernel, Grid::new(1, threads)).unwrap_err();
        let (found, expected) = (on(&checked()), on(&host));
        assert_eq!(found.kernel_panic().unwrap(), expected.kernel_panic().unwrap());
    }
    Ok(())
}

#[test]
fn an_overrun_into_the_rest_of_a_buffer_is_found() -> Result<()> {
    let device = checked();
    let (queue, kernel) = (device.queue()?, device.kernel(read_past_the_end)?);
    let mut both = queue.zeroed(128)?;
    let (x, y) = both.split_at_mut(64)?;
    queue.launch(&kernel, Grid::new(1, 64), (x.slice(..)?, y))?;
    assert_eq!(queue.sync().unwrap_err().finding().unwrap().element, Some(64));
    Ok(())
}

/// The thread that goes out of bounds when 11 write from `to` on.
fn first_stray(queue: &Queue, to: *mut u32) -> Result<Option<usize>> {
    // SAFETY: the checked device stops a thread before it goes out of bounds.
    let kernel = queue.device().kernel(|| unsafe { fill_raw() })?;
    queue.launch(&kernel, Grid::new(1, 11), (to,))?;
    Ok(queue.sync().err().map(|error| {
        let finding = error.finding().unwrap();
        assert_eq!(finding.kind, FindingKind::OutOfBounds);
        assert_eq!(finding.thread.line, marked("fill_raw", "here").unwrap().1);
        finding.thread.index[0]
    }))
}

#[test]
fn a_raw_pointer_reaches_only_live_buffers() -> Result<()> {
    let queue = checked().queue()?;
    // No other test has a buffer of about this size, so none takes its place once it is dropped.
    let buffer = queue.zeroed::<u32>(3001)?;
    let start = buffer.as_ptr();
    assert_eq!(first_stray(&queue, start.wrapping_add(2990))?, None);
    assert_eq!(queue.download(&buffer)?[2989..], [0, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7]);
    assert_eq!(first_stray(&queue, start.wrapping_add(2991))?, Some(10));
    drop(buffer);
    assert_eq!(first_stray(&queue, start)?, Some(0));

    let mut on_host = [0; 11];
    assert_eq!(first_stray(&queue, on_host.as_mut_ptr())?, Some(0));
    assert_eq!(first_stray(&queue, std::ptr::null_mut())?, Some(0));
    assert_eq!(on_host, [0; 11]);
    Ok(())
}

#[test]
fn the_environment_chooses_the_lanes() {
    const CHILD: &str = "OFFLOAD_TEST_CHILD";
    if env::var_os(CHILD).is_some() {
        return eprint!("{:?}", Device::best().map(|device| device.info().lanes));
    }
    let best_with = |lanes| {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["the_environment_chooses_the_lanes", "--nocapture"]).env(CHILD, "1");
        child.envs([("OFFLOAD_DEVICE", "checked"), ("OFFLOAD_CHECKED_LANES", lanes)]);
        String::from_utf8(child.output().unwrap().stderr).unwrap()
    };
    assert_eq!(["", "32", "64"].map(best_with), ["Ok(32)", "Ok(32)", "Ok(64)"]);
    assert!(best_with("16").contains("OFFLOAD_CHECKED_LANES=16: a lane group has 32 or 64"));
    assert_eq!(Device::checked(16).unwrap_err().kind(), ErrorKind::InvalidArgument);
    assert!(!Device::list().unwrap().contains(&checked()));
}
