//! What differs between CUDA and HIP. This module declares a contract and runs nothing unsafe.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_uint};

use offload_core::image::{Entry, Image};
use offload_core::{DeviceInfo, Error, ErrorKind, Result};
use offload_sys::{self as sys, Attributes, Status};

use crate::Driver;

/// What a thread's calls go to: a context on CUDA, and a device on HIP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Current(pub usize);

/// What differs between CUDA and HIP. Each `driver` is the one that this vendor was given with.
///
/// # Safety
///
/// Calls must reach a device while the result of [`retain`](Self::retain) for it is current.
/// [`describe`](Self::describe) must raise no limit, and [`choose`](Self::choose) must give only
/// code in the driver's own format.
pub unsafe trait Vendor: Send + Sync + 'static {
    /// The platform's name in device ids.
    fn name(&self) -> &'static str;

    /// The driver's numbers for device attributes.
    fn attributes(&self) -> &'static Attributes;

    /// The driver's name for a status.
    fn status_name(&self, status: Status) -> Option<String>;

    /// The class of a status that does not mean the same in both drivers.
    fn status_kind(&self, _status: Status) -> ErrorKind {
        ErrorKind::Backend
    }

    /// What a status means to a user, where its name does not say.
    fn advice(&self, _status: Status) -> Option<&'static str> {
        None
    }

    /// Fills in the instruction set, the driver's version and any limit that no attribute gives.
    fn describe(&self, driver: &Driver, device: sys::Device, info: &mut DeviceInfo) -> Result<()>;

    /// Starts a device.
    fn retain(&self, driver: &Driver, device: sys::Device) -> Result<Current>;

    /// Undoes one [`retain`](Self::retain).
    ///
    /// # Safety
    ///
    /// What that returned must not be used again.
    unsafe fn release(&self, _device: sys::Device) {}

    /// What is current on this thread.
    fn current(&self, driver: &Driver) -> Result<Current>;

    /// Makes something current on this thread.
    ///
    /// # Safety
    ///
    /// `current` must be retained, or be what was current before.
    unsafe fn set_current(&self, driver: &Driver, current: Current) -> Result<()>;

    /// Whether `device` may stay current in place of `previous`, because no library could tell.
    fn may_stay_current(&self, _device: sys::Device, _previous: Current) -> bool {
        false
    }

    /// The flags for pinned memory that a running kernel and the host both use.
    fn mapped_memory_flags(&self) -> c_uint {
        sys::HOST_ALLOC_MAPPED
    }

    /// The entry of `image` that suits the device best.
    fn choose<'a>(
        &self,
        driver: &Driver,
        image: &Image<'a>,
        device: &DeviceInfo,
    ) -> Result<Entry<'a>>;

    /// The module options for an error log and for its size, if the driver writes one.
    fn log_options(&self) -> Option<[c_int; 2]> {
        None
    }

    /// Adds what is known about why the driver refused `entry`.
    fn explain_refusal(&self, error: Error, _entry: &Entry<'_>, _device: &DeviceInfo) -> Error {
        error
    }
}
