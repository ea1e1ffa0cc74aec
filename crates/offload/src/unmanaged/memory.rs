//! Memory that is known only by its address.

use std::ops::Range;
use std::{fmt, ptr};

use offload_core::{Address, MemoryKind, Result};

use super::retire;
use crate::device::Device;
use crate::device::context::Context;
use crate::memory::allocation::Allocation;
use crate::ordering::timeline::fence::Fence;
use crate::support::guard;
use crate::support::trace::operation;

/// Uninitialised memory from a device's pool.
///
/// Dropping it does not wait. It is used again only after all work that was submitted by then.
pub struct Memory {
    address: Address,
    /// Taken only by the destructor.
    allocation: Option<Allocation>,
}

impl Memory {
    /// Allocates `bytes`, aligned to 256.
    pub fn new(device: &Device, kind: MemoryKind, bytes: usize) -> Result<Self> {
        operation!("allocate", [device = device, kind = kind, bytes = bytes], || {
            let allocation = Allocation::pooled(device.context()?, kind, bytes, None)
                .map_err(|error| error.context(format_args!("allocating on {device:?}")))?;
            Ok(Self { address: allocation.address, allocation: Some(allocation) })
        })
    }

    /// Its address on the device.
    pub fn as_ptr(&self) -> *mut u8 {
        pointer(self.address)
    }

    /// Says that kernels have a use for only these of its bytes, so that the checked device reports an access to the rest.
    pub fn set_used(&self, bytes: Range<usize>) {
        if let Some(allocation) = &self.allocation {
            let end = bytes.end.min(allocation.bytes);
            allocation.context.backend.set_used_range(self.address, bytes.start.min(end)..end);
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(allocation) = self.allocation.take() {
            retire(allocation);
        }
    }
}

/// The caller's own host memory, which a device's kernels can address and its platform copies
/// without staging.
///
/// Except on the host, dropping it waits for the work that the platform's queues have.
pub struct PinnedRange {
    context: &'static Context,
    start: Address,
    on_device: Address,
}

impl PinnedRange {
    /// Pins `bytes` at `start`. A driver may refuse a range that overlaps one that is pinned.
    ///
    /// # Safety
    ///
    /// The range must not be empty, and must stay allocated until the result has been dropped.
    pub unsafe fn new(device: &Device, start: *mut u8, bytes: usize) -> Result<Self> {
        operation!("pin", [device = device, start = start, bytes = bytes], || {
            let context = device.context()?;
            // SAFETY: the caller's promise.
            let on_device = unsafe { context.backend.pin(start, bytes) }.map_err(|error| {
                error.context(format_args!("pinning {bytes} bytes for {device:?}"))
            })?;
            Ok(Self { context, start: Address(start.expose_provenance() as u64), on_device })
        })
    }

    /// Its address on the device, which need not be the host's.
    pub fn as_ptr(&self) -> *mut u8 {
        pointer(self.on_device)
    }
}

impl Drop for PinnedRange {
    fn drop(&mut self) {
        let Self { context, start, .. } = *self;
        guard::clean_up(move || {
            if !context.info.features.host_memory {
                Fence::now()
                    .into_iter()
                    .flat_map(Fence::work)
                    .filter(|work| work.timeline.device.info().platform == context.info.platform)
                    .for_each(|work| work.outlast());
            }
            // SAFETY: no work uses it, or pinning it changed nothing. Only a failed device refuses,
            // and its queues report that.
            let _ = unsafe { context.backend.unpin(pointer(start)) };
        });
    }
}

fn pointer(address: Address) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address.0 as usize)
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Memory").field(&self.as_ptr()).finish()
    }
}

impl fmt::Debug for PinnedRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PinnedRange").field(&self.as_ptr()).finish()
    }
}
