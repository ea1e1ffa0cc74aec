//! Modules and their kernels.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{
    AtomicBool,
    Ordering::{Acquire, Release},
};
use std::{ptr, slice};

use crossbeam_utils::atomic::AtomicCell;
use offload_core::abi::PanicSink;
use offload_core::image::{Image, KernelInfo};
use offload_core::{
    Address, DeviceInfo, Error, ErrorKind, Kernel, KernelAttributes, Program, Result,
};
use offload_foreign::{CLayouts, Checked, Format, Parameters};
use offload_sys::{self as sys, Status};

use crate::constructors::Functions;
use crate::driver::text;
use crate::fill::Filler;
use crate::session::Session;
use crate::{Driver, call, foreign, stack};

const LOG_BYTES: usize = 16 << 10;

pub(crate) struct GpuProgram(Arc<Module>);

struct Module {
    handle: sys::Module,
    /// HIP does not copy the code, and reads it until the module is unloaded.
    _code: Vec<u64>,
    /// The kernels of foreign code.
    foreign: Option<Kernels>,
    /// Taken when they run.
    destructors: AtomicCell<Option<Functions>>,
    /// The largest frame of a kernel that recurses, or 0.
    recursing_frame: usize,
    /// The device's limit.
    shared_bytes: usize,
    session: Arc<Session>,
}

struct Kernels {
    parameters: BTreeMap<String, Option<Parameters>>,
    /// Whether the format is documented. If not, the driver knows better.
    is_certain: bool,
    chip: String,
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
        let entry = session.enter(|driver| driver.vendor.choose(driver, image, device))?;
        // SAFETY: the code is well formed, and in the driver's format.
        let mut module = unsafe { Module::new(session, entry.code, entry.arch, device, None) }?;
        module.recursing_frame = image.table().stack_before_recursion.unwrap_or(0);
        let this = Self(Arc::new(module));
        stack::provide(&this, image.table())?;
        Filler::provide(session)?;
        Ok(this)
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
            let constructors = Functions::constructors(&checked);
            let destructors = Functions::destructors(&checked);
            let (is_certain, chip) = (chosen.format() != Format::Cubin, device.arch.clone());
            let kernels = Some(Kernels { parameters: checked.kernels, is_certain, chip });
            // SAFETY: the structure is checked, and the caller vouches for the rest.
            let mut module =
                unsafe { Module::new(session, checked.image, chosen.target(), device, kernels) }?;
            if let Some(constructors) = constructors {
                // SAFETY: they are this module's.
                unsafe { constructors.run(session, module.handle) }?;
            }
            module.destructors = destructors.into();
            Ok(Self(Arc::new(module)))
        })
    }

    pub(crate) fn session(&self) -> &Arc<Session> {
        &self.0.session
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
        foreign: Option<Kernels>,
    ) -> Result<Self> {
        let (driver, mut _code) = (session.driver(), aligned_and_terminated(code));
        driver.vendor.adapt(driver, bytes_of(&mut _code), foreign.is_some())?;
        let load = |driver: &Driver| {
            // SAFETY: the caller vouches for the code, which is kept with the module.
            unsafe { load_module(driver, &_code) }
                .map_err(|error| driver.vendor.explain_refusal(error, code, target, device))
        };
        let handle = session.device_wide(|| session.enter(load))?;
        let (session, shared_bytes) = (session.clone(), device.limits.shared_bytes);
        let (destructors, recursing_frame) = (None.into(), 0);
        Ok(Self { handle, _code, foreign, destructors, recursing_frame, shared_bytes, session })
    }

    /// # Safety
    ///
    /// No work may use the module, now or later.
    unsafe fn run_destructors(&self) -> Result<()> {
        // SAFETY: they are this module's.
        self.destructors.take().map_or(Ok(()), |it| unsafe { it.run(&self.session, self.handle) })
    }
}

impl Kernels {
    /// Also gives the least size of the argument struct, if that is known.
    ///
    /// # Safety
    ///
    /// `kernel` must be live, and be the one with that name.
    unsafe fn layout(
        &self,
        driver: &Driver,
        name: &str,
        kernel: sys::Kernel,
    ) -> Result<(Layout, Option<usize>)> {
        let stated = self.parameters.get(name).cloned().flatten();
        if let Some(params) = stated.as_ref().filter(|_| self.is_certain) {
            let offsets = params.iter().map(|param| param.start).collect();
            return Ok((Layout::Foreign(offsets), Some(params.last().map_or(0, |last| last.end))));
        }
        // SAFETY: the caller's promise.
        let Some(params) = unsafe { driver.vendor.parameters(driver, kernel) }?.or(stated) else {
            return Ok((Layout::Unknown, None));
        };
        let layouts = CLayouts::new(&params, &self.chip);
        let (_, bytes) = layouts.shortest();
        Ok((Layout::Cubin(layouts), Some(bytes)))
    }
}

/// A copy that is aligned as ELF headers must be, and ends in a NUL as PTX must.
pub(crate) fn aligned_and_terminated(code: &[u8]) -> Vec<u64> {
    let mut words = vec![0u64; code.len() / 8 + 1];
    bytes_of(&mut words)[..code.len()].copy_from_slice(code);
    words
}

fn bytes_of(words: &mut [u64]) -> &mut [u8] {
    // SAFETY: any bytes make a word.
    unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast(), size_of_val(words)) }
}

/// # Safety
///
/// `code` must be a module for the current device, and outlive the result.
pub(crate) unsafe fn load_module(driver: &Driver, code: &[u64]) -> Result<sys::Module> {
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
        // SAFETY: nothing else uses it any more.
        _ = unsafe { self.run_destructors() };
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
            let frame = get(sys::KERNEL_PRIVATE_BYTES)? as usize;
            stack::check_frame(driver, module.recursing_frame, frame)?;
            attributes.private_bytes = Some(frame);
            attributes.registers = Some(get(sys::KERNEL_REGISTERS)?);

            let (layout, argument_bytes) = match &module.foreign {
                None => {
                    let offsets = info.fields().map(|field| field.offset).collect();
                    (Layout::Ours(offsets), Some(info.argument_bytes()))
                }
                // SAFETY: the kernel is live.
                Some(kernels) => unsafe { kernels.layout(driver, &info.symbol, handle) }?,
            };
            attributes.argument_bytes = argument_bytes;
            let (opted_in, module) = (AtomicBool::new(false), module.clone());
            let is_told = module.foreign.is_none() && driver.vendor.has_local_atomics();
            let updated_buffers = if is_told { info.updated_buffers.clone() } else { Vec::new() };
            Ok(
                Box::new(GpuKernel {
                    handle,
                    layout,
                    updated_buffers,
                    attributes,
                    opted_in,
                    module,
                }) as _,
            )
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

    unsafe fn run_destructors(&self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.run_destructors() }
    }
}

/// Where each of the driver's parameters starts in the argument struct.
pub(crate) enum Layout {
    /// A `PanicSink` follows them.
    Ours(Box<[usize]>),
    Foreign(Box<[usize]>),
    /// It depends on the struct's size.
    Cubin(CLayouts),
    /// The driver is given the whole struct.
    Unknown,
}

/// The offsets in a struct of exactly `bytes`, if there is one.
#[inline]
pub(crate) fn offsets_in(layouts: &CLayouts, bytes: usize) -> Result<Option<&[usize]>> {
    layouts.offsets(bytes).map_err(|_| {
        let message = format!(
            "a cubin does not say which parameters are aligned to 32 or more, and {bytes} bytes of \
             arguments could be laid out in several ways: load the kernel's PTX"
        );
        Error::new(ErrorKind::SignatureMismatch, message)
    })
}

pub(crate) struct GpuKernel {
    pub(crate) handle: sys::Kernel,
    pub(crate) layout: Layout,
    /// Those that its code would like to be told about.
    updated_buffers: Vec<usize>,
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

    /// [`PanicSink::OWN_MEMORY`], if that is true of these arguments and of use. Otherwise it is 0.
    #[inline]
    pub(crate) fn memory_flag(&self, arguments: &[MaybeUninit<u8>]) -> u64 {
        let is_own = |&offset: &usize| {
            let address = arguments.get(offset..).and_then(<[_]>::first_chunk::<8>);
            // SAFETY: the table says that a pointer lies there, and a pointer has no padding.
            let address = address
                .map(|bytes| u64::from_ne_bytes(bytes.map(|byte| unsafe { byte.assume_init() })));
            address.is_some_and(|address| self.module.session.own_memory.holds(Address(address)))
        };
        let is_set = !self.updated_buffers.is_empty() && self.updated_buffers.iter().all(is_own);
        if is_set { PanicSink::OWN_MEMORY } else { 0 }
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

    fn takes_argument_bytes(&self, bytes: usize) -> Result<bool> {
        let Layout::Cubin(layouts) = &self.layout else { return Ok(false) };
        Ok(offsets_in(layouts, bytes)?.is_some())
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
