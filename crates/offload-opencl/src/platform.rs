//! Finds the devices of all the loader's drivers.

use std::ptr;
use std::sync::Arc;

use offload_core::{Device, DeviceInfo, DeviceKind, Error, ErrorKind, Platform, RawHandle, Result};
use offload_sys::opencl as cl;

use crate::context::Context;
use crate::device::ClDevice;
use crate::driver::{self, Driver, call, properties};
use crate::hardware::Hardware;

pub(crate) struct OpenCl {
    /// By ordinal.
    devices: Vec<Arc<Hardware>>,
    left_out: Vec<String>,
}

impl OpenCl {
    /// One driver's failure hides no other's devices. With none at all, the error has every reason.
    pub(crate) fn survey(driver: Driver) -> Result<Self> {
        let driver = Arc::new(driver);
        let api = &driver.api;
        // SAFETY: `list` gives places with the room that it states.
        let platforms = list(|room, to, count| unsafe { call!(api.platforms(room, to, count)) })
            .map_err(|error| match error.driver().map(|details| cl::Status(details.code)) {
                Some(cl::PLATFORM_NOT_FOUND_KHR) => no_driver(),
                _ => driver::reclassify(error, ErrorKind::Unavailable),
            })?;
        if platforms.is_empty() {
            return Err(no_driver());
        }
        let (mut found, mut left_out) = (Vec::new(), Vec::new());
        for outcome in platforms.into_iter().flat_map(|platform| examine_all(&driver, platform)) {
            match outcome {
                Ok(hardware) => found.push(hardware),
                Err(reason) => left_out.push(reason.to_string()),
            }
        }
        if found.is_empty() {
            let why = match left_out.is_empty() {
                true => "its drivers have no devices".into(),
                false => format!("no device can be used: {}", left_out.join("; ")),
            };
            return Err(driver::error(
                ErrorKind::Unavailable,
                api.devices.name,
                cl::DEVICE_NOT_FOUND,
            )
            .context(why));
        }
        found.sort_by_key(|hardware| hardware.info.kind != DeviceKind::Gpu);
        Ok(Self { devices: found.into_iter().enumerate().map(number).collect(), left_out })
    }

    fn hardware(&self, info: &DeviceInfo) -> Result<Arc<Hardware>> {
        let absent = || Error::new(ErrorKind::Unavailable, format!("there is no {}", info.id()));
        self.devices.get(info.ordinal).cloned().ok_or_else(absent)
    }
}

fn no_driver() -> Error {
    driver::error(ErrorKind::Unavailable, "clGetPlatformIDs", cl::PLATFORM_NOT_FOUND_KHR)
        .context("the loader has no driver that has a device")
}

/// Asks how many handles there are, and then for them.
fn list<H: Clone + Default>(ask: impl Fn(u32, *mut H, *mut u32) -> Result<()>) -> Result<Vec<H>> {
    let mut count = 0;
    ask(0, ptr::null_mut(), &mut count)?;
    let mut handles = vec![H::default(); count as usize];
    if count > 0 {
        ask(count, handles.as_mut_ptr(), &mut count)?;
    }
    handles.truncate(count as usize);
    Ok(handles)
}

/// Each device of a platform that the driver has listed, or why it cannot be used.
fn examine_all(driver: &Arc<Driver>, platform: cl::Platform) -> Vec<Result<Hardware>> {
    let api = &driver.api;
    // SAFETY: a platform lasts as long as the process.
    let name = unsafe { properties(api.platform_info, platform) }.text(cl::PLATFORM_NAME);
    let name = name.unwrap_or_else(|_| "a driver with no name".into());
    // SAFETY: `list` gives places with the room that it states.
    let devices = list(|room, to, count| unsafe {
        call!(api.devices(platform, cl::DEVICE_TYPE_ALL, room, to, count))
    });
    // SAFETY: the device is one of this platform's, and lasts as long as the process.
    let examine = |device| unsafe {
        Hardware::examine(driver, (platform, &name), device).map_err(|error| {
            let own = properties(api.device_info, device).text(cl::DEVICE_NAME);
            error.context(format_args!("{} of {name}", own.as_deref().unwrap_or("a device")))
        })
    };
    match devices {
        Ok(devices) => devices.into_iter().map(examine).collect(),
        Err(error) if error.driver().is_some_and(|it| it.code == cl::DEVICE_NOT_FOUND.0) => vec![],
        Err(error) => vec![Err(error.context(name))],
    }
}

/// A GPU's UUID is written as CUDA writes it, so that one card has one id.
fn number((ordinal, mut hardware): (usize, Hardware)) -> Arc<Hardware> {
    let info = &mut hardware.info;
    info.ordinal = ordinal;
    info.unique_id = match hardware.uuid.filter(|_| info.kind == DeviceKind::Gpu) {
        Some(uuid) => {
            let hex = format!("{uuid:032x}");
            format!("GPU-{}", [0..8, 8..12, 12..16, 16..20, 20..32].map(|at| &hex[at]).join("-"))
        }
        None => info.id(),
    };
    Arc::new(hardware)
}

// SAFETY: the limits are the driver's own, lowered to what the kernel ABI can express.
unsafe impl Platform for OpenCl {
    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Ok(self.devices.iter().map(|hardware| hardware.info.clone()).collect())
    }

    fn left_out(&self) -> Vec<String> {
        self.left_out.clone()
    }

    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>> {
        Ok(Box::new(ClDevice(Context::new(self.hardware(info)?)?)))
    }

    unsafe fn open_raw(&self, info: &DeviceInfo, context: RawHandle) -> Result<Box<dyn Device>> {
        // SAFETY: the caller's promise.
        let context = unsafe { Context::borrow(self.hardware(info)?, cl::Context(context)) }?;
        Ok(Box::new(ClDevice(context)))
    }
}
