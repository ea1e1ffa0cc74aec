//! The backend that runs kernels on every core of a Linux host.
//!
//! A launch is appended to its queue's `stream`, and the call returns. Whichever thread reaches
//! the stream first becomes its *driver* and runs the commands in order. That is the thread that
//! waits for the work, if there is one, so a small launch never leaves its core. Otherwise it is a
//! worker of the `pool`, which takes up any stream that has stood still for a few microseconds.
//! The driver puts each command's blocks on the stream's `board`, where others can take a share.
//! What may block, such as a host function, is set `aside` so that it holds up no worker.

mod aside;
mod board;
mod command;
mod device;
mod isa;
mod memory;
mod pool;
mod primitive;
mod program;
mod queue;
mod ranges;
mod stream;
mod symbols;
mod sync;
#[cfg(test)]
mod tests;
mod try_lock;

pub use device::Host;
