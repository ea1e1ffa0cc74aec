//! Hints to move managed memory.
#![allow(unsafe_code)]

use std::ffi::c_void;

use offload::unmanaged::{self, Destination};

use super::memory::region;
use super::queue::QUEUES;
use crate::enumeration::Enumeration;
use crate::error::{Error, Result};
use crate::types::{Errc, MemMigrationFlag, MemMigrationFlags, QueueHandle};

/// # Safety
///
/// Both arrays must be readable for `count` entries, and no range may be freed during the call.
pub(crate) unsafe fn mem_prefetch(
    queue: QueueHandle,
    count: usize,
    starts: *const *const c_void,
    sizes: *const usize,
    flags: MemMigrationFlags,
) -> Result<()> {
    let (to, queue) = (destination(flags)?, QUEUES.get(queue)?);
    // One bad range refuses the whole call.
    let mut movable = Vec::new();
    for at in 0..count {
        // SAFETY: the caller's promise.
        let (start, size) =
            unsafe { (starts.add(at).read_unaligned(), sizes.add(at).read_unaligned()) };
        let holder = region(&format!("Mems[{at}]"), start, size)?;
        if size > 0 && holder.is_some_and(|it| it.is_moved_by(queue.device)) {
            movable.push((start, size));
        }
    }
    for (start, size) in movable {
        // SAFETY: it is managed memory that the device reaches, and a later free outlasts the queue's work.
        unsafe { unmanaged::prefetch(&queue.runtime, start.cast(), size, to) }?;
    }
    Ok(())
}

fn destination(flags: MemMigrationFlags) -> Result<Destination> {
    if flags == MemMigrationFlag::HostToDevice.number() {
        Ok(Destination::Device)
    } else if flags == MemMigrationFlag::DeviceToHost.number() {
        Ok(Destination::Host)
    } else {
        let message = format_args!("{flags} is not one {}", MemMigrationFlag::NAME);
        Err(Error::new(Errc::InvalidEnumeration, message))
    }
}
