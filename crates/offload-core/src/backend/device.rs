//! Platforms and devices.

use std::any::Any;
use std::ops::Range;

use super::{Address, MemoryKind, Program, Queue, RawHandle, unsupported};
use crate::image::Image;
use crate::{DeviceInfo, Result};

/// A family of devices behind one driver.
///
/// # Safety
///
/// A device must be able to run any launch within the [`Limits`](crate::Limits) reported for it.
pub unsafe trait Platform: Any + Send + Sync {
    /// Describes the devices, in the order of their ordinals, and starts none of them.
    fn devices(&self) -> Result<Vec<DeviceInfo>>;

    /// Names each device that the driver has and [`devices`](Self::devices) leaves out, and says why.
    fn left_out(&self) -> Vec<String> {
        Vec::new()
    }

    /// Starts a device that [`devices`](Self::devices) listed.
    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>>;

    /// Starts a device in a context that another library made and keeps.
    ///
    /// # Safety
    ///
    /// `context` must be a context of that device, and outlive the result and its handles.
    unsafe fn open_raw(&self, _info: &DeviceInfo, _context: RawHandle) -> Result<Box<dyn Device>> {
        unsupported("contexts")
    }
}

/// A processor and its memory.
///
/// # Safety
///
/// An allocation must overlap no other, and stay valid until it is freed. Pinned and managed memory,
/// and all memory of a device with [`host_memory`](crate::Features::host_memory), must have the same
/// address on the host, which may use it whenever no submission does.
pub unsafe trait Device: Any + Send + Sync {
    /// Allocates uninitialised memory, aligned to [`MAX_ALIGN`](crate::abi::MAX_ALIGN).
    ///
    /// If there is too little, the error's kind is [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    ///
    /// # Safety
    ///
    /// `bytes` must not be 0, and the device's [`Features`](crate::Features) must allow `kind`.
    unsafe fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address>;

    /// Frees memory.
    ///
    /// # Safety
    ///
    /// The arguments must be those of a live allocation of this device, and every submission that
    /// uses it must be complete.
    unsafe fn free(&self, kind: MemoryKind, address: Address, bytes: usize) -> Result<()>;

    /// Says that later submissions have a use for only the first `bytes` of an allocation, perhaps
    /// none. A caller that keeps memory for reuse tells this to backends that check accesses.
    fn set_used(&self, _address: Address, _bytes: usize) {}

    /// Like [`set_used`](Self::set_used), for bytes that need not be the allocation's first.
    fn set_used_range(&self, address: Address, bytes: Range<usize>) {
        self.set_used(address, bytes.end);
    }

    /// Makes the caller's own host memory like [pinned](MemoryKind::Pinned) memory for every device
    /// of the platform, and gives the address by which kernels reach it.
    ///
    /// # Safety
    ///
    /// The range must not be empty, and must stay allocated until it is [unpinned](Self::unpin).
    unsafe fn pin(&self, _start: *mut u8, _bytes: usize) -> Result<Address> {
        unsupported("way to pin memory")
    }

    /// Undoes [`pin`](Self::pin).
    ///
    /// # Safety
    ///
    /// This device must have pinned `start`, and every submission that uses it must be complete.
    unsafe fn unpin(&self, _start: *mut u8) -> Result<()> {
        unsupported("way to pin memory")
    }

    /// The bytes of device memory that no process has allocated.
    fn free_bytes(&self) -> Result<u64> {
        unsupported("count of free memory")
    }

    /// Creates a queue.
    fn queue(&self) -> Result<Box<dyn Queue>>;

    /// Loads the entry of `image` that suits this device best, and keeps no reference to `image`. The
    /// caller then [fills its variables](Image::fill_variables).
    ///
    /// # Safety
    ///
    /// The entries must be well-formed code that follows [`abi`](crate::abi) and the image's table.
    unsafe fn load(&self, image: &Image<'_>) -> Result<Box<dyn Program>>;

    /// Loads code in one of the driver's own formats, and keeps no reference to it.
    ///
    /// # Safety
    ///
    /// The code must be well formed.
    unsafe fn load_foreign(&self, _code: &[u8]) -> Result<Box<dyn Program>> {
        unsupported("format for foreign code")
    }

    /// Checks that `image` has an entry that [`load`](Self::load) would choose, and loads nothing.
    fn check(&self, _image: &Image<'_>) -> Result<()> {
        unsupported("way to check code without loading it")
    }

    /// Like [`check`](Self::check), for [`load_foreign`](Self::load_foreign).
    fn check_foreign(&self, _code: &[u8]) -> Result<()> {
        unsupported("way to check foreign code")
    }

    /// Makes copies to and from `peer` as direct as they can be. They work without it too.
    ///
    /// `peer` is another device of this platform, and both have
    /// [`peer_copies`](crate::Features::peer_copies).
    fn connect(&self, _peer: &dyn Device) -> Result<()> {
        Ok(())
    }

    /// The driver's context, if it has such a thing.
    fn raw_context(&self) -> Option<RawHandle> {
        None
    }

    /// Makes a queue of one that another library made and keeps.
    ///
    /// # Safety
    ///
    /// `queue` must belong to this device, and outlive the result.
    unsafe fn queue_from_raw(&self, _queue: RawHandle) -> Result<Box<dyn Queue>> {
        unsupported("raw queues")
    }
}
