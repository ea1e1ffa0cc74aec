//! The handles of platforms and devices, which the first `olInit` lists.

pub(crate) use offload_bindings::{Device, devices};

use crate::error::{Error, Result};
use crate::types::{DeviceHandle, Errc, PlatformHandle};

#[inline]
pub(crate) fn device(handle: DeviceHandle) -> Result<&'static Device> {
    handle.find_in(devices())
}

pub(crate) fn handle_of(device: &Device) -> DeviceHandle {
    DeviceHandle::new(device.number(), 0)
}

pub(crate) fn platform_of(device: &Device) -> PlatformHandle {
    PlatformHandle::new(device.platform(), 0)
}

/// Checks that `what`, which belongs to `owner`, may be used on `device`.
#[inline]
pub(crate) fn check_owns(device: &Device, what: &str, owner: &Device) -> Result<()> {
    if device.number() == owner.number() { Ok(()) } else { Err(not_owned(device, what, owner)) }
}

#[cold]
pub(crate) fn not_owned(device: &Device, what: &str, owner: &Device) -> Error {
    Error::new(Errc::InvalidDevice, format_args!("{what} belongs to {owner:?}, not to {device:?}"))
}
