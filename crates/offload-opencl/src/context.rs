//! A started device.

use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use offload_core::{Error, ErrorKind, Result};
use offload_sys::opencl as cl;

use crate::driver::{self, call, create, properties};
use crate::hardware::{Family, Hardware};
use crate::memory::Ledger;

/// Every handle of a device holds this, so it is released after the last of them.
pub(crate) struct Context {
    pub(crate) handle: cl::Context,
    pub(crate) hardware: Arc<Hardware>,
    pub(crate) ledger: Ledger,
    /// How many host functions have been submitted and have not returned.
    pub(crate) closed_gates: AtomicUsize,
    /// Why the device is lost.
    fault: OnceLock<Error>,
}

impl Context {
    pub(crate) fn new(hardware: Arc<Hardware>) -> Result<Arc<Self>> {
        let (api, device) = (&hardware.driver.api, &hardware.device);
        let platform = hardware.platform.0.expose_provenance().cast_signed();
        let properties = [cl::CONTEXT_PLATFORM as isize, platform, 0];
        // SAFETY: the list ends in 0, and the device is the platform's.
        let handle = unsafe {
            create!(api.context_create(properties.as_ptr(), 1, device, None, ptr::null_mut()))
        }?;
        Ok(Self::holding(hardware, handle))
    }

    /// # Safety
    ///
    /// `handle` must be a live context.
    pub(crate) unsafe fn borrow(hardware: Arc<Hardware>, handle: cl::Context) -> Result<Arc<Self>> {
        let api = &hardware.driver.api;
        // SAFETY: the caller's promise.
        let devices = unsafe { properties(api.context_info, handle) }.list(cl::CONTEXT_DEVICES)?;
        if !devices.contains(&hardware.device.0.addr()) {
            let message = format!("the context does not have {}", hardware.info.id());
            return Err(Error::new(ErrorKind::WrongDevice, message));
        }
        // SAFETY: the caller's promise.
        unsafe { call!(api.context_retain(handle)) }?;
        Ok(Self::holding(hardware, handle))
    }

    fn holding(hardware: Arc<Hardware>, handle: cl::Context) -> Arc<Self> {
        let (ledger, closed_gates, fault) = Default::default();
        Arc::new(Self { handle, hardware, ledger, closed_gates, fault })
    }

    #[inline]
    pub(crate) fn api(&self) -> &cl::Functions {
        &self.hardware.driver.api
    }

    /// Whether a launch may now reach only the allocations that it names, though its kernel asks for all. That is so on
    /// Intel's GPUs if it has to wait for a gate.
    #[inline]
    pub(crate) fn ignores_indirect_access(&self) -> bool {
        self.hardware.family == Family::IntelGpu && self.closed_gates.load(SeqCst) > 0
    }

    /// Fails if the device is known to be lost.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }

    /// Once a command has failed, OpenCL promises nothing of its context.
    #[cold]
    pub(crate) fn lose(&self, cause: Error) -> Error {
        let lost =
            || driver::reclassify(cause, ErrorKind::DeviceLost).context("the device is lost");
        self.fault.get_or_init(lost).clone()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let api = self.api();
        // SAFETY: this holds one reference.
        _ = unsafe { call!(api.context_release(self.handle)) };
    }
}
