//! The backend that runs a kernel one thread at a time, and reports its bugs as errors.
//!
//! Its memory, its queues and its loader are those of the host backend, to which a `launch` is a
//! job to run. That has `run` take each block in turn, as the state machines of
//! [`offload_core::abi::checked`]. Before each access the code calls into `detect`, and the first bug
//! that is found ends the launch with a `report`.
//!
//! Users run this unoptimised, under `cargo test`, so the path of one access keeps to plain loops.

mod debugger;
mod detect;
mod device;
mod launch;
mod program;
mod queue;
mod report;
mod run;

#[doc(hidden)]
pub use debugger::show_to_debugger;
pub use device::Checked;
