//! The runtime for bindings to languages that pass plain addresses, such as the C API.
//!
//! An address does not say which work uses it. So nothing here is ordered between queues but by
//! [events](crate::Queue::wait_for), and what is dropped here outlives all work that any queue of
//! the process had at that time.
#![allow(unsafe_code)]

mod memory;
mod prefetch;
mod program;
mod transfer;

pub use memory::{Memory, PinnedRange};
pub use offload_core::Destination;
pub use prefetch::prefetch;
pub use program::Program;
pub use transfer::{Place, copy, copy_before_wait, fill};

use offload_core::Result;

use crate::memory::allocation::Allocation;
use crate::ordering::timeline::fence::Fence;
use crate::support::{guard, trace};

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Memory, PinnedRange, Program)>();
};

/// Fails where the runtime cannot be used: in a host function, and in a forked child.
#[inline]
pub fn check_thread() -> Result<()> {
    guard::check()
}

/// Whether `OFFLOAD_TRACE` asks for a line on standard error for each call.
#[inline]
pub fn is_tracing() -> bool {
    trace::is_printing()
}

/// Drops `allocation` as if all unfinished work used it.
fn retire(mut allocation: Allocation) {
    guard::clean_up(move || {
        allocation.history.outlive(Fence::now());
        drop(allocation);
    });
}
