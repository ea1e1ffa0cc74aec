//! A started device, and the rule that it is current during each call that is meant for it.
#![allow(unsafe_code)]

use std::sync::Arc;

use offload_core::Result;
use offload_sys as sys;

use crate::{Current, Driver};

/// Every handle of a device holds this, so the device stops only after the last is destroyed.
pub(crate) struct Session {
    driver: Arc<Driver>,
    device: sys::Device,
    current: Current,
    /// Whether `current` is the device's own, and not one that another library keeps.
    is_retained: bool,
}

impl Session {
    pub(crate) fn start(driver: Arc<Driver>, device: sys::Device) -> Result<Arc<Self>> {
        let current = driver.vendor.retain(&driver, device)?;
        Ok(Arc::new(Self { driver, device, current, is_retained: true }))
    }

    /// # Safety
    ///
    /// `current` must be a context of `device`, and outlive the session.
    pub(crate) unsafe fn within(
        driver: Arc<Driver>,
        device: sys::Device,
        current: Current,
    ) -> Arc<Self> {
        Arc::new(Self { driver, device, current, is_retained: false })
    }

    pub(crate) fn driver(&self) -> &Driver {
        &self.driver
    }

    pub(crate) fn current(&self) -> Current {
        self.current
    }

    pub(crate) fn device(&self) -> sys::Device {
        self.device
    }

    /// Runs `calls` with this device current, and then puts back what was current before.
    #[inline]
    pub(crate) fn enter<T>(&self, calls: impl FnOnce(&Driver) -> Result<T>) -> Result<T> {
        let (driver, vendor) = (&*self.driver, &*self.driver.vendor);
        let previous = vendor.current(driver)?;
        if previous == self.current {
            return calls(driver);
        }
        // SAFETY: the session holds it retained, or its owner does.
        unsafe { vendor.set_current(driver, self.current) }?;
        let result = calls(driver);
        if !(self.is_retained && vendor.may_stay_current(self.device, previous)) {
            // SAFETY: it was current before. An error must not hide work that has been submitted.
            let _ = unsafe { vendor.set_current(driver, previous) };
        }
        result
    }

    /// Destroys a handle. That fails only if the device has failed or the process is exiting.
    pub(crate) fn destroy(&self, call: impl FnOnce(&Driver) -> Result<()>) {
        let _ = self.enter(call);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.is_retained {
            return;
        }
        // SAFETY: `start` retained the device, and none of its handles is left.
        unsafe { self.driver.vendor.release(self.device) };
    }
}
