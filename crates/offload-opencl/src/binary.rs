//! Has the driver build a module.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr};
use std::sync::Arc;
use std::{env, ptr};

use offload_core::abi::spirv::Need;
use offload_core::sync::may_block;
use offload_core::{Error, ErrorKind, Result};
use offload_foreign::Cache;
use offload_sys::opencl as cl;

use crate::context::Context;
use crate::driver::{call, create, properties, properties_on};
use crate::hardware::Family;

/// For a device that has no exact division, whose driver would refuse to be asked for it.
const INEXACT_OPTIONS: &CStr = c"-cl-std=CL3.0";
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
        // PoCL and Intel's GPU driver have caches of their own.
        let cache = (context.hardware.family == Family::IntelCpu)
            .then(|| Cache::from_env("OFFLOAD_OPENCL_CACHE", "opencl"))
            .flatten();
        // SAFETY: the caller's promise.
        let compile = || unsafe { Self::compile(context, code) };
        let Some(cache) = cache else { return compile() };

        let key = Self::key(context, code);
        // SAFETY: this driver gave that binary, for this device and this code.
        let restored = cache.get(&key).map(|saved| unsafe { Self::restore(context, &saved) });
        if let Some(Ok(this)) = restored {
            return Ok(this);
        }
        compile().inspect(|this| _ = this.save().map(|saved| cache.put(&key, &saved)))
    }

    /// All that a build depends on. The UUID of a CPU has its model and features, and `CL_CONFIG_*` are the
    /// settings of Intel's runtime.
    fn key(context: &Context, code: &[u8]) -> Vec<u8> {
        let (hardware, info) = (&context.hardware, &context.hardware.info);
        let is_setting = |name: &OsStr| name.as_encoded_bytes().starts_with(b"CL_CONFIG_");
        let settings = BTreeMap::from_iter(env::vars_os().filter(|(name, _)| is_setting(name)));
        let device = (&info.driver_version, &info.name, hardware.uuid, info.vector_bytes);
        [format!("{:?}\0", (device, Self::options(context), settings)).as_bytes(), code].concat()
    }

    /// # Safety
    ///
    /// `saved` must be from [`save`](Self::save), with the same driver and device.
    unsafe fn restore(context: &Arc<Context>, saved: &[u8]) -> Result<Self> {
        let (api, device, mut start) = (context.api(), &context.hardware.device, saved.as_ptr());
        // SAFETY: the caller vouches for the binary, which the driver copies.
        let handle = unsafe {
            create!(api.program_from_binary(
                context.handle,
                1,
                device,
                &saved.len(),
                &mut start,
                ptr::null_mut()
            ))
        }?;
        Self { handle, context: context.clone() }.finish()
    }

    /// The driver's own form of it, unless the context has several devices.
    fn save(&self) -> Option<Vec<u8>> {
        let api = self.context.api();
        // SAFETY: the program is live.
        let sizes =
            unsafe { properties(api.program_info, self.handle) }.list(cl::PROGRAM_BINARY_SIZES);
        let &[bytes @ (1..)] = &*sizes.ok()? else { return None };
        let mut saved = vec![0u8; bytes];
        let mut places = [saved.as_mut_ptr()];
        let (room, to) = (size_of_val(&places), places.as_mut_ptr().cast());
        // SAFETY: there is a place for each device, with the room that the driver has asked for.
        unsafe {
            call!(api.program_info(self.handle, cl::PROGRAM_BINARIES, room, to, ptr::null_mut()))
        }
        .ok()?;
        Some(saved)
    }

    /// # Safety
    ///
    /// The code must be a well-formed module.
    unsafe fn compile(context: &Arc<Context>, code: &[u8]) -> Result<Self> {
        // Drivers read it as words.
        let words = Vec::from_iter(code.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)));
        let (api, start, bytes) = (context.api(), words.as_ptr().cast(), size_of_val(&*words));
        // SAFETY: the caller vouches for the code, which the driver copies.
        let handle = unsafe { create!(api.program_from_spirv(context.handle, start, bytes)) }?;
        Self { handle, context: context.clone() }.finish()
    }

    fn options(context: &Context) -> &'static CStr {
        match context.hardware.family {
            Family::IntelGpu => INTEL_GPU_OPTIONS,
            _ if context.hardware.meets(Need::Singles) => OPTIONS,
            _ => INEXACT_OPTIONS,
        }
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
