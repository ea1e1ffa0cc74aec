//! Modules and their kernels.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::sync::Arc;
use std::sync::atomic::{
    AtomicBool,
    Ordering::{Acquire, Release},
};
use std::{ptr, slice};

use offload_core::image::{Image, KernelInfo};
use offload_core::{
    Address, DeviceInfo, Error, ErrorKind, Kernel, KernelAttributes, Program, Result,
};
use offload_foreign::{Checked, Format, Parameters};
use offload_sys::{self as sys, Status};

use crate::constructors::Functions;
use crate::driver::text;
use crate::session::Session;
use crate::{Driver, call, foreign};

const LOG_BYTES: usize = 16 << 10;

pub(crate) struct GpuProgram(Arc<Module>);

struct Module {
    handle: sys::Module,
    /// HIP does not copy the code, and reads it until the module is unloaded.
    _code: Vec<u64>,
    /// The kernels of foreign code.
    foreign: Option<Kernels>,
    destructors: Option<Functions>,
    /// The device's limit.
    shared_bytes: usize,
    session: Arc<Session>,
}

struct Kernels {
    parameters: BTreeMap<String, Option<Parameters>>,
    /// Whether the format is documented. If not, the driver knows better.
    is_certain: bool,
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
            // SAFETY: the code is well formed, and in the driver's format.
            Ok(Self(Arc::new(unsafe { Module::new(session, entry.code, entry.arch, device) }?)))
        })
    }

    /// # Safety
    ///
    /// The code's instructions must be valid, and its constructors and destructors sound to run.
    pub(crate) unsafe fn load_foreign(
        session: &Arc<Session>,
        code: &[u8],
        device: &DeviceInfo,
    ) -> Result<Self> {
        foreign::load_best(session, code, device, |chosen, checked: Checked<'_>| {
            // SAFETY: the structure is checked, and the caller vouches for the rest.
            let mut module =
                unsafe { Module::new(session, checked.image, chosen.target(), device) }?;
            if let Some(constructors) = Functions::constructors(&checked) {
                // SAFETY: they are this module's.
                unsafe { constructors.run(session, module.handle) }?;
            }
            module.destructors = Functions::destructors(&checked);
            let is_certain = chosen.format() != Format::Cubin;
            module.foreign = Some(Kernels { parameters: checked.kernels, is_certain });
            Ok(Self(Arc::new(module)))
        })
    }
}

impl Module {
    /// # Safety
    ///
    /// The code must be well formed.
    unsafe fn new(
        session: &Arc<Session>,
        code: &[u8],
        target: &str,
        device: &DeviceInfo,
    ) -> Result<Self> {
        let (_code, shared_bytes) = (aligned_and_terminated(code), device.limits.shared_bytes);
        let load = |driver: &Driver| {
            // SAFETY: the caller vouches for the code, which is kept with the module.
            unsafe { load_module(driver, &_code) }
                .map_err(|error| driver.vendor.explain_refusal(error, code, target, device))
        };
        let handle = session.device_wide(|| session.enter(load))?;
        let session = session.clone();
        Ok(Self { handle, _code, foreign: None, destructors: None, shared_bytes, session })
    }
}

impl Kernels {
    /// # Safety
    ///
    /// `kernel` must be live, and be the one with that name.
    unsafe fn parameters(
        &self,
        driver: &Driver,
        name: &str,
        kernel: sys::Kernel,
    ) -> Result<Option<Parameters>> {
        let stated = self.parameters.get(name).cloned().flatten();
        if self.is_certain && stated.is_some() {
            return Ok(stated);
        }
        // SAFETY: the caller's promise.
        Ok(unsafe { driver.vendor.parameters(driver, kernel) }?.or(stated))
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
        if let Some(destructors) = &self.destructors {
            // SAFETY: they are this module's, and nothing else uses it any more.
            _ = unsafe { destructors.run(&self.session, self.handle) };
        }
        // SAFETY: every kernel has been dropped, which happens only after its launches are complete.
        _ = self
            .session
            .free(|driver| unsafe { call!(driver, driver.api.module_unload(self.handle)) });
    }
}

fn c_symbol(symbol: &str) -> Result<CString> {
    let refuse = |_| Error::new(ErrorKind::NotFound, format!("{symbol:?} is not a symbol"));
    CString::new(symbol).map_err(refuse)
}

// SAFETY: the driver finds kernels and variables by their symbols.
unsafe impl Program for GpuProgram {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        let (module, symbol) = (&self.0, c_symbol(&info.symbol)?);
        module.session.enter(|driver| {
            let (api, mut handle) = (&driver.api, sys::Kernel::default());
            // SAFETY: the module is loaded, the symbol is a C string and the pointer is valid.
            unsafe {
                call!(driver, api.module_kernel(&mut handle, module.handle, symbol.as_ptr()))
            }?;
            let get = |attribute| {
                let mut value = 0;
                // SAFETY: the kernel is live, and the pointer is valid for writes.
                unsafe { call!(driver, api.kernel_attribute(&mut value, attribute, handle)) }
                    .map(|()| value.max(0).cast_unsigned())
            };
            let mut attributes = KernelAttributes::default();
            attributes.max_block_threads = get(sys::KERNEL_MAX_BLOCK_THREADS)?;
            attributes.shared_bytes = get(sys::KERNEL_SHARED_BYTES)? as usize;
            attributes.private_bytes = Some(get(sys::KERNEL_PRIVATE_BYTES)? as usize);
            attributes.registers = Some(get(sys::KERNEL_REGISTERS)?);

            let layout = match &module.foreign {
                None => {
                    attributes.argument_bytes = Some(info.argument_bytes());
                    Layout::Ours(info.fields().map(|field| field.offset).collect())
                }
                // SAFETY: the kernel is live.
                Some(kernels) => match unsafe { kernels.parameters(driver, &info.symbol, handle) }?
                {
                    Some(params) => {
                        attributes.argument_bytes = Some(params.last().map_or(0, |last| last.end));
                        Layout::Foreign(params.iter().map(|param| param.start).collect())
                    }
                    None => Layout::Unknown,
                },
            };
            let (opted_in, module) = (AtomicBool::new(false), module.clone());
            Ok(Box::new(GpuKernel { handle, layout, attributes, opted_in, module }) as _)
        })
    }

    fn global(&self, symbol: &str) -> Result<(Address, usize)> {
        let (module, symbol) = (self.0.handle, c_symbol(symbol)?);
        let (mut address, mut bytes) = (sys::DevicePointer::default(), 0);
        // SAFETY: the module is loaded, the symbol is a C string and the pointers are valid.
        self.0.session.enter(|driver| unsafe {
            call!(
                driver,
                driver.api.module_global(&mut address, &mut bytes, module, symbol.as_ptr())
            )
        })?;
        Ok((Address(address.0), bytes))
    }
}

/// Where each of the driver's parameters starts in the argument struct.
pub(crate) enum Layout {
    /// A `PanicSink` follows them.
    Ours(Box<[usize]>),
    Foreign(Box<[usize]>),
    /// The driver is given the whole struct.
    Unknown,
}

pub(crate) struct GpuKernel {
    pub(crate) handle: sys::Kernel,
    pub(crate) layout: Layout,
    attributes: KernelAttributes,
    opted_in: AtomicBool,
    module: Arc<Module>,
}

impl GpuKernel {
    /// # Safety
    ///
    /// The kernel must belong to a GPU.
    #[inline]
    pub(crate) unsafe fn of(kernel: &dyn Kernel) -> &Self {
        debug_assert!((kernel as &dyn Any).is::<Self>());
        // SAFETY: all of a GPU's kernels have this type.
        unsafe { &*ptr::from_ref(kernel).cast() }
    }

    /// Opts in to all the shared memory that the device has, once a launch needs more than every
    /// kernel gets. The device must be current.
    #[inline]
    pub(crate) fn allow_dynamic_shared(&self, driver: &Driver, bytes: u32) -> Result<()> {
        let fixed = self.attributes.shared_bytes;
        if fixed + bytes as usize > sys::DEFAULT_SHARED_BYTES && !self.opted_in.load(Acquire) {
            let most = self.module.shared_bytes.saturating_sub(fixed);
            // SAFETY: the kernel is live.
            unsafe { driver.vendor.allow_dynamic_shared(driver, self.handle, most) }?;
            self.opted_in.store(true, Release);
        }
        Ok(())
    }
}

// SAFETY: the limits are the driver's own, and each launch opts in to the memory that it needs.
unsafe impl Kernel for GpuKernel {
    fn attributes(&self) -> KernelAttributes {
        self.attributes
    }

    fn resident_blocks(&self, block_threads: u32, dynamic_shared_bytes: u32) -> Result<u32> {
        let (threads, bytes) = (block_threads.cast_signed(), dynamic_shared_bytes as usize);
        let mut blocks = 0;
        self.module.session.enter(|driver| {
            self.allow_dynamic_shared(driver, dynamic_shared_bytes)?;
            // SAFETY: the kernel is live, and the pointer is valid for writes.
            unsafe { call!(driver, driver.api.occupancy(&mut blocks, self.handle, threads, bytes)) }
        })?;
        Ok(blocks.max(0).cast_unsigned())
    }
}
