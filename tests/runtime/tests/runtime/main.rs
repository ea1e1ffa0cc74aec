//! The safe API with real kernels, on the device that `Device::best()` gives.

mod arguments;
mod grids;
mod memory;
mod ordering;
mod panics;

use offload::{Device, Queue};

fn start() -> (Device, Queue) {
    let device = Device::best().unwrap();
    let queue = device.queue().unwrap();
    (device, queue)
}
