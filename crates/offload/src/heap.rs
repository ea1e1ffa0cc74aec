//! Allocates a device's memory, and frees it once no work uses it.
//!
//! Dropping a buffer does not wait. If work still uses its memory, that is *retired*, and freed by
//! a later allocation or wait.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use offload_core::Address;
use offload_core::abi::MAX_ALIGN;

use crate::history::History;
use crate::timeline::Work;
use crate::{Error, ErrorKind, Result, lock};

/// An allocation waits while more than this is retired, so a loop cannot run far ahead of its work.
const MAX_RETIRED_BYTES: usize = 256 << 20;

pub(crate) struct Heap {
    backend: Arc<dyn offload_core::Device>,
    capacity: u64,
    /// Oldest first.
    retired: Mutex<VecDeque<Allocation>>,
    retired_bytes: AtomicUsize,
}

/// Device memory. Every submission that uses it must be recorded in `history` or waited for.
pub(crate) struct Allocation {
    address: Address,
    bytes: usize,
    pub(crate) history: History,
}

impl Allocation {
    #[inline]
    pub(crate) fn address(&self) -> Address {
        self.address
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    fn is_idle(&mut self) -> bool {
        self.history.work().all(Work::is_complete)
    }
}

/// No memory, at an address that suits an empty slice of any element.
impl Default for Allocation {
    fn default() -> Self {
        Self { address: Address(MAX_ALIGN as u64), bytes: 0, history: History::default() }
    }
}

impl Heap {
    pub(crate) fn new(backend: Arc<dyn offload_core::Device>, capacity: u64) -> Self {
        Self { backend, capacity, retired: Mutex::default(), retired_bytes: AtomicUsize::new(0) }
    }

    /// Allocates uninitialised memory.
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        if bytes == 0 {
            return Ok(Allocation::default());
        }
        if bytes as u64 > self.capacity {
            let message = format!("{bytes} bytes are more than the device's {}", self.capacity);
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let too_much = || self.retired_bytes.load(Relaxed) > MAX_RETIRED_BYTES;
        while self.free_oldest(|oldest| too_much() || oldest.is_idle()) {}
        loop {
            // SAFETY: the size is not 0.
            match unsafe { self.backend.allocate(bytes) } {
                Ok(address) => return Ok(Allocation { address, bytes, ..Allocation::default() }),
                Err(e) if e.kind() == ErrorKind::OutOfMemory && self.free_oldest(|_| true) => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Frees memory now or later.
    ///
    /// # Safety
    ///
    /// The allocation must be one of this heap's.
    pub(crate) unsafe fn release(&self, mut allocation: Allocation) {
        if allocation.bytes == 0 {
            return;
        }
        if allocation.is_idle() {
            return self.free(allocation);
        }
        self.retired_bytes.fetch_add(allocation.bytes, Relaxed);
        lock(&self.retired).push_back(allocation);
    }

    /// Frees all retired memory whose work is complete.
    #[inline]
    pub(crate) fn collect(&self) {
        if self.retired_bytes.load(Relaxed) > 0 {
            let count = lock(&self.retired).len();
            for _ in 0..count {
                let Some(allocation) = self.take_oldest(|_| true) else { break };
                // SAFETY: it came from this heap.
                unsafe { self.release(allocation) };
            }
        }
    }

    fn free_oldest(&self, wanted: impl FnOnce(&mut Allocation) -> bool) -> bool {
        self.take_oldest(wanted).map(|oldest| self.free(oldest)).is_some()
    }

    fn take_oldest(&self, wanted: impl FnOnce(&mut Allocation) -> bool) -> Option<Allocation> {
        let oldest = lock(&self.retired).pop_front_if(wanted)?;
        self.retired_bytes.fetch_sub(oldest.bytes, Relaxed);
        Some(oldest)
    }

    /// Waits for the work that uses one of this heap's allocations, and frees it.
    fn free(&self, mut allocation: Allocation) {
        allocation.history.work().for_each(Work::outlast);
        // SAFETY: the allocation is live and its work is over. Only a failed device refuses, and
        // its queues report that.
        let _ = unsafe { self.backend.free(allocation.address, allocation.bytes) };
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        while self.free_oldest(|_| true) {}
    }
}
