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
}

impl Session {
    pub(crate) fn start(driver: Arc<Driver>, device: sys::Device) -> Result<Arc<Self>> {
        let current = driver.vendor.retain(&driver, device)?;
        Ok(Arc::new(Self { driver, device, current }))
    }

    /// Runs `calls` with this device current, and then puts back what was current before.
    #[inline]
    pub(crate) fn enter<T>(&self, calls: impl FnOnce(&Driver) -> Result<T>) -> Result<T> {
        let (driver, vendor) = (&*self.driver, &*self.driver.vendor);
        let previous = vendor.current(driver)?;
        if previous == self.current {
            return calls(driver);
        }
        // SAFETY: the session holds it retained.
        unsafe { vendor.set_current(driver, self.current) }?;
        let result = calls(driver);
        if !vendor.may_stay_current(self.device, previous) {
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
        // SAFETY: `start` retained the device, and none of its handles is left.
        unsafe { self.driver.vendor.release(self.device) };
    }
}
