//! Modules and their kernels.
#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::sync::Arc;
use std::{ptr, slice};

use offload_core::image::{Image, KernelInfo};
use offload_core::{DeviceInfo, Error, ErrorKind, Kernel, Program, Result};
use offload_sys::{self as sys, Status};

use crate::driver::text;
use crate::session::Session;
use crate::{Driver, call};

const LOG_BYTES: usize = 16 << 10;

pub(crate) struct GpuProgram(Arc<Module>);

struct Module {
    handle: sys::Module,
    /// HIP does not copy the code, and reads it until the module is unloaded.
    _code: Vec<u64>,
    session: Arc<Session>,
}

impl GpuProgram {
    /// # Safety
    ///
    /// The image's entries must be well-formed code.
    pub(crate) unsafe fn load(
        session: &Arc<Session>,
        image: &Image<'_>,
        device: &DeviceInfo,
    ) -> Result<Self> {
        session.enter(|driver| {
            let entry = driver.vendor.choose(driver, image, device)?;
            let code = aligned_and_terminated(entry.code);
            // SAFETY: the code is well formed, in the driver's format, and kept with the module.
            let handle = unsafe { load_module(driver, &code) }
                .map_err(|error| driver.vendor.explain_refusal(error, &entry, device))?;
            Ok(Self(Arc::new(Module { handle, _code: code, session: session.clone() })))
        })
    }
}

/// A copy that is aligned as ELF headers must be, and ends in a NUL as PTX must.
fn aligned_and_terminated(code: &[u8]) -> Vec<u64> {
    let mut words = vec![0u64; code.len() / 8 + 1];
    // SAFETY: the words have more bytes than `code`, and any bytes make a word.
    unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast(), code.len()) }
        .copy_from_slice(code);
    words
}

/// # Safety
///
/// `code` must be a module for the current device, and outlive the result.
unsafe fn load_module(driver: &Driver, code: &[u64]) -> Result<sys::Module> {
    let (load, mut module) = (driver.api.module_load, sys::Module::default());
    let mut log = vec![0u8; LOG_BYTES];
    let mut options = driver.vendor.log_options();
    let mut values = [log.as_mut_ptr().cast::<c_void>(), ptr::without_provenance_mut(LOG_BYTES)];
    let (count, options, values) = match &mut options {
        Some(options) => (2, options.as_mut_ptr(), values.as_mut_ptr()),
        None => (0, ptr::null_mut(), ptr::null_mut()),
    };
    // SAFETY: the caller vouches for the code, and the options give the log's true size.
    match unsafe { (load.call)(&mut module, code.as_ptr().cast(), count, options, values) } {
        Status::SUCCESS => Ok(module),
        status => Err(driver.error(driver.kind(status), load.name, status, text(&log))),
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: every kernel has been dropped, which happens only after its launches are complete.
        self.session
            .destroy(|driver| unsafe { call!(driver, driver.api.module_unload(self.handle)) });
    }
}

// SAFETY: the driver finds the kernel by its symbol.
unsafe impl Program for GpuProgram {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        let symbol = CString::new(info.symbol.as_str()).map_err(|_| {
            Error::new(ErrorKind::InvalidImage, format!("{:?} is not a symbol", info.symbol))
        })?;
        let (mut handle, mut threads) = (sys::Kernel::default(), 0);
        // SAFETY: the module is loaded, the symbol is a C string and the pointers are valid.
        self.0.session.enter(|driver| unsafe {
            let (api, attribute) = (&driver.api, sys::KERNEL_MAX_BLOCK_THREADS);
            call!(driver, api.module_kernel(&mut handle, self.0.handle, symbol.as_ptr()))?;
            call!(driver, api.kernel_attribute(&mut threads, attribute, handle))
        })?;
        Ok(Box::new(GpuKernel {
            handle,
            offsets: info.fields().map(|field| field.offset).collect(),
            max_block_threads: threads.max(0).cast_unsigned(),
            _module: self.0.clone(),
        }))
    }
}

pub(crate) struct GpuKernel {
    pub(crate) handle: sys::Kernel,
    /// Where each of the driver's parameters starts in the argument struct.
    pub(crate) offsets: Box<[usize]>,
    max_block_threads: u32,
    _module: Arc<Module>,
}

// SAFETY: the limit is the driver's own.
unsafe impl Kernel for GpuKernel {
    fn max_block_threads(&self) -> u32 {
        self.max_block_threads
    }
}
