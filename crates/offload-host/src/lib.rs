//! The backend that runs kernels on every core of a Linux host.
//!
//! A launch is appended to its queue's `stream`, and the call returns. Whichever thread reaches
//! the stream first becomes its *driver* and runs the commands in order. That is the thread that
//! waits for the work, if there is one, so a small launch never leaves its core. Otherwise it is a
//! worker of the `pool`, which takes up any stream that has stood still for a few microseconds.
//! The driver puts each command's blocks on the stream's `board`, where others can take a share.
//! A host function may block, so it is set `aside`, where it holds up no worker. A stream that waits
//! for another joins that one's `followers`, and has no thread meanwhile.
//!
//! A thread that waits lends only its time: it runs kernels on another `stack`, and in the default
//! `float` state.

mod aside;
mod batch;
mod board;
mod command;
mod cores;
mod device;
mod failure;
mod float;
mod followers;
mod isa;
mod mapped;
mod memory;
mod opened;
mod pool;
mod primitive;
mod program;
mod queue;
mod ranges;
mod roster;
mod scratch;
mod stack;
mod stream;
mod sync;
#[cfg(test)]
mod tests;
mod try_lock;

pub use device::Host;

/// What `offload-checked` needs beyond the backend traits. It is no part of the stable API.
#[doc(hidden)]
pub mod __private {
    pub use crate::failure::Failure;
    pub use crate::queue::submit_job;
}
