//! The backend that runs a kernel one thread at a time, and reports its bugs as errors.
//!
//! Its memory, its queues and its loader are those of the host backend, to which a `launch` is a
//! job to run. That runs each `block` in turn, as the state machines of
//! [`offload_core::abi::checked`]. Before each access the code calls the `monitor`, which finds the
//! `memory` that it is in, and compares it with the earlier accesses in the `shadow`. Two of those
//! race unless they are in happens-before `order`. The first `bug` ends the launch with a `report`.
//!
//! Users run this unoptimised, under `cargo test`, so the path of one access keeps to plain loops.

mod block;
mod bug;
mod code;
mod device;
mod knowledge;
mod lanes;
mod launch;
mod livelock;
mod memory;
mod monitor;
mod naming;
mod order;
mod program;
mod queue;
mod race;
mod report;
mod shadow;
mod snippet;

pub use device::Checked;
