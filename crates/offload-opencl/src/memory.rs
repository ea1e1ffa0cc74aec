//! Allocates unified shared memory, or else shared virtual memory.

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use offload_core::abi::MAX_ALIGN;
use offload_core::sync::{Mutex, RwLock};
use offload_core::{Address, Error, ErrorKind, MemoryKind, Result};
use offload_sys::opencl as cl;

use crate::context::Context;
use crate::driver::{self, call, create};
use crate::hardware::Family;

/// What kernels need to know of a context's allocations.
#[derive(Default)]
pub(crate) struct Ledger {
    /// From where each allocation really starts to the end of what was asked for, by its aligned address.
    all: RwLock<BTreeMap<Address, Range<usize>>>,
    changes: AtomicU64,
    /// A launch that names every allocation holds this, so that none goes before the driver has the launch.
    pub(crate) naming: RwLock<()>,
    /// The starts of those that have been freed, and that the driver has not been given back.
    freed: Mutex<Vec<usize>>,
}

impl Ledger {
    /// A number that changes with each allocation and each free.
    #[inline]
    pub(crate) fn version(&self) -> u64 {
        self.changes.load(Acquire)
    }

    fn add(&self, address: Address, start: usize, bytes: usize) {
        self.all.write().insert(address, start..address.0 as usize + bytes);
        self.changes.fetch_add(1, AcqRel);
    }

    /// Gives where the allocation really starts.
    fn remove(&self, address: Address) -> usize {
        let _no_launch = self.naming.write();
        let start = self.all.write().remove(&address).expect("a live allocation").start;
        self.changes.fetch_add(1, AcqRel);
        start
    }

    /// Calls `list` with the starts of all allocations, none of which is freed meanwhile.
    pub(crate) fn with_starts<T>(&self, list: impl FnOnce(&[usize]) -> T) -> T {
        let all = self.all.read();
        list(&Vec::from_iter(all.values().map(|range| range.start)))
    }

    /// Whether an address is in one of them, and not in another library's memory.
    pub(crate) fn holds(&self, address: Address) -> bool {
        let all = self.all.read();
        all.range(..=address).next_back().is_some_and(|(_, range)| (address.0 as usize) < range.end)
    }
}

#[inline]
pub(crate) fn pointer(address: Address) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address.0 as usize)
}

/// The device's features must allow `kind`.
pub(crate) fn allocate(context: &Context, kind: MemoryKind, bytes: usize) -> Result<Address> {
    context.check()?;
    let hardware = &*context.hardware;
    let is_large = bytes as u64 > hardware.allocation_bytes;
    let most = match (hardware.family, &hardware.usm) {
        (Family::IntelGpu, Some(_)) => hardware.info.memory_bytes,
        _ => hardware.allocation_bytes,
    };
    if bytes as u64 > most {
        let message = format!("{} allocates at most {most} bytes at once", hardware.info.id());
        return Err(Error::new(ErrorKind::OutOfMemory, message));
    }
    // SVM is aligned to 128 bytes at most, and PoCL takes no notice of an alignment.
    let is_aligned = hardware.usm.is_some() && hardware.family != Family::Pocl;
    let padded = if is_aligned { bytes } else { bytes.saturating_add(MAX_ALIGN) };
    let start = match &hardware.usm {
        Some(usm) => allocate_usm(context, usm, kind, padded, is_large)?,
        None => allocate_svm(context, kind, padded),
    };
    if start.is_null() {
        return Err(exhausted(bytes));
    }
    let start = start.expose_provenance();
    let address = Address(start.next_multiple_of(if is_aligned { 1 } else { MAX_ALIGN }) as u64);
    context.ledger.add(address, start, bytes);
    Ok(address)
}

fn exhausted(bytes: usize) -> Error {
    Error::new(ErrorKind::OutOfMemory, format!("there is no room for {bytes} bytes"))
}

fn allocate_usm(
    context: &Context,
    usm: &cl::Usm,
    kind: MemoryKind,
    bytes: usize,
    is_large: bool,
) -> Result<*mut c_void> {
    let unrestricted = [cl::MEM_FLAGS_INTEL, cl::MEM_ALLOW_UNRESTRICTED_SIZE_INTEL, 0];
    let list = if is_large { unrestricted.as_ptr() } else { ptr::null() };
    let (handle, device, align) = (context.handle, context.hardware.device, MAX_ALIGN as u32);
    // SAFETY: the handles are live, and the list ends in 0.
    let memory = unsafe {
        match kind {
            MemoryKind::Pinned => create!(usm.host_allocate(handle, list, bytes, align)),
            MemoryKind::Managed => create!(usm.shared_allocate(handle, device, list, bytes, align)),
            _ => create!(usm.device_allocate(handle, device, list, bytes, align)),
        }
    };
    memory.map_err(|error| match error.driver().map(|details| cl::Status(details.code)) {
        Some(cl::OUT_OF_RESOURCES | cl::INVALID_BUFFER_SIZE) => {
            driver::reclassify(error, ErrorKind::OutOfMemory)
        }
        _ => error,
    })
}

fn allocate_svm(context: &Context, kind: MemoryKind, bytes: usize) -> *mut c_void {
    let grain = if kind == MemoryKind::Device { 0 } else { cl::MEM_SVM_FINE_GRAIN_BUFFER };
    // SAFETY: the context is live.
    unsafe {
        (context.api().svm_allocate.call)(context.handle, cl::MEM_READ_WRITE | grain, bytes, 0)
    }
}

/// It does not wait for a gate. Intel's GPU driver may wait for launches that have started.
///
/// # Safety
///
/// The address must be from [`allocate`] in this context, and no work may use it now or later.
pub(crate) unsafe fn free(context: &Context, address: Address) -> Result<()> {
    let start = context.ledger.remove(address);
    context.ledger.freed.lock().push(start);
    release_freed(context)
}

/// Gives the driver back what has been freed, unless a launch behind a gate may have named it.
pub(crate) fn release_freed(context: &Context) -> Result<()> {
    let next = || {
        let mut freed = context.ledger.freed.lock();
        (!context.ignores_indirect_access()).then(|| freed.pop())?
    };
    for start in std::iter::from_fn(next).map(ptr::with_exposed_provenance_mut) {
        // SAFETY: it is an allocation of this context, which no work uses.
        unsafe {
            match &context.hardware.usm {
                Some(usm) => call!(usm.free(context.handle, start))?,
                None => (context.api().svm_free.call)(context.handle, start),
            }
        }
    }
    Ok(())
}

/// Memory of the backend's own that each launch is given. It must outlive the work that uses it.
pub(crate) struct Allocation {
    pub(crate) address: Address,
    /// There is one if it is on the heap.
    layout: Option<Layout>,
    context: Arc<Context>,
}

impl Allocation {
    /// `bytes` is not 0.
    pub(crate) fn new(context: &Arc<Context>, kind: MemoryKind, bytes: usize) -> Result<Self> {
        let (hardware, context) = (&context.hardware, context.clone());
        // Intel's CPU runtime takes about 5% longer for a launch if two more of its addresses are USM.
        if !(hardware.family == Family::IntelCpu
            && hardware.usm.is_some()
            && hardware.has_system_memory)
        {
            return Ok(Self { address: allocate(&context, kind, bytes)?, layout: None, context });
        }
        let layout =
            Layout::from_size_align(bytes.max(1), MAX_ALIGN).map_err(|_| exhausted(bytes))?;
        // SAFETY: the size is not 0.
        let start = unsafe { alloc::alloc(layout) }.expose_provenance();
        if start == 0 {
            return Err(exhausted(bytes));
        }
        let address = Address(start as u64);
        context.ledger.add(address, start, bytes);
        Ok(Self { address, layout: Some(layout), context })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Self { address, layout, context } = self;
        // SAFETY: its owner has outlived the work, and it is freed as it was allocated.
        unsafe {
            match *layout {
                Some(layout) => {
                    context.ledger.remove(*address);
                    alloc::dealloc(pointer(*address).cast(), layout);
                }
                None => _ = free(context, *address),
            }
        }
    }
}
