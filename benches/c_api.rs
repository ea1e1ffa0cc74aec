//! The same launches through the C API's entry points, which are linked statically.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

use offload::{Error, ErrorKind, Result};
use offload_benches::{BLOCK, empty, saxpy};
use offload_c as _;

use crate::timing::measure;

type Handle = *mut c_void;
type Outcome = Option<&'static Failure>;

#[repr(C)]
struct Failure {
    code: u32,
    details: *const c_char,
}

#[repr(C)]
struct Shape {
    dimensions: usize,
    groups: [u32; 3],
    group_size: [u32; 3],
    shared_bytes: usize,
}

/// The factor, and then each slice's address and length.
#[repr(C)]
struct SaxpyArguments(f32, *mut c_void, usize, *mut c_void, usize);

const ALLOC_TYPE_DEVICE: u32 = 1;
const SYMBOL_KIND_KERNEL: u32 = 0;

unsafe extern "C" {
    safe fn olInit() -> Outcome;
    safe fn olShutDown() -> Outcome;
    safe fn olIterateDevices(
        callback: extern "C" fn(Handle, &mut Handle) -> bool,
        data: &mut Handle,
    ) -> Outcome;
    safe fn olCreateQueue(device: Handle, queue: &mut Handle) -> Outcome;
    safe fn olSyncQueue(queue: Handle) -> Outcome;
    safe fn olMemAlloc(device: Handle, kind: u32, size: usize, to: &mut *mut c_void) -> Outcome;
    fn olMemFill(
        queue: Handle,
        to: *mut c_void,
        size: usize,
        pattern: &u8,
        bytes: usize,
    ) -> Outcome;
    fn olCreateProgram(device: Handle, code: *const u8, size: usize, to: &mut Handle) -> Outcome;
    fn olGetSymbol(program: Handle, name: *const c_char, kind: u32, to: &mut Handle) -> Outcome;
    fn olLaunchKernel(
        queue: Handle,
        device: Handle,
        kernel: Handle,
        arguments: *const c_void,
        size: usize,
        shape: &Shape,
    ) -> Outcome;
}

fn check(outcome: Outcome) -> Result<()> {
    // SAFETY: an error's details are a C string that is never freed.
    let details = outcome.map(|failure| unsafe { CStr::from_ptr(failure.details) });
    details.map_or(Ok(()), |text| Err(Error::new(ErrorKind::Backend, text.to_string_lossy())))
}

/// `batch` launches of one thread with no arguments, then one wait.
pub(crate) fn launch_empty(name: &str, batch: usize) -> Result<()> {
    let library = Library::start()?;
    // SAFETY: it takes no arguments.
    unsafe { library.time(name, batch, empty().name(), 1, &()) }
}

/// The same with one block that reads one buffer and writes another.
pub(crate) fn launch_with_buffers(name: &str, batch: usize) -> Result<()> {
    let library = Library::start()?;
    let arguments = SaxpyArguments(2.0, library.zeroed()?, BLOCK, library.zeroed()?, BLOCK);
    // SAFETY: these are its arguments.
    unsafe { library.time(name, batch, saxpy().name(), BLOCK as u32, &arguments) }
}

/// A queue of the best device. Dropping it destroys all that has been made.
struct Library {
    device: Handle,
    queue: Handle,
}

impl Library {
    fn start() -> Result<Self> {
        extern "C" fn take_first(device: Handle, chosen: &mut Handle) -> bool {
            *chosen = device;
            false
        }
        check(olInit())?;
        let mut library = Self { device: ptr::null_mut(), queue: ptr::null_mut() };
        check(olIterateDevices(take_first, &mut library.device))?;
        check(olCreateQueue(library.device, &mut library.queue))?;
        Ok(library)
    }

    fn zeroed(&self) -> Result<*mut c_void> {
        let (mut memory, bytes) = (ptr::null_mut(), size_of::<[f32; BLOCK]>());
        check(olMemAlloc(self.device, ALLOC_TYPE_DEVICE, bytes, &mut memory))?;
        // SAFETY: that is the allocation.
        check(unsafe { olMemFill(self.queue, memory, 1, &0, bytes) })?;
        Ok(memory)
    }

    /// # Safety
    ///
    /// One block of the kernel at `path` must be sound to run with `arguments`.
    unsafe fn time<T>(
        &self,
        name: &str,
        batch: usize,
        path: &str,
        threads: u32,
        arguments: &T,
    ) -> Result<()> {
        let (Self { device, queue }, image) = (self, empty().image());
        let (mut program, mut kernel) = (ptr::null_mut(), ptr::null_mut());
        let path = CString::new(path).expect("a path has no NUL");
        let shape =
            Shape { dimensions: 1, groups: [1; 3], group_size: [threads, 1, 1], shared_bytes: 0 };
        let (arguments, size) = (ptr::from_ref(arguments).cast(), size_of::<T>());
        // SAFETY: the build made the image, and the launch is the caller's promise.
        unsafe {
            check(olCreateProgram(*device, image.as_ptr(), image.len(), &mut program))?;
            check(olGetSymbol(program, path.as_ptr(), SYMBOL_KIND_KERNEL, &mut kernel))?;
            measure(name, batch, || {
                for _ in 0..batch {
                    check(olLaunchKernel(*queue, *device, kernel, arguments, size, &shape))?;
                }
                check(olSyncQueue(*queue))
            })
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        olShutDown();
    }
}
