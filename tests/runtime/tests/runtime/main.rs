//! The safe API with real kernels, on the device that `Device::best()` gives.
#![allow(unsafe_code)]

mod arguments;
mod backends;
#[path = "../common/mod.rs"]
mod common;
mod copies;
mod events;
mod formats;
mod futures;
mod graphs;
mod grids;
mod interop;
mod memory;
mod ordering;
mod panics;
mod process;
mod programs;
mod stress;
mod tables;

use std::sync::mpsc;

use offload::{Device, Queue};

fn start() -> (Device, Queue) {
    let device = Device::best().unwrap();
    let queue = device.queue().unwrap();
    (device, queue)
}

/// Holds back the queue's later work until the result is dropped.
#[must_use]
fn hold(queue: &Queue) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    queue.call(move || _ = released.recv()).unwrap();
    release
}

#[test]
fn again_on_each_stand_in() {
    use offload_stand_in::Driver;
    Driver::run_again_on(&Driver::ALL);
}
