//! Calls a driver, and turns its statuses into errors.
#![allow(unsafe_code)]

use std::ffi::c_int;

use offload_core::{DriverError, Error, ErrorKind, Result};
use offload_sys::{self as sys, Attribute, Common, Status};

use crate::Vendor;
use crate::ranges::Ranges;

/// Calls a function of a table, and checks its status. It must stand in an `unsafe` block.
///
/// `call!(driver, table.function(arguments))`
#[macro_export]
macro_rules! call {
    ($driver:expr, $table:ident$(.$field:ident)+($($argument:expr),* $(,)?)) => {{
        let function = &$table$(.$field)+;
        $driver.check(function.name, (function.call)($($argument),*))
    }};
}

/// One vendor's driver.
pub struct Driver {
    pub(crate) api: Common,
    pub(crate) vendor: Box<dyn Vendor>,
    pub(crate) host_memory: Ranges,
}

impl Driver {
    /// Makes an error of any status but success.
    #[inline]
    pub fn check(&self, call: &'static str, status: Status) -> Result<()> {
        if status == Status::SUCCESS {
            Ok(())
        } else {
            Err(self.error(self.kind(status), call, status, String::new()))
        }
    }

    /// The driver's version, in the vendor's encoding.
    pub fn version(&self) -> Result<c_int> {
        let mut version = 0;
        // SAFETY: the pointer is valid for writes.
        unsafe { call!(self, self.api.version(&mut version)) }?;
        Ok(version)
    }

    /// An attribute of a device.
    pub fn attribute(&self, device: sys::Device, attribute: Attribute) -> Result<u32> {
        let mut value = 0;
        // SAFETY: the pointer is valid for writes, and the driver checks the two numbers.
        unsafe { call!(self, self.api.device_attribute(&mut value, attribute, device)) }?;
        Ok(value.cast_unsigned())
    }

    /// Reads the status of a query: whether the stream or event has finished.
    pub(crate) fn is_ready(&self, call: &'static str, status: Status) -> Result<bool> {
        if status == Status::NOT_READY {
            Ok(false)
        } else {
            self.check(call, status).map(|()| true)
        }
    }

    #[cold]
    pub(crate) fn kind(&self, status: Status) -> ErrorKind {
        match status {
            Status::OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            Status::NO_DEVICE | Status::INVALID_DEVICE => ErrorKind::Unavailable,
            Status::INVALID_IMAGE | Status::INVALID_CODE => ErrorKind::InvalidImage,
            Status::NO_BINARY_FOR_GPU => ErrorKind::IncompatibleImage,
            Status::NOT_FOUND => ErrorKind::NotFound,
            Status::LAUNCH_OUT_OF_RESOURCES => ErrorKind::InvalidLaunch,
            Status::NOT_SUPPORTED => ErrorKind::Unsupported,
            _ if Status::FAULTS.contains(&status) => ErrorKind::DeviceLost,
            _ => self.vendor.status_kind(status),
        }
    }

    #[cold]
    pub(crate) fn error(
        &self,
        kind: ErrorKind,
        call: &'static str,
        status: Status,
        log: String,
    ) -> Error {
        let mut details = DriverError::new(call, status.0, self.vendor.status_name(status));
        details.log = log;
        let error = Error::from_driver(kind, details);
        match self.vendor.advice(status) {
            Some(advice) => error.context(advice),
            None => error,
        }
    }
}

/// The text that a driver wrote to a buffer.
pub(crate) fn text(buffer: &[u8]) -> String {
    let text = buffer.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).trim().into()
}
