//! Buffers, from the global allocator.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::{io, mem, ptr};

use offload_core::abi::MAX_ALIGN;
use offload_core::{Address, Error, ErrorKind, Result};

/// The usual size of a transparent huge page, and a multiple of every base page size.
const HUGE_PAGE: usize = 2 << 20;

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

fn layout(bytes: usize) -> Result<Layout> {
    let align = if bytes >= 2 * HUGE_PAGE { HUGE_PAGE } else { MAX_ALIGN };
    Layout::from_size_align(bytes, align).map_err(|_| out_of_memory())
}

fn out_of_memory() -> Error {
    Error::new(ErrorKind::OutOfMemory, "the host is out of memory")
}

/// # Safety
///
/// `bytes` must not be 0.
pub(crate) unsafe fn allocate(bytes: usize) -> Result<Address> {
    let layout = layout(bytes)?;
    // SAFETY: the size is not 0.
    let start = unsafe { alloc::alloc(layout) };
    if start.is_null() {
        return Err(out_of_memory());
    }
    if layout.align() == HUGE_PAGE {
        // SAFETY: the range is ours, and the advice changes no contents. It may be refused.
        unsafe { libc::madvise(start.cast(), bytes - bytes % HUGE_PAGE, libc::MADV_HUGEPAGE) };
    }
    Ok(Address(start.expose_provenance() as u64))
}

/// # Safety
///
/// The arguments must be those of an allocation that nothing will use again.
pub(crate) unsafe fn free(address: Address, bytes: usize) -> Result<()> {
    // SAFETY: the same size gives the same layout.
    unsafe { alloc::dealloc(pointer(address), layout(bytes)?) };
    Ok(())
}
