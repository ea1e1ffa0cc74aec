//! What Offload's runtime, backends and compiler share: the traits that a backend implements,
//! errors, device information and the kernel [`image`] format.
//!
//! To run kernels, use the `offload` crate. This one is for writing backends: implement
//! [`Platform`], [`Device`], [`Queue`], [`Program`] and [`Kernel`], and call [`register`].
//!
//! # Design rules
//!
//! - **The traits are object safe.** The runtime holds every backend as `dyn`, so a backend needs
//!   only this crate. [`Any`](std::any::Any) gets a backend from a handle back to its own type.
//! - **The traits are `unsafe` to implement,** because the safe API trusts what they promise.
//! - **Backends do not validate.** Limits, argument layouts, which device a handle belongs to and
//!   how long it lives are checked once, above this layer. A method that relies on those checks is
//!   `unsafe` to call. A backend reports only what its caller could not foresee.
//! - **Arguments are one C struct and its size,** on the host too. See [`Launch`].
//! - **A queue numbers its work.** Waiting, ordering between queues and the reuse of memory are
//!   all stated in [`Submission`]s, so work that stays on one queue needs no events.
//! - **Backends keep nothing alive for queued work.** The caller holds on to memory and kernels
//!   until the last submission that uses them is complete.
//! - **A handle keeps its parent alive.** Handles may be dropped in any order, on any thread.
//! - **Errors own their details.** There is no last-error state. See [`Error`].
//! - **The traits grow only by provided methods,** and the structs only by fields whose default
//!   means "not used" or "not supported". A backend that compiles today keeps working.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_pointer_width = "64",
    target_endian = "little",
)))]
compile_error!("Offload supports only x86-64 and AArch64 Linux, and this build is for neither");

pub mod abi;
mod backend;
mod error;
mod finding;
pub mod image;
mod info;
mod registry;
#[doc(hidden)]
pub mod sync;

pub use backend::{
    Address, Destination, Device, Graph, HostFunction, Kernel, KernelAttributes, Launch, LogReader,
    MemoryKind, Platform, Program, Queue, RawHandle, Rows, Step, Submission, Timestamp,
};
pub use error::{DriverError, Error, ErrorKind, KernelPanic, Result};
pub use finding::{Finding, FindingKind, ThreadAt};
pub use info::{DeviceInfo, DeviceKind, Features, Limits};
pub use registry::{Connect, register, registered};
