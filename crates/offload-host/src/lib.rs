//! The backend that runs kernels on every core of a Linux host.
//!
//! A launch is appended to its queue's `stream`, and the call returns. Whichever thread reaches
//! the stream first becomes its *runner* and runs the commands in order. That is the thread that
//! waits for the work, if there is one, so a small launch never leaves its core. Otherwise it is a
//! worker of the `pool`, which takes up any stream that has stood still for a few microseconds.
//! The runner makes each command's blocks a `shared_loop`, of which others can take a part.
//! A host function may block, so it goes to the `function_threads`, and holds up no worker. A stream
//! that waits for another joins that one's `followers`, and has no thread meanwhile.
//!
//! A thread that waits lends only its time: it runs kernels on another `stack`, and in the default
//! `float` state.

mod batch;
mod command;
mod cores;
mod device;
mod failure;
mod float;
mod followers;
mod function_threads;
mod isa;
mod mapped;
mod memory;
mod opened;
mod pool;
mod primitive;
mod program;
mod queue;
mod ranges;
mod scratch;
mod shared_loop;
mod stack;
mod stream;
mod sync;
#[cfg(test)]
mod tests;
mod try_lock;
mod watch_list;

pub use device::Host;

/// What `offload-checked` needs beyond the backend traits. It is no part of the stable API.
#[doc(hidden)]
pub mod __private {
    pub use crate::failure::Failure;
    pub use crate::opened::show_to_debugger;
    pub use crate::queue::submit_job;
}
