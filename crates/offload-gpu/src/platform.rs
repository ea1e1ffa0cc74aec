//! Starts a driver and describes its devices.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::Arc;

use offload_core::{Device, DeviceInfo, DeviceKind, Error, ErrorKind, Platform, RawHandle, Result};
use offload_sys::{self as sys, Common, Status};

use crate::device::GpuDevice;
use crate::driver::text;
use crate::session::Session;
use crate::{Current, Driver, Vendor, call};

/// Initialises a driver. If that fails, the error's kind is [`ErrorKind::Unavailable`].
///
/// # Safety
///
/// `api` and `vendor` must call the same driver, which must keep its vendor's contracts and stay
/// loaded.
pub unsafe fn platform(api: Common, vendor: impl Vendor) -> Result<Box<dyn Platform>> {
    let driver = Driver { api, vendor: Box::new(vendor), host_memory: Default::default() };
    let init = driver.api.init;
    // SAFETY: the flags must be 0.
    match unsafe { (init.call)(0) } {
        Status::SUCCESS => Ok(Box::new(Gpus(Arc::new(driver)))),
        status => Err(driver.error(ErrorKind::Unavailable, init.name, status, String::new())),
    }
}

struct Gpus(Arc<Driver>);

impl Gpus {
    fn handle(&self, ordinal: usize) -> Result<sys::Device> {
        let (driver, mut device) = (&self.0, sys::Device::default());
        let ordinal = c_int::try_from(ordinal).unwrap_or(c_int::MAX);
        // SAFETY: the pointer is valid for writes, and the driver checks the ordinal.
        unsafe { call!(driver, driver.api.device_get(&mut device, ordinal)) }?;
        Ok(device)
    }

    fn describe(&self, ordinal: usize) -> Result<DeviceInfo> {
        let (driver, device) = (&self.0, self.handle(ordinal)?);
        let mut info = DeviceInfo::new(driver.vendor.name(), ordinal, DeviceKind::Gpu);
        let (mut name, mut bytes) = ([0u8; 256], 0);
        let mut uuid = [0; 16];
        // SAFETY: the pointers are valid for writes of those sizes.
        unsafe {
            call!(driver, driver.api.device_name(name.as_mut_ptr().cast(), 255, device))?;
            call!(driver, driver.api.device_memory(&mut bytes, device))?;
            call!(driver, driver.api.device_uuid(&mut uuid, device))?;
        }
        (info.name, info.memory_bytes) = (text(&name), bytes as u64);
        info.unique_id = driver.vendor.unique_id(uuid);

        let numbers = driver.vendor.attributes();
        let get = |attribute| driver.attribute(device, attribute);
        info.compute_units = get(numbers.multiprocessors)?;
        info.lanes = get(numbers.lanes)?;
        info.clock_mhz = Some(get(numbers.clock_khz)? / 1000);
        info.memory_clock_mhz = Some(get(numbers.memory_clock_khz)? / 1000);
        let pci = numbers.pci.into_iter().map(get).collect::<Result<Vec<_>>>();
        // That is how a driver refuses an attribute that it does not know.
        let is_unknown =
            |error: &Error| error.driver().is_some_and(|it| it.code == Status::INVALID_VALUE.0);
        info.pci_address = match pci {
            Ok(parts) => Some(format!("{:04x}:{:02x}:{:02x}.0", parts[0], parts[1], parts[2])),
            Err(error) if is_unknown(&error) => None,
            Err(error) => return Err(error),
        };
        // With 64-bit pointers, both drivers give all memory one address space.
        let features = &mut info.features;
        (features.pinned_memory, features.peer_copies, features.timed_events) = (true, true, true);
        features.managed_memory =
            get(numbers.managed)? != 0 && get(numbers.concurrent_managed)? != 0;
        features.host_atomics = true;
        features.initialised_memory = true;
        features.driver_graphs = driver.vendor.graphs().is_some();
        let limits = &mut info.limits;
        limits.shared_bytes = get(numbers.shared_bytes)? as usize;
        limits.block_threads = limits.block_threads.min(get(numbers.block_threads)?);
        for axis in 0..3 {
            limits.block[axis] = limits.block[axis].min(get(numbers.block[axis])?);
            limits.grid[axis] = get(numbers.grid[axis])?;
        }
        driver.vendor.describe(driver, device, &mut info)?;
        Ok(info)
    }
}

// SAFETY: the limits are the driver's own, lowered to what the kernel ABI can express.
unsafe impl Platform for Gpus {
    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let (driver, mut count) = (&self.0, 0);
        // SAFETY: the pointer is valid for writes.
        unsafe { call!(driver, driver.api.device_count(&mut count)) }?;
        let explain = |error: Error, ordinal| error.context(format!("describing device {ordinal}"));
        (0..count.max(0) as usize).map(|at| self.describe(at).map_err(|e| explain(e, at))).collect()
    }

    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>> {
        let session = Session::start(self.0.clone(), self.handle(info.ordinal)?)?;
        Ok(Box::new(GpuDevice::new(session, info.clone())))
    }

    unsafe fn open_raw(&self, info: &DeviceInfo, context: RawHandle) -> Result<Box<dyn Device>> {
        if !self.0.vendor.has_contexts() {
            return Err(Error::new(ErrorKind::Unsupported, "this driver has no contexts"));
        }
        let (device, current) = (self.handle(info.ordinal)?, Current(context.expose_provenance()));
        // SAFETY: the caller's promise.
        let session = unsafe { Session::within(self.0.clone(), device, current) };
        Ok(Box::new(GpuDevice::new(session, info.clone())))
    }
}
