//! Allocations, and what is known about any address.

use std::ffi::c_void;
use std::ptr;

use offload::MemoryKind;
use offload_bindings::{Addresses, Region};

use crate::error::{Error, Result};
use crate::machine;
use crate::types::{AllocType, DeviceHandle, Errc, MemProperties};

pub(super) static ADDRESSES: Addresses = Addresses::new();

pub(crate) fn mem_alloc(device: DeviceHandle, kind: AllocType, size: usize) -> Result<*mut c_void> {
    mem_alloc_aligned(device, kind, size, 1)
}

pub(crate) fn mem_alloc_aligned(
    device: DeviceHandle,
    kind: AllocType,
    size: usize,
    alignment: usize,
) -> Result<*mut c_void> {
    if !alignment.is_power_of_two() {
        let message = format_args!("the alignment {alignment} is not a power of two");
        return Err(Error::new(Errc::InvalidArgument, message));
    }
    let kind = match kind {
        AllocType::Device => MemoryKind::Device,
        AllocType::Managed => MemoryKind::Managed,
        AllocType::Host => MemoryKind::Pinned,
    };
    Ok(ADDRESSES.allocate_aligned(machine::device(device)?, kind, size, alignment)?.cast())
}

pub(crate) fn mem_free(address: *mut c_void) -> Result<()> {
    if ADDRESSES.free(address.addr()) {
        return Ok(());
    }
    let fault = match ADDRESSES.allocation_at(address.addr()) {
        Some(Region { range, .. }) => format!("is inside the allocation at {:#x}", range.start),
        None => "has been freed, or is not from olMemAlloc".into(),
    };
    Err(Error::new(Errc::InvalidArgument, format_args!("{address:p} {fault}")))
}

pub(crate) fn mem_properties(address: *const c_void) -> Result<impl MemProperties> {
    // The details leave out the address: a program may ask this of any number of pointers.
    let found = ADDRESSES.allocation_at(address.addr());
    found.ok_or_else(|| Error::new(Errc::NotFound, "Ptr is in no live allocation"))
}

/// Refuses to write `size` bytes to a constant.
pub(super) fn check_writable(name: &str, start: *const c_void, size: usize) -> Result<()> {
    if size > 0 && ADDRESSES.variable_at(start.addr()).is_some_and(|it| it.is_read_only) {
        let message = format_args!("{name} is in a variable that is declared `const`");
        return Err(Error::new(Errc::InvalidArgument, message));
    }
    Ok(())
}

/// What holds `start`, if that is known. It must then hold `size` bytes from there.
pub(super) fn region(name: &str, start: *const c_void, size: usize) -> Result<Option<Region>> {
    let found = ADDRESSES.region_at(start.addr());
    match found.as_ref().map(|region| region.range.end - start.addr()) {
        Some(left) if left < size => {
            let message =
                format_args!("{name} is {left} bytes from the end of its memory, not {size}");
            Err(Error::new(Errc::InvalidSize, message))
        }
        _ => Ok(found),
    }
}

impl MemProperties for Region {
    fn device(&self) -> Result<DeviceHandle> {
        Ok(machine::handle_of(self.device))
    }

    fn base(&self) -> Result<*mut c_void> {
        Ok(ptr::with_exposed_provenance_mut(self.range.start))
    }

    fn size(&self) -> Result<usize> {
        Ok(self.range.len())
    }

    fn r#type(&self) -> Result<AllocType> {
        Ok(match self.kind {
            MemoryKind::Pinned => AllocType::Host,
            MemoryKind::Managed => AllocType::Managed,
            _ => AllocType::Device,
        })
    }
}
