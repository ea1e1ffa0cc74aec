//! Runs a module's global constructors or destructors, which no driver does.
//!
//! LLVM gives such a module a kernel that calls each function in an array. On AMD the linker makes
//! the array. PTX has no sections, so there each entry is a variable, and the runtime gathers them.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::ptr::null_mut;
use std::sync::Arc;

use offload_core::{Error, ErrorKind, Result};
use offload_foreign::Checked;
use offload_sys::{self as sys, DevicePointer};

use crate::session::Session;
use crate::stream::Stream;
use crate::{Driver, call};

/// The functions that one kernel calls.
pub(crate) struct Functions {
    kernel: &'static CStr,
    /// The variables that point to the array's start and end.
    bounds: [&'static CStr; 2],
    /// The variables that hold the array's entries, if it has to be made.
    entries: Vec<CString>,
}

impl Functions {
    pub(crate) fn constructors(code: &Checked<'_>) -> Option<Self> {
        let kernels = [c"nvptx$device$init", c"amdgcn.device.init"];
        Self::find(code, kernels, [c"__init_array_start", c"__init_array_end"], &code.constructors)
    }

    pub(crate) fn destructors(code: &Checked<'_>) -> Option<Self> {
        let kernels = [c"nvptx$device$fini", c"amdgcn.device.fini"];
        Self::find(code, kernels, [c"__fini_array_start", c"__fini_array_end"], &code.destructors)
    }

    fn find(
        code: &Checked<'_>,
        kernels: [&'static CStr; 2],
        bounds: [&'static CStr; 2],
        entries: &[String],
    ) -> Option<Self> {
        let takes_nothing = |name: &&CStr| {
            code.kernels.get(&*name.to_string_lossy()).is_some_and(|found| *found == Some(vec![]))
        };
        let entries = entries.iter().filter_map(|name| CString::new(&**name).ok()).collect();
        Some(Self { kernel: kernels.into_iter().find(takes_nothing)?, bounds, entries })
    }

    /// Runs them on one thread, and waits.
    ///
    /// # Safety
    ///
    /// `module` must be loaded on the session's device, and be the one that has these functions.
    pub(crate) unsafe fn run(&self, session: &Arc<Session>, module: sys::Module) -> Result<()> {
        let (stream, bytes) = (Stream::new(session)?, 8 * self.entries.len());
        let mut array = DevicePointer::default();
        if bytes > 0 {
            session.enter(|driver| {
                // SAFETY: the pointer is valid for writes.
                unsafe { call!(driver, driver.api.allocate(&mut array, bytes)) }
            })?;
        }
        let bounds = [array.0, array.0 + bytes as u64];
        // SAFETY: the caller's promise. The array and its bounds outlast the wait.
        let enqueued =
            session.enter(|driver| unsafe { self.enqueue(driver, module, stream.handle, &bounds) });
        let outcome = enqueued.and(stream.synchronize());
        if bytes > 0 {
            // SAFETY: the work that used it is over.
            _ = session.free(|driver| unsafe { call!(driver, driver.api.free(array)) });
        }
        outcome.map_err(|error| error.context(format_args!("running {:?}", self.kernel)))
    }

    /// # Safety
    ///
    /// The handles must be live, and `bounds` must be those of device memory for all the entries.
    unsafe fn enqueue(
        &self,
        driver: &Driver,
        module: sys::Module,
        stream: sys::Stream,
        bounds: &[u64; 2],
    ) -> Result<()> {
        let api = &driver.api;
        let pointer = |name: &CStr| {
            let (mut address, mut bytes) = (DevicePointer::default(), 0);
            // SAFETY: the module is loaded, and the pointers are valid.
            unsafe {
                call!(driver, api.module_global(&mut address, &mut bytes, module, name.as_ptr()))
            }?;
            let refuse = || Error::new(ErrorKind::InvalidImage, format!("{name:?} is no pointer"));
            (bytes == 8).then_some(address).ok_or_else(refuse)
        };
        // SAFETY: every copy is of one pointer, and the kernel has no parameters.
        unsafe {
            for (entry, at) in self.entries.iter().zip((bounds[0]..).step_by(8)) {
                driver.vendor.copy(driver, DevicePointer(at), pointer(entry)?, 8, stream)?;
            }
            for (name, bound) in self.bounds.iter().zip(bounds).filter(|_| !self.entries.is_empty())
            {
                call!(driver, api.upload(pointer(name)?, (&raw const *bound).cast(), 8, stream))?;
            }
            let mut kernel = sys::Kernel::default();
            call!(driver, api.module_kernel(&mut kernel, module, self.kernel.as_ptr()))?;
            call!(driver, api.launch(kernel, 1, 1, 1, 1, 1, 1, 0, stream, null_mut(), null_mut()))
        }
    }
}
