//! The caller's own memory, pinned.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

use offload::unmanaged::PinnedRange;
use offload::{DeviceKind, MemoryKind};
use offload_bindings::{Pins, Region};

use super::memory;
use crate::error::{Error, Result};
use crate::machine::{self, Device};
use crate::types::{DeviceHandle, Errc, MemoryRegisterFlags};

pub(super) static PINS: Pins = Pins::new();

/// # Safety
///
/// The range must stay allocated until it is unregistered.
pub(crate) unsafe fn mem_register(
    device: DeviceHandle,
    start: *mut c_void,
    size: usize,
    _: MemoryRegisterFlags,
) -> Result<*mut c_void> {
    let device = machine::device(device)?;
    let end = start.addr().checked_add(size).ok_or_else(|| {
        Error::new(Errc::InvalidSize, format_args!("{size} bytes pass the end of all memory"))
    })?;
    let refuse = |old: Range<usize>| {
        let (old_size, old_start) = (old.len(), old.start);
        let message = format_args!(
            "the {size} bytes at {start:p} are partly in the {old_size} that are registered at {old_start:#x}"
        );
        Error::new(Errc::InvalidArgument, message)
    };
    // SAFETY: the caller's promise.
    let pin = || unsafe { pin(device, start, size) };
    let on_device = PINS.add(device, start.addr()..end, pin, refuse)?;
    Ok(ptr::with_exposed_provenance_mut(on_device))
}

/// # Safety
///
/// As for [`mem_register`], and `size` must not be 0.
unsafe fn pin(device: &Device, start: *mut c_void, size: usize) -> Result<Option<PinnedRange>> {
    match memory::region("Ptr", start, size)? {
        Some(Region { device, kind: MemoryKind::Device, .. })
            if device.info().kind == DeviceKind::Gpu =>
        {
            Err(Error::new(Errc::InvalidArgument, "Ptr is a GPU's own memory, and not the host's"))
        }
        Some(region) if region.device.memory_owner() == device.memory_owner() => Ok(None),
        // SAFETY: the caller's promise.
        _ => Ok(Some(unsafe { PinnedRange::new(device.runtime(), start.cast(), size) }?)),
    }
}

pub(crate) fn mem_unregister(device: DeviceHandle, pointer: *mut c_void) -> Result<()> {
    let device = machine::device(device)?;
    if PINS.remove(device, pointer.addr()) {
        return Ok(());
    }
    let message = format_args!("{pointer:p} is not registered with {device:?}");
    Err(Error::new(Errc::InvalidArgument, message))
}
