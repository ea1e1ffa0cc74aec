//! The traits that a backend implements. This module declares their contracts.
#![allow(unsafe_code)]

mod device;
mod program;
mod queue;
mod work;

use std::ffi::c_void;

pub use device::{Device, Platform};
pub use program::{Kernel, KernelAttributes, Program};
pub use queue::{Destination, Graph, Queue, Timestamp};
pub use work::{HostFunction, Launch, LogReader, Rows, Step};

use crate::{Error, ErrorKind, Result};

/// A place in a device's memory, as its kernels see it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u64);

/// A position in one queue's work. Later work has a higher number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Submission(pub u64);

impl Submission {
    /// The position before any work. It is always complete.
    pub const NONE: Self = Self(0);
}

/// Where memory lives, and who can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryKind {
    /// The device's own memory.
    Device,
    /// Host memory that kernels can address, and that is copied without staging.
    Pinned,
    /// Memory that the driver moves to whichever side uses it.
    Managed,
}

/// A driver's own name for a context or a queue, such as a `CUcontext` or a `hipStream_t`.
pub type RawHandle = *mut c_void;

fn unsupported<T>(what: &str) -> Result<T> {
    Err(Error::new(ErrorKind::Unsupported, format!("this backend has no {what}")))
}
