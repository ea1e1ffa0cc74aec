//! Code that was loaded at run time, and its kernels and variables by name.
#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use offload_core::{Error, ErrorKind, Result};
use offload_kernel::signature::Signature;

use crate::code::program::{LoadedProgram, Origin};
use crate::device::Device;
use crate::handles::arguments::unpadded_bytes;
use crate::handles::buffer::Buffer;
use crate::handles::kernel::{Kernel, Untyped};
use crate::support::trace::operation;

/// Code that was loaded at run time. The kernels of a Rust package need none: see
/// [`Device::kernel`].
///
/// It is unloaded once it, its kernels and its variables are dropped, and their work is complete.
#[doc(alias = "module")]
#[derive(Clone)]
pub struct Program(pub(crate) Arc<LoadedProgram>);

impl Program {
    /// Loads an Offload image, or another compiler's code: PTX, a cubin or a fatbin on CUDA, a code
    /// object on AMD, and on the host a shared object with the [kernel ABI](offload_core::abi).
    /// Any of those may be in a clang offload bundle or an LLVM `OffloadBinary`.
    ///
    /// The best match for the device is chosen, its structure is checked, and its global
    /// constructors run. The bytes are copied. Foreign code may have up to 2 GiB.
    ///
    /// # Safety
    ///
    /// The code's instructions must be valid, and its constructors and destructors sound to run.
    pub unsafe fn load(device: &Device, code: &[u8]) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { LoadedProgram::load(device, code, Origin::Loaded) }.map(Self)
    }

    /// The device that has loaded it.
    pub fn device(&self) -> &Device {
        &self.0.context.device
    }

    /// Looks up a kernel by its path or its symbol, for [`Queue::launch_raw`](crate::Queue::launch_raw).
    pub fn kernel(&self, name: &str) -> Result<Kernel<Untyped>> {
        operation!("kernel", [name = name], || self.0.find_kernel(name).map(Kernel::new))
    }

    /// Looks up a kernel and gives it the signature `S`, after which its launches need no `unsafe`.
    ///
    /// A C pointer is `*const T` or `*mut T`, and takes a buffer. The size of the arguments is
    /// checked if the image or the driver gives the kernel's.
    ///
    /// ```no_run
    /// # use offload::{Device, Grid, Program};
    /// # let (device, ptx) = (Device::best()?, b"");
    /// # let queue = device.queue()?;
    /// # let mut y = queue.zeroed::<f32>(1000)?;
    /// // extern "C" __global__ void scale(float a, float *y, unsigned n)
    /// let scale = unsafe { Program::load(&device, ptx)?.bind::<(f32, *mut f32, u32)>("scale")? };
    /// queue.launch(&scale, Grid::cover(1000), (2.0, &mut y, 1000))?;
    /// # Ok::<(), offload::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// The kernel must take these parameters. Each launch that is made of it must stay within its
    /// buffers, and write none that it is given only to read.
    pub unsafe fn bind<S: Signature>(&self, name: &str) -> Result<Kernel<S>> {
        operation!("bind", [name = name, signature = type_name::<S>()], || {
            let loaded = self.0.find_kernel(name)?;
            loaded.check_argument_bytes(unpadded_bytes::<S::Fields>())?;
            Ok(Kernel::new(loaded))
        })
    }

    /// Looks up a variable by its path or its symbol, as a buffer that keeps the program loaded.
    ///
    /// # Safety
    ///
    /// The variable must be writable if the buffer is written, and valid with what is written.
    /// Foreign code does not say which kernels use a variable, so the buffer's uses on one queue
    /// must be ordered against those kernels on another.
    pub unsafe fn global<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        operation!("global", [name = name], || {
            let allocation = self.0.find_global(name)?;
            let (bytes, size) = (allocation.bytes, size_of::<T>());
            if size == 0
                || !bytes.is_multiple_of(size)
                || !allocation.address.0.is_multiple_of(align_of::<T>() as u64)
            {
                let message = format!(
                    "the {bytes} bytes of `{name}` are not an array of `{}`",
                    type_name::<T>()
                );
                return Err(Error::new(ErrorKind::SignatureMismatch, message));
            }
            // SAFETY: the size and the alignment are checked, and a loader initialises variables.
            Ok(unsafe { Buffer::new(allocation, bytes / size) })
        })
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("device", &self.0.context.info.id()).finish_non_exhaustive()
    }
}
