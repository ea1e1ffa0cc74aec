//! What HIP does its own way: the current device, versions and the chip's name.

use std::ffi::{CStr, c_int, c_uint};

use offload_core::image::{Entry, Image};
use offload_core::{DeviceInfo, Result};
use offload_gpu::{Current, Driver, Vendor, call};
use offload_sys::{Attributes, Device, HOST_ALLOC_MAPPED, Status, hip};

use crate::chips;

pub(crate) struct Hip(pub(crate) hip::Functions);

// SAFETY: calls go to the thread's current device. Only code objects are chosen.
unsafe impl Vendor for Hip {
    fn name(&self) -> &'static str {
        crate::NAME
    }

    fn attributes(&self) -> &'static Attributes {
        &hip::ATTRIBUTES
    }

    fn status_name(&self, status: Status) -> Option<String> {
        // SAFETY: the call takes any number.
        let name = unsafe { (self.0.error_name.call)(status) };
        // SAFETY: the runtime gave a static C string.
        (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into())
    }

    fn advice(&self, status: Status) -> Option<&'static str> {
        // Before 6.3, `hipInit` reports the lack of a device as an invalid one.
        matches!(status, Status::NO_DEVICE | Status::INVALID_DEVICE)
            .then_some("the runtime found no AMD GPU that it can use")
    }

    fn describe(&self, driver: &Driver, device: Device, info: &mut DeviceInfo) -> Result<()> {
        let (api, mut properties) = (&self.0, hip::Properties::default());
        // SAFETY: the struct has the layout that this version of the call fills.
        unsafe { call!(driver, api.properties(&mut properties, device)) }?;
        // Features follow colons. Our code objects state none, so they match any.
        let chip = properties.arch_name.split(|byte| matches!(byte, 0 | b':')).next();
        info.arch = String::from_utf8_lossy(chip.unwrap_or_default()).into();

        let [major, minor, patch] = hip::split_version(driver.version()?);
        info.driver_version = Some(format!("{major}.{minor}.{patch}"));
        // A dispatch counts threads in 32 bits, and HIP may truncate a larger count in silence.
        info.limits.axis_threads = u32::MAX.into();
        Ok(())
    }

    fn retain(&self, _: &Driver, device: Device) -> Result<Current> {
        Ok(Current(device.0 as usize))
    }

    fn current(&self, driver: &Driver) -> Result<Current> {
        let (api, mut device) = (&self.0, Device::default());
        // SAFETY: the pointer is valid for writes.
        unsafe { call!(driver, api.current(&mut device)) }?;
        Ok(Current(device.0 as usize))
    }

    unsafe fn set_current(&self, driver: &Driver, current: Current) -> Result<()> {
        let api = &self.0;
        // SAFETY: the runtime checks the number.
        unsafe { call!(driver, api.set_current(Device(current.0 as c_int))) }
    }

    fn mapped_memory_flags(&self) -> c_uint {
        HOST_ALLOC_MAPPED | hip::HOST_ALLOC_COHERENT
    }

    fn choose<'a>(
        &self,
        driver: &Driver,
        image: &Image<'a>,
        device: &DeviceInfo,
    ) -> Result<Entry<'a>> {
        let [major, minor, _] = hip::split_version(driver.version()?);
        chips::choose(image, device, (major, minor))
    }
}
