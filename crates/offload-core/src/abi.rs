//! How a backend calls the code in an [image](crate::image), and how that code reports a panic.
//!
//! These layouts are part of the image format: changing one needs a new format version.
//!
//! # GPU kernels
//!
//! The entry point is named by [`KernelInfo::symbol`]. Its parameters are the pieces of the
//! argument struct that [`KernelInfo::fields`] lists, followed by the four fields of
//! [`PanicSink`] as four more parameters.
//!
//! # Host kernels
//!
//! A host entry is an ELF shared object that needs only the C library's `mem*` functions. It
//! exports one [`HostKernel`] under each kernel's symbol.
//!
//! # Checked kernels
//!
//! See [`checked`].
//!
//! # SPIR-V kernels
//!
//! See [`spirv`].
//!
//! # OpenMP's regions
//!
//! See [`openmp`].
//!
//! # Global variables
//!
//! Every entry exports each variable under its [symbol](crate::image::GlobalInfo::symbol).
//!
//! [`KernelInfo::symbol`]: crate::image::KernelInfo::symbol
//! [`KernelInfo::fields`]: crate::image::KernelInfo::fields

pub mod checked;
pub mod openmp;
pub mod ranged;
pub mod spirv;

/// The most threads in a block, on every device.
pub const MAX_BLOCK_THREADS: u32 = 1024;

/// The largest argument struct in bytes. With a [`PanicSink`] and its padding it fits the
/// 4096 bytes that every GPU driver takes.
pub const MAX_ARGUMENT_BYTES: usize = 4064;

/// The largest alignment of a kernel parameter, and of a shared or private variable.
pub const MAX_ALIGN: usize = 256;

/// The symbol of a `u64` in code that recurses: the bytes of stack that a kernel's calls may take
/// before it panics. It starts as [`HOST_STACK_ROOM`], and a backend that has less must lower it.
pub const STACK_ROOM: &str = "__offload_stack_room";

/// The most stack that the recursion of a host kernel really takes.
pub const HOST_STACK_ROOM: usize = 4 << 20;

/// What the first thread to panic leaves behind.
///
/// A GPU thread swaps `state` from [`FREE`](Self::FREE) to [`CLAIMED`](Self::CLAIMED), fills in
/// the rest, and stores [`READY`](Self::READY) with release ordering at system scope. A thread
/// that loses the swap writes nothing. The runtime stores `FREE` once it has read the record.
///
/// Host code is given a record of its own, and writes only `site`, `block`, `thread` and `values`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PanicRecord {
    /// How far the record has been written.
    pub state: u32,
    /// An index into [`KernelTable::panic_sites`](crate::image::KernelTable::panic_sites).
    pub site: u32,
    /// The launch's [`PanicSink::submission`].
    pub submission: u64,
    /// The launch's [`PanicSink::kernel`].
    pub kernel: u64,
    /// The block's index in the grid.
    pub block: [u32; 3],
    /// The thread's index in its block.
    pub thread: [u32; 3],
    /// The values that the site's message refers to.
    pub values: [u64; Self::VALUES],
}

impl PanicRecord {
    /// The most words of values that a message can have.
    pub const VALUES: usize = 26;
    /// No thread has panicked.
    pub const FREE: u32 = 0;
    /// A thread is writing the record.
    pub const CLAIMED: u32 = 1;
    /// The record is complete.
    pub const READY: u32 = 2;
}

/// The parameters that follow a GPU kernel's own.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PanicSink {
    /// The device address of a [`PanicRecord`].
    pub record: u64,
    /// Copied to the record, to tell which launch panicked.
    pub submission: u64,
    /// Copied to the record, to tell which kernel panicked.
    pub kernel: u64,
    /// The size of the launch's dynamic shared memory, which the driver is told as well. It may
    /// have [`OWN_MEMORY`](Self::OWN_MEMORY) added.
    pub dynamic_shared_bytes: u64,
}

impl PanicSink {
    /// Says that a kernel's [`updated_buffers`](crate::image::KernelInfo::updated_buffers) are all in
    /// the device's own memory, where it has more atomic instructions. It is only for kernels that have any.
    pub const OWN_MEMORY: u64 = 1 << 32;
}

/// The shape of a launch, as host code reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct HostShape {
    /// Blocks in the grid. None is 0, and their product is below 2^63.
    pub grid: [u32; 3],
    /// Threads in a block: the declared ones if there are any, else from 1 to
    /// [`MAX_BLOCK_THREADS`] in all.
    pub block: [u32; 3],
    /// The size of the launch's dynamic shared memory.
    pub dynamic_shared_bytes: u32,
}

/// Runs blocks `first..end`, numbered with `x` fastest, on the calling thread.
///
/// `arguments` need not be aligned. `scratch` holds [`HostKernel::scratch_bytes`] and then
/// [`HostShape::dynamic_shared_bytes`] initialised bytes of any value, is aligned to
/// [`MAX_ALIGN`], and is the call's alone. The result is 0, or 1 if a thread panicked: the
/// remaining work is then skipped and `panic` is filled in.
pub type HostRun = unsafe extern "C" fn(
    arguments: *const u8,
    shape: *const HostShape,
    scratch: *mut u8,
    panic: *mut PanicRecord,
    first: u64,
    end: u64,
) -> u32;

/// What a host entry exports for each kernel.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct HostKernel {
    /// The kernel's code.
    pub run: HostRun,
    /// Room for a block's shared memory, private arrays and values that outlive a barrier. It is
    /// a multiple of [`MAX_ALIGN`].
    pub scratch_bytes: u64,
}

const _: () = assert!(size_of::<PanicRecord>() == 256);
