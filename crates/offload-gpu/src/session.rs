//! A started device, and the rule that it is current during each call that is meant for it.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::{Arc, OnceLock};

use offload_core::sync::{Mutex, may_block};
use offload_core::{Error, ErrorKind, Result};
use offload_sys as sys;

use crate::fill::Filler;
use crate::gates::Gates;
use crate::panic::Spares;
use crate::ranges::Ranges;
use crate::{Current, Driver, call};

/// Every handle of a device holds this, so the device stops only after the last is destroyed.
pub(crate) struct Session {
    driver: Arc<Driver>,
    device: sys::Device,
    current: Current,
    /// Whether `current` is the device's own, and not one that another library keeps.
    is_retained: bool,
    /// Why the device is lost. A driver may say that only once.
    fault: OnceLock<Error>,
    pub(crate) spare_records: Mutex<Spares>,
    pub(crate) gates: Arc<Gates>,
    /// What has been allocated in the device's own memory.
    pub(crate) own_memory: Ranges,
    /// It comes with the first program, since a load may wait for all the device's work.
    pub(crate) filler: OnceLock<Filler>,
}

impl Session {
    pub(crate) fn start(driver: Arc<Driver>, device: sys::Device) -> Result<Arc<Self>> {
        let current = driver.vendor.retain(&driver, device)?;
        Ok(Self::new(driver, device, current, true))
    }

    /// # Safety
    ///
    /// `current` must be a context of `device`, and outlive the session.
    pub(crate) unsafe fn within(
        driver: Arc<Driver>,
        device: sys::Device,
        current: Current,
    ) -> Arc<Self> {
        Self::new(driver, device, current, false)
    }

    fn new(
        driver: Arc<Driver>,
        device: sys::Device,
        current: Current,
        is_retained: bool,
    ) -> Arc<Self> {
        let (fault, spare_records, gates, own_memory, filler) = Default::default();
        Arc::new(Self {
            driver,
            device,
            current,
            is_retained,
            fault,
            spare_records,
            gates,
            own_memory,
            filler,
        })
    }

    pub(crate) fn driver(&self) -> &Driver {
        &self.driver
    }

    /// Refuses a session of another platform, whose handles may mean nothing to this driver.
    pub(crate) fn check_shares_driver(&self, other: &Self) -> Result<()> {
        if Arc::ptr_eq(&self.driver, &other.driver) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::InvalidArgument, "the two belong to different platforms"))
    }

    pub(crate) fn current(&self) -> Current {
        self.current
    }

    pub(crate) fn device(&self) -> sys::Device {
        self.device
    }

    /// Fails if the device is known to be lost.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        match self.fault.get() {
            None => Ok(()),
            Some(fault) => Err(fault.clone()),
        }
    }

    /// Runs `calls` with this device current, and then puts back what was current before.
    #[inline]
    pub(crate) fn enter<T>(&self, calls: impl FnOnce(&Driver) -> Result<T>) -> Result<T> {
        self.check()?;
        // An error in switching may be that of the device that was current.
        self.with_current(|driver| {
            calls(driver).inspect_err(|error| {
                if error.kind() == ErrorKind::DeviceLost {
                    self.lose(error);
                }
            })
        })
    }

    #[inline]
    fn with_current<T>(&self, calls: impl FnOnce(&Driver) -> Result<T>) -> Result<T> {
        let (driver, vendor) = (&*self.driver, &*self.driver.vendor);
        let previous = vendor.current(driver)?;
        if previous != self.current {
            // SAFETY: the session holds it retained, or its owner does.
            unsafe { vendor.set_current(driver, self.current) }?;
        }
        let result = calls(driver);
        if previous != self.current {
            self.leave(previous);
        }
        result
    }

    fn leave(&self, previous: Current) {
        let (driver, vendor) = (&*self.driver, &*self.driver.vendor);
        if !(self.is_retained && vendor.may_stay_current(self.device, previous)) {
            // SAFETY: it was current before. An error must not hide work that has been submitted.
            let restore = || unsafe { vendor.set_current(driver, previous) };
            _ = restore().or_else(|_| restore());
        }
    }

    /// Makes a call that waits for work. Even after an error the work is over, as its memory's
    /// owners assume: any call may report some earlier failure, so the wait is tried again, and a
    /// device that cannot be waited for is lost.
    pub(crate) fn wait(&self, call: impl Fn(&Driver) -> Result<()>) -> Result<()> {
        self.check()?;
        may_block();
        self.enter(&call).map_err(|error| match self.enter(&call) {
            Ok(()) => error,
            Err(_) => self.lose(&error).clone(),
        })
    }

    #[cold]
    fn lose(&self, cause: &Error) -> &Error {
        self.fault.get_or_init(|| {
            let error = match cause.driver() {
                Some(details) => Error::from_driver(ErrorKind::DeviceLost, details.clone()),
                None => Error::new(ErrorKind::DeviceLost, cause.to_string()),
            };
            error.context("the device is lost")
        })
    }

    /// Makes calls that may wait for all the device's streams: a load, an unload or a free.
    pub(crate) fn device_wide<T>(&self, calls: impl FnOnce() -> T) -> T {
        may_block();
        let may_lock_context = self.driver.vendor.has_contexts() && self.check().is_ok();
        if may_lock_context { self.gates.without_any(calls) } else { calls() }
    }

    /// Like [`destroy`](Self::destroy), for memory or code.
    pub(crate) fn free(&self, call: impl Fn(&Driver) -> Result<()>) -> Result<()> {
        self.device_wide(|| self.destroy(call))
    }

    /// Releases something, even if the device is lost. `call` is made at most once.
    pub(crate) fn destroy(&self, call: impl Fn(&Driver) -> Result<()>) -> Result<()> {
        let attempt = || self.with_current(|driver| Ok(call(driver)));
        attempt().or_else(|_| attempt())?
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(filler) = self.filler.take() {
            // SAFETY: no queue is left to use it.
            _ = self
                .free(|driver| unsafe { call!(driver, driver.api.module_unload(filler.module)) });
        }
        let Spares { on_host, on_device } = std::mem::take(self.spare_records.get_mut());
        for record in on_device {
            // SAFETY: the launches that knew the address are over.
            _ = self.destroy(|driver| unsafe { call!(driver, driver.api.free(record)) });
        }
        for record in on_host {
            let memory = ptr::with_exposed_provenance_mut(record);
            // SAFETY: the launches that knew the address are over.
            _ = self.destroy(|driver| unsafe { call!(driver, driver.api.host_free(memory)) });
        }
        if !self.is_retained {
            return;
        }
        // SAFETY: `start` retained the device, and none of its handles is left.
        unsafe { self.driver.vendor.release(self.device) };
    }
}
