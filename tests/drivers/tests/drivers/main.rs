//! The CUDA and AMD backends, against the stand-in drivers. Each test runs in child processes.
#![allow(unsafe_code)]

mod economy;
mod faults;
mod foreign;
mod libraries;
mod released;
#[path = "../../../../crates/offload-foreign/tests/foreign/samples.rs"]
mod samples;
mod strangers;
mod strictness;

use std::sync::mpsc;

use offload::{Device, Queue};
use offload_core::{Platform, Result};
use offload_stand_in::{Api, Driver};

fn platform(driver: Driver) -> Result<Box<dyn Platform>> {
    if driver.api == Api::Cuda { offload_cuda::platform() } else { offload_amdgpu::platform() }
}

fn queue_on(driver: Driver, ordinal: usize) -> Queue {
    Device::by_id(&format!("{}:{ordinal}", driver.platform())).unwrap().queue().unwrap()
}

/// Holds back the queue's later work until the result is dropped.
#[must_use]
fn hold(queue: &Queue) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    queue.call(move || _ = released.recv()).unwrap();
    release
}
