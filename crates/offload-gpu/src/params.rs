//! Turns an argument struct into what the drivers' launch calls take.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use offload_core::abi::PanicSink;
use offload_core::{Launch, Result, Submission};
use offload_sys as sys;

use crate::program::{GpuKernel, Layout, offsets_in};
use crate::{Driver, KernelCall};

/// A launch that is made later.
pub(crate) struct OwnedLaunch {
    kernel: *const GpuKernel,
    /// It has no arguments.
    shape: Launch<'static>,
    arguments: Box<[MaybeUninit<u8>]>,
}

// SAFETY: a kernel is `Sync`.
unsafe impl Send for OwnedLaunch {}
// SAFETY: as above.
unsafe impl Sync for OwnedLaunch {}

impl OwnedLaunch {
    pub(crate) fn new(kernel: &GpuKernel, launch: &Launch<'_>) -> Self {
        let mut shape = Launch::new(launch.grid, launch.block, &[]);
        (shape.dynamic_shared_bytes, shape.tag) = (launch.dynamic_shared_bytes, launch.tag);
        Self { kernel, shape, arguments: launch.arguments.into() }
    }

    /// # Safety
    ///
    /// The kernel must still be live.
    pub(crate) unsafe fn with<T>(&self, call: impl FnOnce((&GpuKernel, &Launch<'_>)) -> T) -> T {
        let mut launch = self.shape;
        launch.arguments = &self.arguments;
        // SAFETY: the caller's promise.
        call((unsafe { &*self.kernel }, &launch))
    }
}

/// Room for the pointers to a launch's parameters, which is reused.
#[derive(Default)]
pub(crate) struct Params(Vec<*const c_void>);

// SAFETY: the pointers are used only by the call that stores them.
unsafe impl Send for Params {}

impl Params {
    /// Gives `call` the launch in the driver's terms. A panic goes to the record at `record`.
    #[inline]
    pub(crate) fn with<T>(
        &mut self,
        driver: &Driver,
        (kernel, launch): (&GpuKernel, &Launch<'_>),
        (record, submission): (u64, Submission),
        call: impl FnOnce(&KernelCall) -> Result<T>,
    ) -> Result<T> {
        let Launch { grid, block, dynamic_shared_bytes, arguments, tag, .. } = *launch;
        kernel.allow_dynamic_shared(driver, dynamic_shared_bytes)?;
        let sink = PanicSink {
            record,
            submission: submission.0,
            kernel: tag,
            dynamic_shared_bytes: u64::from(dynamic_shared_bytes) | kernel.memory_flag(arguments),
        };
        let (start, size) = (arguments.as_ptr(), arguments.len());
        let argument = |&offset: &usize| start.wrapping_add(offset).cast::<c_void>();
        let pointers = &mut self.0;
        pointers.clear();
        match &kernel.layout {
            Layout::Ours(offsets) => {
                let last =
                    [&sink.record, &sink.submission, &sink.kernel, &sink.dynamic_shared_bytes];
                pointers.extend(offsets.iter().map(argument));
                pointers.extend(last.map(|field| ptr::from_ref(field).cast()));
            }
            Layout::Foreign(offsets) => pointers.extend(offsets.iter().map(argument)),
            Layout::Cubin(layouts) => {
                let offsets = offsets_in(layouts, size)?.unwrap_or(layouts.shortest().0);
                pointers.extend(offsets.iter().map(argument));
            }
            Layout::Unknown if size == 0 => {}
            Layout::Unknown => pointers.extend([
                ptr::without_provenance(sys::LAUNCH_BUFFER_POINTER),
                start.cast(),
                ptr::without_provenance(sys::LAUNCH_BUFFER_SIZE),
                ptr::from_ref(&size).cast(),
                ptr::without_provenance(driver.vendor.launch_buffer_end()),
            ]),
        }
        let none = ptr::null_mut();
        let list = if pointers.is_empty() { none } else { pointers.as_mut_ptr().cast() };
        let (params, extra) =
            if matches!(kernel.layout, Layout::Unknown) { (none, list) } else { (list, none) };
        call(&KernelCall {
            kernel: kernel.handle,
            grid,
            block,
            dynamic_shared_bytes,
            params,
            extra,
        })
    }
}
