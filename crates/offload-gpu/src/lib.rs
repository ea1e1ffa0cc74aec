//! The logic that Offload's CUDA and AMD backends share. To run kernels, use the `offload` crate.
//!
//! [`platform`] implements all of `offload-core`'s traits on a table of the calls that both drivers
//! have. A backend adds a [`Vendor`], which holds what differs.

mod backlog;
mod callback;
mod constructors;
mod device;
mod draining;
mod driver;
mod feed;
mod fill;
mod foreign;
mod gates;
mod graph;
mod log;
mod marks;
mod panic;
mod params;
mod platform;
mod program;
mod progress;
mod queue;
mod ranges;
mod rows;
mod session;
mod stack;
mod stream;
mod vendor;

pub use driver::Driver;
pub use platform::platform;
pub use vendor::{Current, KernelCall, Node, Set, Vendor};
