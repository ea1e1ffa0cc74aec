//! Launches. With a queue, one allocates nothing and takes no lock but its queue's and its kernel's.
#![allow(unsafe_code)]

use std::ffi::c_void;

use offload::Grid;

use super::program::SYMBOLS;
use super::queue::QUEUES;
use crate::error::{Error, Result};
use crate::machine;
use crate::types::{
    DeviceHandle, Dimensions, Errc, KernelLaunchSizeArgs, QueueHandle, SymbolHandle,
};

/// # Safety
///
/// `arguments` must be readable for `size` bytes, and the kernel must be sound to run with them.
#[inline]
pub(crate) unsafe fn launch_kernel(
    queue: Option<QueueHandle>,
    device: DeviceHandle,
    kernel: SymbolHandle,
    arguments: *const c_void,
    size: usize,
    shape: &KernelLaunchSizeArgs,
) -> Result<()> {
    let (device, queue) = (machine::device(device)?, queue.map(|it| QUEUES.get(it)).transpose()?);
    if let Some(queue) = &queue {
        machine::check_owns(device, "the queue", queue.device)?;
    }
    let symbol = SYMBOLS.get(kernel)?;
    let kernel = symbol.kernel()?;
    machine::check_owns(device, "the kernel", symbol.device)?;
    // SAFETY: the caller's promise. Memory and code that are freed meanwhile outlast the launch.
    let launch = |queue: &offload::Queue| unsafe {
        queue.launch_raw(kernel, grid(shape), arguments, size, [])
    };
    match &queue {
        Some(queue) => Ok(launch(&queue.runtime)?),
        None => Ok(device.run_now(launch)?),
    }
}

#[inline]
fn grid(shape: &KernelLaunchSizeArgs) -> Grid {
    let extent = |Dimensions { x, y, z }| {
        let least = |axis| u32::from(axis >= shape.dimensions);
        (x as usize, y.max(least(1)) as usize, z.max(least(2)) as usize)
    };
    Grid::new(extent(shape.num_groups), extent(shape.group_size))
        .dynamic_shared_bytes(shape.dyn_shared_memory)
}

pub(crate) fn calculate_optimal_occupancy(
    device: DeviceHandle,
    kernel: SymbolHandle,
    shared_bytes: usize,
) -> Result<usize> {
    let (device, symbol) = (machine::device(device)?, SYMBOLS.get(kernel)?);
    let kernel = symbol.kernel()?;
    machine::check_owns(device, "the kernel", symbol.device)?;
    Ok(kernel.best_occupancy(shared_bytes)?.block_threads)
}

pub(crate) fn get_kernel_max_cooperative_group_count(
    device: DeviceHandle,
    kernel: SymbolHandle,
    _: &KernelLaunchSizeArgs,
) -> Result<u32> {
    let (device, symbol) = (machine::device(device)?, SYMBOLS.get(kernel)?);
    symbol.kernel()?;
    machine::check_owns(device, "the kernel", symbol.device)?;
    Err(Error::new(Errc::Unsupported, format_args!("{device:?} has no cooperative launches")))
}
