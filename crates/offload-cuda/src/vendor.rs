//! What CUDA does its own way: contexts, versions and the compiler's log.

use std::ffi::{CStr, c_int};
use std::ptr;

use offload_core::image::{Entry, Image};
use offload_core::{DeviceInfo, Error, ErrorKind, Result};
use offload_gpu::{Current, Driver, Vendor, call};
use offload_sys::{Attributes, Context, Device, Status, cuda};

use crate::ptx;

pub(crate) struct Cuda(pub(crate) cuda::Functions);

// SAFETY: calls go to the current context, and each device's is its primary one. Only PTX is chosen.
unsafe impl Vendor for Cuda {
    fn name(&self) -> &'static str {
        crate::NAME
    }

    fn attributes(&self) -> &'static Attributes {
        &cuda::ATTRIBUTES
    }

    fn status_name(&self, status: Status) -> Option<String> {
        let mut name = ptr::null();
        // SAFETY: the pointer is valid for writes.
        let known = unsafe { (self.0.error_name.call)(status, &mut name) } == Status::SUCCESS;
        // SAFETY: the driver gave a static C string.
        (known && !name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into())
    }

    fn status_kind(&self, status: Status) -> ErrorKind {
        match status {
            cuda::UNSUPPORTED_PTX_VERSION => ErrorKind::IncompatibleImage,
            _ => ErrorKind::Backend,
        }
    }

    fn advice(&self, status: Status) -> Option<&'static str> {
        Some(match status {
            Status::NO_DEVICE => "the driver found no NVIDIA GPU",
            cuda::STUB_LIBRARY => "this is the toolkit's stub, not a driver",
            cuda::SYSTEM_DRIVER_MISMATCH | cuda::COMPAT_NOT_SUPPORTED => {
                "the library does not match the installed NVIDIA kernel module"
            }
            _ => return None,
        })
    }

    fn describe(&self, driver: &Driver, device: Device, info: &mut DeviceInfo) -> Result<()> {
        let major = driver.attribute(device, cuda::CAPABILITY_MAJOR)?;
        let minor = driver.attribute(device, cuda::CAPABILITY_MINOR)?;
        info.arch = format!("sm_{major}{minor}");
        let version = driver.version()?;
        info.driver_version = Some(format!("{}.{}", version / 1000, version % 1000 / 10));
        Ok(())
    }

    fn retain(&self, driver: &Driver, device: Device) -> Result<Current> {
        let (api, mut context) = (&self.0, Context::default());
        // SAFETY: the pointer is valid for writes.
        unsafe { call!(driver, api.primary_retain(&mut context, device)) }?;
        Ok(Current(context.0.expose_provenance()))
    }

    unsafe fn release(&self, device: Device) {
        // SAFETY: the caller retained the context. This fails only while the process is exiting.
        let _ = unsafe { (self.0.primary_release.call)(device) };
    }

    fn current(&self, driver: &Driver) -> Result<Current> {
        let (api, mut context) = (&self.0, Context::default());
        // SAFETY: the pointer is valid for writes.
        unsafe { call!(driver, api.current(&mut context)) }?;
        Ok(Current(context.0.expose_provenance()))
    }

    unsafe fn set_current(&self, driver: &Driver, current: Current) -> Result<()> {
        let (api, context) = (&self.0, Context(ptr::with_exposed_provenance_mut(current.0)));
        // SAFETY: the context is live or null. It replaces only the top of the thread's stack.
        unsafe { call!(driver, api.set_current(context)) }
    }

    /// A thread with no context gets device 0's primary one from the CUDA runtime anyway. Leaving
    /// that current saves two calls on every later launch.
    fn may_stay_current(&self, device: Device, previous: Current) -> bool {
        device == Device(0) && previous == Current(0)
    }

    fn choose<'a>(&self, _: &Driver, image: &Image<'a>, device: &DeviceInfo) -> Result<Entry<'a>> {
        ptx::choose(image, device)
    }

    fn log_options(&self) -> Option<[c_int; 2]> {
        Some([cuda::JIT_ERROR_LOG, cuda::JIT_ERROR_LOG_BYTES])
    }

    fn explain_refusal(&self, error: Error, entry: &Entry<'_>, device: &DeviceInfo) -> Error {
        let ptx = ptx::version(entry.code).unwrap_or("?");
        let driver = device.driver_version.as_deref().unwrap_or("?");
        error.context(format!("the CUDA {driver} driver refused PTX {ptx} for {}", entry.arch))
    }
}
