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
//! | For | See |
//! |---|---|
//! | Discovery | [`Platform`], [`Device`], [`DeviceInfo`] |
//! | Memory | [`Buffer`], [`View`], [`Shaped`], [`MemoryKind`], [`Queue::copy`], [`PoolStats`] |
//! | Waiting, with or without `async` | [`Queue::sync`], [`Event`], [`Pending`], [`Queue::call`] |
//! | Code that is generic over kernels or elements | [`KernelDescriptor`], [`Signature`], [`Arguments`], [`Element`] |
//! | Repeating work cheaply | [`Graph`] |
//! | Other code and other libraries | [`Program`], [`Queue::with_raw`], [`Buffer::from_raw`] |
//! | Bindings for languages that pass plain addresses | [`unmanaged`] |
//!
//! Each operation is a `tracing` span at the debug level, with the target `offload`. With
//! `OFFLOAD_TRACE=1` it is also a line on standard error. `OFFLOAD_PROFILE=FILE` writes a Chrome
//! trace of each queue's work, and prints each kernel's total time at exit.
//!
//! # Features
//!
//! `host`, `checked`, `cuda`, `amdgpu` and `opencl` each add one backend, and all are on by default. A GPU's
//! driver is loaded at run time, so none is needed to build. `ndarray` adds `Queue::upload_array` and
//! `Queue::download_array`, for version 0.17 of that crate.

// `docs/architecture.md` has the order of these layers, and the path of one launch through them.
mod code;
mod device;
mod grid;
mod handles;
mod memory;
mod ordering;
mod pool;
mod profile;
mod support;
#[cfg(test)]
mod tests;
pub mod unmanaged;

pub use bytemuck::Pod;
pub use device::{Device, Platform};
pub use grid::{Extent, Grid};
pub use handles::arguments::{Argument, Arguments};
pub use handles::buffer::mapped::{Mapped, MappedMut};
pub use handles::buffer::shaped::Shaped;
pub use handles::buffer::{Access, Buffer, ConversionError, View, ViewMut};
pub use handles::event::Event;
pub use handles::graph::{Graph, Node, Recorder};
pub use handles::kernel::{Kernel, Occupancy, Untyped};
pub use handles::pending::Pending;
pub use handles::program::Program;
pub use handles::queue::Queue;
pub use offload_core::image::Caller;
pub use offload_core::{
    DeviceInfo, DeviceKind, DriverError, Error, ErrorKind, Features, Finding, FindingKind,
    KernelAttributes, KernelPanic, Limits, MemoryKind, RawHandle, Result, ThreadAt,
};
pub use offload_kernel::signature::{In, Named, Optional, Out, Signature, Strided, Tuple};
pub use offload_kernel::{Element, KernelDescriptor, kernels};
pub use pool::PoolStats;

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Device, Queue, Buffer<f32>, Kernel<(*const u8,)>, Error)>();
    shareable::<(Platform, Program, Event, Pending<Vec<f32>>, Graph, Recorder, Node<(f32,)>)>();
    shareable::<(View<'_, f32>, ViewMut<'_, f32>, MappedMut<'_, f32>, Access<'_>)>();
};
