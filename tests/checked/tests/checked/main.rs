//! The checked device finds each planted bug, and none in kernels that are right.

mod advice;
mod bugs;
mod device;
mod right;

use offload::{Device, Grid, In, Out, Result};
use offload_kernel::KernelDescriptor;

type Kernel = fn() -> KernelDescriptor<(In<u32>, Out<u32>)>;

/// Runs a kernel with `0..128` as `x` and 256 zeros as `y`, and gives `y`.
fn run(device: &Device, kernel: Kernel, grid: Grid) -> Result<Vec<u32>> {
    let queue = device.queue()?;
    let (x, mut y) = (queue.upload(&(0..128).collect::<Vec<_>>())?, queue.zeroed(256)?);
    queue.launch(&device.kernel(kernel)?, grid.dynamic_shared_bytes(256), (&x, &mut y))?;
    queue.download(&y)
}

fn checked() -> Device {
    Device::checked(32).unwrap()
}
