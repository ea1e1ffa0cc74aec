//! The caller's own memory, pinned. A driver pins a range once for all its devices.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;

use offload::DeviceKind;
use offload::unmanaged::PinnedRange;
use offload_core::sync::{Condvar, Mutex, rank};

use super::memory::{self, Region};
use crate::error::{Error, Result};
use crate::machine::{self, Device};
use crate::ranges::Ranges;
use crate::types::{AllocType, DeviceHandle, Errc, MemoryRegisterFlags};

/// By the number of the platform. It is held while a range is pinned, and not while one is unpinned,
/// which waits for work.
static REGISTERED: Mutex<BTreeMap<usize, Ranges<Registration>>, { rank::SETUP }> =
    Mutex::new(BTreeMap::new());
static UNPINNED: Condvar = Condvar::new();

struct Registration {
    /// The device of each call that has yet to be undone. With none, the range is being unpinned.
    users: Vec<DeviceHandle>,
    on_device: usize,
    /// Memory that the platform has allocated needs none.
    pinned: Option<PinnedRange>,
}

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
    let (range, mut registered) = (start.addr()..end, REGISTERED.lock());
    let platform = device.platform.index();
    while let Some((_, known)) = registered.entry(platform).or_default().overlapping(&range)
        && known.users.is_empty()
    {
        registered = UNPINNED.wait(registered);
    }
    let ranges = registered.entry(platform).or_default();
    let on_device = match ranges.overlapping(&range) {
        Some((old, known)) if old.start <= range.start && range.end <= old.end => {
            known.users.push(device.handle);
            known.on_device + (range.start - old.start)
        }
        Some((old, _)) => {
            let message = format_args!(
                "the {size} bytes at {start:p} are partly in the {} that are registered at {:#x}",
                old.len(),
                old.start
            );
            return Err(Error::new(Errc::InvalidArgument, message));
        }
        None => {
            // SAFETY: the caller's promise.
            let pinned = unsafe { pin(device, start, size) }?;
            let on_device = pinned.as_ref().map_or(start.addr(), |it| it.as_ptr().addr());
            let users = vec![device.handle];
            ranges.insert(range, Registration { users, on_device, pinned });
            on_device
        }
    };
    Ok(ptr::with_exposed_provenance_mut(on_device))
}

/// # Safety
///
/// As for [`mem_register`], and `size` must not be 0.
unsafe fn pin(device: &Device, start: *mut c_void, size: usize) -> Result<Option<PinnedRange>> {
    match memory::region("Ptr", start, size)? {
        Some(Region { device, kind: AllocType::Device, .. })
            if device.info().kind == DeviceKind::Gpu =>
        {
            Err(Error::new(Errc::InvalidArgument, "Ptr is a GPU's own memory, and not the host's"))
        }
        Some(region) if region.device.platform == device.platform => Ok(None),
        // SAFETY: the caller's promise.
        _ => Ok(Some(unsafe { PinnedRange::new(&device.runtime, start.cast(), size) }?)),
    }
}

pub(crate) fn mem_unregister(device: DeviceHandle, pointer: *mut c_void) -> Result<()> {
    let (device, address) = (machine::device(device)?, pointer.addr());
    let mut registered = REGISTERED.lock();
    let ranges = registered.entry(device.platform.index()).or_default();
    let found = ranges.holding(address).or_else(|| {
        ranges.iter().find(|(range, it)| address.wrapping_sub(it.on_device) < range.len())
    });
    if let Some((range, _)) = found
        && let Some((_, Registration { users, pinned, .. })) = ranges.overlapping(&range)
        && let Some(user) = users.iter().position(|user| *user == device.handle)
    {
        users.swap_remove(user);
        if users.is_empty() {
            let pinned = pinned.take();
            drop(registered);
            drop(pinned);
            REGISTERED.lock().entry(device.platform.index()).or_default().remove(range.start);
            UNPINNED.notify_all();
        }
        return Ok(());
    }
    let message = format_args!("{pointer:p} is not registered with {:?}", device.runtime);
    Err(Error::new(Errc::InvalidArgument, message))
}

pub(super) fn is_registered(pointer: *const c_void) -> bool {
    REGISTERED.lock().values().any(|ranges| ranges.holding(pointer.addr()).is_some())
}

pub(super) fn unregister_all() {
    let all = std::mem::take(&mut *REGISTERED.lock());
    drop(all);
}
