//! The logic that Offload's CUDA and AMD backends share. To run kernels, use the `offload` crate.
//!
//! [`platform`] implements all of `offload-core`'s traits on a table of the calls that both drivers
//! have. A backend adds a [`Vendor`], which holds what differs.

mod callback;
mod constructors;
mod device;
mod driver;
mod fill;
mod foreign;
mod graph;
mod marks;
mod panic;
mod params;
mod platform;
mod program;
mod progress;
mod queue;
mod session;
mod stream;
mod vendor;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use driver::Driver;
pub use platform::platform;
pub use vendor::{Current, KernelCall, Node, Vendor};

/// Locks a mutex whose data is valid between any two statements, so that poison means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
