//! Moves managed memory ahead of its use.

use offload_core::{Address, Destination, Result};

use crate::handles::queue::Queue;
use crate::support::trace::operation;

/// Asks that `bytes` at `start` move to `to` in the order of `queue`, without waiting. It is a hint,
/// which a device may ignore.
///
/// # Safety
///
/// Until the queue has passed it, the range must be managed memory that the queue's device can use.
pub unsafe fn prefetch(
    queue: &Queue,
    start: *const u8,
    bytes: usize,
    to: Destination,
) -> Result<()> {
    operation!("prefetch", [queue = queue, start = start, bytes = bytes, to = to], || {
        // SAFETY: the caller's promise.
        unsafe { queue.backend().prefetch(Address(start.expose_provenance() as u64), bytes, to) }
            .map(|_| queue.timeline.note_work())
            .map_err(|error| error.context(format_args!("prefetching {bytes} bytes")))
    })
}
