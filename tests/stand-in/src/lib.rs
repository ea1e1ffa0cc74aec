//! Strict stand-ins for `libcuda` and `libamdhip64`, which the real backends load in tests.
//!
//! They follow the vendors' documentation, and share no declaration with `offload-sys`. Each has two
//! devices of different chips. A kernel's parameters are laid out as its PTX or code object says, and
//! its *twin* runs. That of PTX is the PTX itself, compiled for the host or the checked device. That of
//! machine code is the host code of the image that has the same kernels.
//!
//! Where a real driver may let a mistake pass, a stand-in prints `stand-in driver: ...` and aborts:
//!
//! - a call with no current context, or with that of another device;
//! - a handle that was never made or is destroyed, and the null stream;
//! - a call from inside a callback;
//! - memory or a module that is released while queued work uses it;
//! - an address outside the memory that the device can reach;
//! - host memory that changes or is freed before its copy is complete, or before HIP unloads it;
//! - PTX that cannot be compiled, that traps, or in which the checked device finds a bug;
//! - anything left alive when the last reference to a context goes.
//!
//! Work is put off until something depends on it, so that a missing wait gives a wrong result. A call
//! blocks, and holds its locks, wherever a real driver's is known to.
//!
//! The crate is built twice. The shared library is the driver, and the Rust library is the harness
//! that runs tests against it: see [`Driver`].
#![allow(unsafe_code)]

mod driver;
mod harness;

pub use driver::Controls;
pub use harness::{Api, Driver, Installed, Temper, controls};
