//! Has the driver build a module.

use std::ffi::CStr;
use std::ptr;
use std::sync::Arc;

use offload_core::sync::may_block;
use offload_core::{Error, ErrorKind, Result};
use offload_sys::opencl as cl;

use crate::context::Context;
use crate::driver::{call, create, properties_on};
use crate::hardware::Family;

const OPTIONS: &CStr = c"-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt";
/// Without the last, offsets in a buffer have 32 bits.
const INTEL_GPU_OPTIONS: &CStr =
    c"-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt -cl-intel-greater-than-4GB-buffer-required";

/// A module that has been built.
pub(crate) struct Binary {
    pub(crate) handle: cl::Program,
    pub(crate) context: Arc<Context>,
}

impl Binary {
    /// It holds no lock, so any number of builds run at once.
    ///
    /// # Safety
    ///
    /// The code must be a well-formed module.
    pub(crate) unsafe fn build(context: &Arc<Context>, code: &[u8]) -> Result<Self> {
        context.check()?;
        may_block();
        // Drivers read it as words.
        let words = Vec::from_iter(code.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)));
        let (api, start, bytes) = (context.api(), words.as_ptr().cast(), size_of_val(&*words));
        // SAFETY: the caller vouches for the code, which the driver copies.
        let handle = unsafe { create!(api.program_from_spirv(context.handle, start, bytes)) }?;
        Self { handle, context: context.clone() }.finish()
    }

    fn options(context: &Context) -> &'static CStr {
        if context.hardware.family == Family::IntelGpu { INTEL_GPU_OPTIONS } else { OPTIONS }
    }

    fn finish(self) -> Result<Self> {
        let (api, device) = (self.context.api(), self.context.hardware.device);
        let options = Self::options(&self.context).as_ptr();
        // SAFETY: the handles are live, and the options are a C string.
        let built = unsafe {
            call!(api.program_build(self.handle, 1, &device, options, None, ptr::null_mut()))
        };
        built.map_err(|error| self.with_log(error))?;
        Ok(self)
    }

    /// Adds what the driver's compiler wrote to a failure of this module.
    #[cold]
    pub(crate) fn with_log(&self, error: Error) -> Error {
        let Some(mut details) = error.driver().cloned() else { return error };
        let (api, device) = (self.context.api(), self.context.hardware.device);
        // SAFETY: the program is live.
        let facts = unsafe { properties_on(api.build_info, self.handle, device) };
        details.log = facts.text(cl::PROGRAM_BUILD_LOG).unwrap_or_default();
        let is_full = error.kind() == ErrorKind::OutOfMemory;
        Error::from_driver(if is_full { error.kind() } else { ErrorKind::InvalidImage }, details)
    }
}

impl Drop for Binary {
    fn drop(&mut self) {
        let api = self.context.api();
        // SAFETY: this holds one reference.
        _ = unsafe { call!(api.program_release(self.handle)) };
    }
}
