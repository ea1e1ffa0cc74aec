//! Buffers, from the global allocator.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, mem, ptr};

use offload_core::abi::MAX_ALIGN;
use offload_core::{Address, Error, ErrorKind, Result};

/// The usual size of a transparent huge page, and a multiple of every base page size.
const HUGE_PAGE: usize = 2 << 20;

/// Large buffers start at different multiples of this within their first huge page. Otherwise the
/// same element of each would share a cache set, and a store to one would hold up a load of another.
const SKEW: usize = (64 << 10) + (4 << 10) + 5 * MAX_ALIGN;
const SKEWS: usize = 16;
const _: () = assert!(SKEWS * SKEW <= HUGE_PAGE && SKEW.is_multiple_of(MAX_ALIGN));

/// The size of the machine's main memory, and how much of it is unused.
pub(crate) fn total_and_free_bytes() -> Result<(u64, u64)> {
    // SAFETY: the struct is made of integers.
    let mut info: libc::sysinfo = unsafe { mem::zeroed() };
    // SAFETY: the pointer is valid for writes.
    if unsafe { libc::sysinfo(&mut info) } != 0 {
        let message = format!("cannot read the size of memory: {}", io::Error::last_os_error());
        return Err(Error::new(ErrorKind::Backend, message));
    }
    let unit = u64::from(info.mem_unit);
    Ok((info.totalram as u64 * unit, info.freeram as u64 * unit))
}

pub(crate) fn pointer(address: Address) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address.0 as usize)
}

fn is_large(bytes: usize) -> bool {
    bytes >= 2 * HUGE_PAGE
}

fn layout(bytes: usize) -> Result<Layout> {
    let (room, align) = if is_large(bytes) { (SKEWS * SKEW, HUGE_PAGE) } else { (0, MAX_ALIGN) };
    Layout::from_size_align(bytes.saturating_add(room), align).map_err(|_| out_of_memory())
}

#[cold]
pub(crate) fn out_of_memory() -> Error {
    Error::new(ErrorKind::OutOfMemory, "the host is out of memory")
}

/// Gives initialised memory, so that a buffer need not be cleared. The system clears a large one's pages as they are used.
///
/// # Safety
///
/// `bytes` must not be 0.
pub(crate) unsafe fn allocate(bytes: usize) -> Result<Address> {
    let layout = layout(bytes)?;
    // SAFETY: the size is not 0.
    let start =
        unsafe { if is_large(bytes) { alloc::alloc(layout) } else { alloc::alloc_zeroed(layout) } };
    if start.is_null() {
        return Err(out_of_memory());
    }
    let mut skew = 0;
    if is_large(bytes) {
        static LARGE_BUFFERS: AtomicUsize = AtomicUsize::new(0);
        skew = LARGE_BUFFERS.fetch_add(1, Relaxed) % SKEWS * SKEW;
        // SAFETY: a spare skew has room for the rest of the last page, so the range is ours.
        unsafe {
            if libc::madvise(start.cast(), skew + bytes, libc::MADV_DONTNEED) != 0 {
                start.add(skew).write_bytes(0, bytes);
            }
        }
        let whole_pages = (skew + bytes) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range is ours, and the advice changes no contents. It may be refused.
        unsafe { libc::madvise(start.cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
    Ok(Address((start.expose_provenance() + skew) as u64))
}

/// # Safety
///
/// The arguments must be those of an allocation that nothing will use again.
pub(crate) unsafe fn free(address: Address, bytes: usize) -> Result<()> {
    let layout = layout(bytes)?;
    let start = Address(address.0 & !(layout.align() as u64 - 1));
    // SAFETY: the same size gives the same layout, and a skew is less than its alignment.
    unsafe { alloc::dealloc(pointer(start), layout) };
    Ok(())
}
