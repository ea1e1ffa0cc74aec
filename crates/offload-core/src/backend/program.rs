//! Programs and kernels.

use std::any::Any;

use super::{Address, unsupported};
use crate::Result;
use crate::abi::MAX_BLOCK_THREADS;
use crate::image::KernelInfo;

/// Code that is loaded on a device. It is unloaded once it and all its kernels are dropped.
///
/// # Safety
///
/// A kernel must run the code that its symbol names, and a variable must be where it is reported.
pub unsafe trait Program: Any + Send + Sync {
    /// Looks up a kernel. For [foreign](super::Device::load_foreign) code, `info` has only names.
    ///
    /// # Safety
    ///
    /// `info` must describe a kernel of this program, or name nothing in it.
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>>;

    /// The address and size of a variable. It is device memory for as long as the program is loaded.
    fn global(&self, _symbol: &str) -> Result<(Address, usize)> {
        unsupported("global variables")
    }

    /// Runs the destructors of foreign code now, if unloading it would. The runtime may put that off
    /// on a device whose releases wait for other work.
    ///
    /// # Safety
    ///
    /// No work may use the program, now or later.
    unsafe fn run_destructors(&self) -> Result<()> {
        Ok(())
    }
}

/// An entry point of a [`Program`].
///
/// # Safety
///
/// The kernel must be able to run in blocks as large as it reports, with all the dynamic shared
/// memory that its own leaves of the device's [limit](crate::Limits::shared_bytes).
pub unsafe trait Kernel: Any + Send + Sync {
    /// What the kernel needs.
    fn attributes(&self) -> KernelAttributes;

    /// Judges the size of an argument struct, for a kernel that may take several. With `Ok(false)`,
    /// it must be [`argument_bytes`](KernelAttributes::argument_bytes) and some tail padding.
    fn takes_argument_bytes(&self, _bytes: usize) -> Result<bool> {
        Ok(false)
    }

    /// How many blocks one compute unit runs at once. The sizes are within the kernel's limits.
    fn resident_blocks(&self, _block_threads: u32, _dynamic_shared_bytes: u32) -> Result<u32> {
        Ok(1)
    }
}

/// What a kernel needs on the device that has loaded it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelAttributes {
    /// The most threads in a block. Register use can make it lower than the device's limit.
    pub max_block_threads: u32,
    /// Bytes of shared memory in each block, besides what a launch asks for.
    pub shared_bytes: usize,
    /// Bytes of memory for each thread's stack and spills, where the driver tells.
    pub private_bytes: Option<usize>,
    /// Registers for each thread, where the driver tells.
    pub registers: Option<u32>,
    /// The size of the argument struct without its tail padding, where that is known.
    pub argument_bytes: Option<usize>,
}

/// A kernel that takes any block, and of which nothing else is known.
impl Default for KernelAttributes {
    fn default() -> Self {
        Self {
            max_block_threads: MAX_BLOCK_THREADS,
            shared_bytes: 0,
            private_bytes: None,
            registers: None,
            argument_bytes: None,
        }
    }
}
