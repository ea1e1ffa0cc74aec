//! Copies and fills by address.

use std::ptr;

use offload_core::{Address, Error, ErrorKind, Result, Submission};

use crate::device::Device;
use crate::handles::queue::{Queue, check_pattern};
use crate::memory::staging;
use crate::support::trace::operation;

/// An address, and the device whose it is. The [host](Device::host) has all of the host's memory.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    device: &'a Device,
    start: *const u8,
}

impl<'a> Place<'a> {
    /// `start` on `device`.
    pub fn new(device: &'a Device, start: *const u8) -> Self {
        Self { device, start }
    }

    fn is_on_host(self) -> bool {
        self.device.info().features.host_memory
    }

    fn address(self) -> Address {
        Address(self.start.expose_provenance() as u64)
    }

    fn after(self, bytes: usize) -> Self {
        Self { start: self.start.wrapping_add(bytes), ..self }
    }
}

/// Copies `bytes` in the order of `queue`. Ranges that overlap in part are an error.
///
/// This does not wait if the queue's device has both sides, shares them with
/// [peers](crate::Features::peer_copies), or has one while the host has the other. Any other copy
/// waits for the queue, goes through the host, and is complete when this returns.
///
/// # Safety
///
/// Until the copy is complete, `from` must be readable and `to` writable for `bytes`, and no work of
/// another queue may use `to` or write `from`.
pub unsafe fn copy(queue: &Queue, to: Place<'_>, from: Place<'_>, bytes: usize) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { submit_copy(queue, (to, from, bytes), Caller::GoesOn) }
}

/// Like [`copy`], for a caller that will wait for the queue next. The call may block until the queue has reached the copy,
/// which spares a GPU's copy of unpinned memory its way through another thread.
///
/// # Safety
///
/// As for [`copy`].
pub unsafe fn copy_before_wait(
    queue: &Queue,
    to: Place<'_>,
    from: Place<'_>,
    bytes: usize,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { submit_copy(queue, (to, from, bytes), Caller::Waits) }
}

/// What follows a copy.
#[derive(Clone, Copy)]
enum Caller {
    GoesOn,
    Waits,
}

/// # Safety
///
/// As for [`copy`].
unsafe fn submit_copy(
    queue: &Queue,
    (to, from, bytes): (Place<'_>, Place<'_>, usize),
    caller: Caller,
) -> Result<()> {
    operation!("copy", [queue = queue, to = to, from = from, bytes = bytes], || {
        // All devices share one address space.
        let copied = match to.start.addr().abs_diff(from.start.addr()) {
            0 => Ok(()),
            gap if gap < bytes => Err(Error::new(ErrorKind::InvalidArgument, "the ranges overlap")),
            // SAFETY: the caller's promise, and the ranges do not overlap.
            _ => unsafe { route(queue, (to, from, bytes), caller) },
        };
        queue.timeline.note_work();
        copied.map_err(|error| error.context(format_args!("copying {bytes} bytes")))
    })
}

/// # Safety
///
/// As for [`copy`], and the ranges must not overlap.
unsafe fn route(
    queue: &Queue,
    (to, from, bytes): (Place<'_>, Place<'_>, usize),
    caller: Caller,
) -> Result<()> {
    let (backend, is_own) = (queue.backend(), |place: Place<'_>| place.device == queue.device());
    // SAFETY: the caller's promise. Each call is given only memory that it can reach.
    unsafe {
        if is_own(to) && is_own(from) {
            backend.copy(to.address(), from.address(), bytes).map(drop)
        } else if is_own(to) && from.is_on_host() {
            match caller {
                Caller::GoesOn => {
                    backend.upload_detached(to.address(), from.start, bytes).map(drop)
                }
                Caller::Waits => backend.upload(to.address(), from.start, bytes).map(drop),
            }
        } else if is_own(from) && to.is_on_host() {
            let to = to.start.cast_mut();
            match caller {
                Caller::GoesOn => backend.download_detached(to, from.address(), bytes).map(drop),
                Caller::Waits => backend.download(to, from.address(), bytes).map(drop),
            }
        } else if connect(queue, to.device)? && connect(queue, from.device)? {
            backend.copy(to.address(), from.address(), bytes).map(drop)
        } else {
            queue.timeline.block_on(backend.submitted())?;
            through_host(to, from, bytes)
        }
    }
}

/// Prepares `queue` to copy the memory of `device`, and says whether it can.
fn connect(queue: &Queue, device: &Device) -> Result<bool> {
    if device == queue.device() || !device.shares_platform(queue.device()) {
        return Ok(device == queue.device());
    }
    let peer = device.context()?;
    if queue.context.reaches(peer) { queue.context.connect(peer).map(|()| true) } else { Ok(false) }
}

/// # Safety
///
/// As for [`route`].
unsafe fn through_host(to: Place<'_>, from: Place<'_>, bytes: usize) -> Result<()> {
    // SAFETY: the caller's promise. The stage has room for each piece, and each copy is waited for.
    unsafe {
        let read = |host: *mut u8, from: Place<'_>, bytes| {
            wait_on(from.device, |queue| queue.download(host, from.address(), bytes))
        };
        let write = |to: Place<'_>, host: *const u8, bytes| {
            wait_on(to.device, |queue| queue.upload(to.address(), host, bytes))
        };
        match (to.is_on_host(), from.is_on_host()) {
            (true, true) => ptr::copy_nonoverlapping(from.start, to.start.cast_mut(), bytes),
            (true, false) => read(to.start.cast_mut(), from, bytes)?,
            (false, true) => write(to, from.start, bytes)?,
            (false, false) => staging::in_pieces(bytes, |piece, stage| {
                read(stage, from.after(piece.start), piece.len())?;
                write(to.after(piece.start), stage, piece.len())
            })?,
        }
    }
    Ok(())
}

/// Does some work on a queue of `device` that nothing holds up.
fn wait_on(
    device: &Device,
    submit: impl FnOnce(&dyn offload_core::Queue) -> Result<Submission>,
) -> Result<()> {
    let queue = &*device.context()?.uploads;
    queue.wait(submit(queue)?)
}

/// Repeats `pattern` over `bytes` at `to`, without waiting. The pattern is copied. It must have at
/// least one byte, and fit a whole number of times.
///
/// # Safety
///
/// Until the fill is complete, the range must be memory of the queue's device that no other queue uses.
pub unsafe fn fill(queue: &Queue, to: *mut u8, pattern: &[u8], bytes: usize) -> Result<()> {
    operation!(
        "fill",
        [queue = queue, to = to, pattern_bytes = pattern.len(), bytes = bytes],
        || {
            check_pattern(pattern.len(), bytes)?;
            // SAFETY: the caller's promise, and the pattern fits.
            unsafe {
                queue.backend().fill(Place::new(queue.device(), to).address(), pattern, bytes)
            }
            .map(|_| queue.timeline.note_work())
            .map_err(|error| error.context(format_args!("filling {bytes} bytes")))
        }
    )
}
