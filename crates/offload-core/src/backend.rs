//! The traits that a backend implements. This module declares contracts and runs nothing unsafe.
#![allow(unsafe_code)]

use std::any::Any;
use std::mem::MaybeUninit;

use crate::abi::PanicRecord;
use crate::image::{Image, KernelInfo};
use crate::{DeviceInfo, Result};

/// A place in a device's memory, as its kernels see it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u64);

/// A position in one queue's work. Later work has a higher number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Submission(pub u64);

impl Submission {
    /// The position before any work. It is always complete.
    pub const NONE: Self = Self(0);
}

/// One launch of a kernel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Launch<'a> {
    /// Blocks in the grid.
    pub grid: [u32; 3],
    /// Threads in a block.
    pub block: [u32; 3],
    /// The argument struct that [`KernelInfo::params`] describes, with or without its tail
    /// padding. It need not be aligned, and its padding need not be initialised.
    pub arguments: &'a [MaybeUninit<u8>],
    /// Comes back as [`PanicRecord::kernel`] if the launch panics.
    pub tag: u64,
}

impl<'a> Launch<'a> {
    /// A launch with tag 0.
    #[inline]
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: &'a [MaybeUninit<u8>]) -> Self {
        Self { grid, block, arguments, tag: 0 }
    }
}

/// A family of devices behind one driver.
///
/// # Safety
///
/// A device must be able to run any launch within the [`Limits`](crate::Limits) reported for it.
pub unsafe trait Platform: Any + Send + Sync {
    /// Describes the devices, in the order of their ordinals, and starts none of them.
    fn devices(&self) -> Result<Vec<DeviceInfo>>;

    /// Starts a device that [`devices`](Self::devices) listed.
    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>>;
}

/// A processor and its memory.
///
/// # Safety
///
/// An allocation must overlap no other, and stay valid until it is freed.
pub unsafe trait Device: Any + Send + Sync {
    /// Allocates uninitialised memory, aligned to [`MAX_ALIGN`](crate::abi::MAX_ALIGN).
    ///
    /// If there is too little, the error's kind is [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    ///
    /// # Safety
    ///
    /// `bytes` must not be 0.
    unsafe fn allocate(&self, bytes: usize) -> Result<Address>;

    /// Frees memory.
    ///
    /// # Safety
    ///
    /// The arguments must be those of a live allocation of this device, and every submission that
    /// uses it must be complete.
    unsafe fn free(&self, address: Address, bytes: usize) -> Result<()>;

    /// Creates a queue.
    fn queue(&self) -> Result<Box<dyn Queue>>;

    /// Loads the entry of `image` that suits this device best, and keeps no reference to `image`.
    ///
    /// # Safety
    ///
    /// The entries must be well-formed code that follows [`abi`](crate::abi) and the image's table.
    unsafe fn load(&self, image: &Image<'_>) -> Result<Box<dyn Program>>;
}

/// Code that is loaded on a device. It is unloaded once it and all its kernels are dropped.
///
/// # Safety
///
/// A kernel must run the code that its symbol names.
pub unsafe trait Program: Any + Send + Sync {
    /// Looks up a kernel.
    ///
    /// # Safety
    ///
    /// `info` must describe a kernel of this program.
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>>;
}

/// An entry point of a [`Program`].
///
/// # Safety
///
/// The kernel must be able to run in blocks as large as it reports.
pub unsafe trait Kernel: Any + Send + Sync {
    /// The most threads in a block. Register use can make it lower than the device's limit.
    fn max_block_threads(&self) -> u32;
}

/// Work that runs in order, and makes progress whether or not anything waits for it.
///
/// Any number of threads may use a queue at once. A method that submits work returns its number,
/// or an error if it submitted nothing. It may block while the queue is full. A size of 0 bytes
/// is allowed: it touches no memory, and takes its place in the order like any other work.
///
/// Dropping a queue waits for its work.
///
/// # Safety
///
/// Each submission must see the effects of all earlier ones. A submission may be reported complete
/// only when it and all earlier ones have finished with their memory, and their writes are visible
/// to the calling thread and to every queue of the device.
pub unsafe trait Queue: Any + Send + Sync {
    /// Submits a kernel. The arguments are copied before this returns.
    ///
    /// # Safety
    ///
    /// - `kernel` must belong to this queue's device, and live until the launch is complete.
    /// - The shape must have no zero, be within the limits of the device and of the kernel, and
    ///   have the kernel's declared block if there is one.
    /// - The arguments must be valid for the kernel. Until the launch is complete, the memory that
    ///   they name must stay allocated, and other queues must leave alone what it may write and
    ///   only read what it reads.
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission>;

    /// Submits a copy from the host to the device.
    ///
    /// # Safety
    ///
    /// Until the copy is complete, `from` must be readable and `to` must be memory of this device
    /// that no other queue uses. The two must not overlap.
    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission>;

    /// Submits a copy from the device to the host.
    ///
    /// # Safety
    ///
    /// Until the copy is complete, `to` must be writable and otherwise unused, and `from` must be
    /// memory of this device that no other queue writes. The two must not overlap.
    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission>;

    /// Submits the clearing of device memory.
    ///
    /// # Safety
    ///
    /// Until that is complete, `to` must be memory of this device that no other queue uses.
    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<Submission>;

    /// Holds back later work until `submission` of `other` is complete, without blocking the
    /// caller. The result is complete no sooner than `submission` is.
    ///
    /// # Safety
    ///
    /// `other` must be another queue of this device, and must have returned `submission`.
    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission>;

    /// The latest submission.
    fn submitted(&self) -> Submission;

    /// Whether a submission of this queue is complete. It does not block.
    fn is_complete(&self, submission: Submission) -> Result<bool>;

    /// Blocks until a submission of this queue is complete, and perhaps some later ones.
    ///
    /// An error means that the device has failed and abandoned the work. A kernel's panic is not
    /// such an error: see [`take_panic`](Self::take_panic).
    fn wait(&self, submission: Submission) -> Result<()>;

    /// Takes the queue's panic record, if a launch no later than `through` has filled it.
    ///
    /// A queue has one record, so panics are lost while it is full. A launch that is not complete
    /// may be overlooked or waited for.
    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>>;
}
