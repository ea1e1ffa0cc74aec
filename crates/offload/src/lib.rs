//! Runs kernels written in stable Rust on an NVIDIA GPU, an AMD GPU or every core of the CPU.
//!
//! Kernels are written with `offload-kernel` and compiled by `offload-build`. This crate finds a
//! [`Device`], moves data into [`Buffer`]s and launches [`Kernel`]s on a [`Queue`].
//!
//! ```no_run
//! use offload::{Device, Grid};
//! # use offload::{In, Out};
//! # fn saxpy() -> offload_kernel::KernelDescriptor<(f32, In<f32>, Out<f32>)> { unreachable!() }
//!
//! let device = Device::best()?;
//! let queue = device.queue()?;
//! let saxpy = device.kernel(saxpy)?;
//!
//! let x = queue.upload(&[1.0f32; 1000])?;
//! let mut y = queue.upload(&[2.0f32; 1000])?;
//! queue.launch(&saxpy, Grid::cover(1000), (3.0, &x, &mut y))?;
//! assert_eq!(queue.download(&y)?, [5.0; 1000]);
//! # Ok::<(), offload::Error>(())
//! ```
//!
//! Every handle is `Send` and `Sync`, and handles may be dropped in any order, with work in flight.
//!
//! # Features
//!
//! `host`, `cuda` and `amdgpu` each add one backend, and all are on by default. A GPU's driver is
//! loaded at run time, so none is needed to build.

// One launch goes through `queue`, `grid`, `arguments`, `history` and `timeline`, to the backend.
mod arguments;
mod buffer;
mod context;
mod device;
mod grid;
mod heap;
mod history;
mod kernel;
mod layout;
mod platforms;
mod programs;
mod queue;
#[cfg(test)]
mod tests;
mod timeline;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use arguments::{Argument, Arguments};
pub use buffer::Buffer;
pub use device::Device;
pub use grid::{Extent, Grid};
pub use kernel::Kernel;
pub use offload_core::{
    DeviceInfo, DeviceKind, DriverError, Error, ErrorKind, KernelPanic, Limits, Result,
};
pub use offload_kernel::signature::{In, Out};
pub use queue::Queue;

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Device, Queue, Buffer<f32>, Kernel<(*const u8,)>, Error)>();
};

/// Locks a mutex whose data is valid between any two statements, so that poison means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
