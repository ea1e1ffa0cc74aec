//! Copies and fills.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::slice;

use offload::unmanaged::{self, Place};

use super::memory::{check_writable, region};
use super::pinning::PINS;
use super::queue::QUEUES;
use crate::error::{Error, Result, refuse_if};
use crate::machine::{self, Device};
use crate::types::{DeviceHandle, Errc, QueueHandle};

/// # Safety
///
/// Both ranges must be valid, and free of other queues' conflicting work, until the copy is complete.
pub(crate) unsafe fn memcpy(
    queue: Option<QueueHandle>,
    to: *mut c_void,
    to_device: DeviceHandle,
    from: *const c_void,
    from_device: DeviceHandle,
    size: usize,
) -> Result<()> {
    let (to_device, from_device) = (machine::device(to_device)?, machine::device(from_device)?);
    check_writable("DstPtr", to, size)?;
    let (to, from) =
        (place("DstPtr", to_device, to, size)?, place("SrcPtr", from_device, from, size)?);
    let copier = if from_device.is_host() { to_device } else { from_device };
    let Some(queue) = queue else {
        // SAFETY: the caller's promise.
        return Ok(copier
            .run_now(|queue| unsafe { unmanaged::copy_before_wait(queue, to, from, size) })?);
    };
    let queue = QUEUES.get(queue)?;
    let message = "both devices are the host, so the queue must be the host's or null";
    refuse_if(copier.is_host() && !queue.device.is_host(), Errc::InvalidArgument, message)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { unmanaged::copy(&queue.runtime, to, from, size) }?)
}

fn place<'a>(
    name: &str,
    device: &'a Device,
    start: *const c_void,
    size: usize,
) -> Result<Place<'a>> {
    // An empty range may start at the end of one allocation, which is the start of another.
    if let Some(region) = region(name, start, size)?.filter(|_| size > 0)
        && !region.is_reached_by(device)
    {
        return Err(machine::not_owned(device, name, region.device));
    }
    Ok(Place::new(device.runtime(), start.cast()))
}

/// # Safety
///
/// The pattern must be readable. The range must be valid, and free of other queues' work, until the
/// fill is complete.
pub(crate) unsafe fn mem_fill(
    queue: Option<QueueHandle>,
    to: *mut c_void,
    pattern_size: usize,
    pattern: *const c_void,
    size: usize,
) -> Result<()> {
    let queue = queue.map(|queue| QUEUES.get(queue)).transpose()?;
    if size == 0 {
        return Ok(());
    }
    check_writable("Ptr", to, size)?;
    // SAFETY: the caller's promise.
    let fill = |queue: &offload::Queue| unsafe {
        unmanaged::fill(queue, to.cast(), slice::from_raw_parts(pattern.cast(), pattern_size), size)
    };
    if let Some(queue) = queue {
        place("Ptr", queue.device, to, size)?;
        return Ok(fill(&queue.runtime)?);
    }
    let host =
        || machine::devices().iter().find(|device| device.is_host() && PINS.holds(to.addr()));
    let device =
        region("Ptr", to, size)?.map(|region| region.device).or_else(host).ok_or_else(|| {
            let message = "Ptr is in no allocation, variable or registered range, \
                       so it takes a queue to tell its device";
            Error::new(Errc::InvalidArgument, message)
        })?;
    Ok(device.run_now(fill)?)
}
