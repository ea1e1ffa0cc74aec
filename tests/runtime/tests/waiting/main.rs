//! What must not wait, and what must not grow with the number of queues. Each test has a process to
//! itself for each stand-in driver.
#![allow(unsafe_code)]

mod atomics;
mod c_api;
mod functions;
mod kernels;
mod memory;
mod raw;
mod scale;

use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, process, thread};

use offload::{Device, Queue, Result};
use offload_stand_in::Driver;

/// A test that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(60);

/// Runs a test on the second device of each of these drivers.
fn on_each(drivers: &[Driver], test: impl Fn(&Device) -> Result<()>) {
    Driver::each(drivers, |_| on_best(test));
}

fn on_best(test: impl Fn(&Device) -> Result<()>) {
    let (_running, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            eprintln!("the test hung");
            process::abort();
        }
    });
    test(&Device::best().unwrap()).unwrap();
}

/// Runs a test on each stand-in, and on the host in the first one's process, [unless on OpenCL](on_opencl_or).
fn everywhere(test: impl Fn(&Device) -> Result<()>) {
    on_opencl_or(&Driver::ALL, |device| {
        if device.info().arch == "sm_86" {
            test(&Device::host()?)?;
        }
        test(device)
    });
}

/// Like [`on_each`], unless `OFFLOAD_DEVICE` is an OpenCL device. The test then runs on that.
fn on_opencl_or(drivers: &[Driver], test: impl Fn(&Device) -> Result<()>) {
    const CHILD: &str = "OFFLOAD_TEST_CHILD";
    if env::var_os(CHILD).is_some() {
        return on_best(test);
    }
    if env::var("OFFLOAD_DEVICE").is_ok_and(|id| id.starts_with("opencl")) {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", thread::current().name().unwrap(), "--nocapture"]).env(CHILD, "1");
        let output = child.output().unwrap();
        return assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    on_each(drivers, test);
}

/// Holds back the queue's later work until the result is dropped.
#[must_use]
fn hold(queue: &Queue) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    queue.call(move || _ = released.recv()).unwrap();
    release
}

/// Gives other threads the time to reach a call that blocks. If they have not, a test shows less.
fn let_others_block() {
    thread::sleep(Duration::from_millis(100));
}
