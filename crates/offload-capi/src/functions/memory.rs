//! Allocations, and what is known about any address.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::RwLock;
use std::{mem, ptr};

use offload::MemoryKind;
use offload::unmanaged::Memory;

use crate::error::{Error, Result};
use crate::machine::{self, Device};
use crate::ranges::Ranges;
use crate::types::{AllocType, DeviceHandle, Errc, MemProperties};
use crate::{read, write};

static ALLOCATIONS: RwLock<Ranges<Allocation>> = RwLock::new(Ranges::new());
/// The variables that have been looked up.
pub(super) static VARIABLES: RwLock<Ranges<Variable>> = RwLock::new(Ranges::new());

pub(super) struct Variable {
    pub(super) device: &'static Device,
    pub(super) is_read_only: bool,
}

struct Allocation {
    device: &'static Device,
    kind: AllocType,
    _memory: Memory,
}

/// An allocation or a variable.
pub(super) struct Region {
    pub(super) range: Range<usize>,
    pub(super) device: &'static Device,
    pub(super) kind: AllocType,
}

pub(crate) fn mem_alloc(device: DeviceHandle, kind: AllocType, size: usize) -> Result<*mut c_void> {
    let device = machine::device(device)?;
    let runtime_kind = match kind {
        AllocType::Device => MemoryKind::Device,
        AllocType::Managed if device.info().features.managed_memory => MemoryKind::Managed,
        AllocType::Managed | AllocType::Host => MemoryKind::Pinned,
    };
    let memory = Memory::new(&device.runtime, runtime_kind, size)?;
    device.note_use();
    let start = memory.as_ptr();
    let range = start.addr()..start.addr() + size;
    write(&ALLOCATIONS).insert(range, Allocation { device, kind, _memory: memory });
    Ok(start.cast())
}

pub(crate) fn mem_free(address: *mut c_void) -> Result<()> {
    let freed = write(&ALLOCATIONS).remove(address.addr());
    freed.map(drop).ok_or_else(|| {
        let fault = match allocation_at(address) {
            Some(Region { range, .. }) => format!("is inside the allocation at {:#x}", range.start),
            None => "has been freed, or is not from olMemAlloc".into(),
        };
        Error::new(Errc::InvalidArgument, format_args!("{address:p} {fault}"))
    })
}

pub(super) fn free_all() {
    let all = mem::take(&mut *write(&ALLOCATIONS));
    drop(all);
}

pub(crate) fn mem_properties(address: *const c_void) -> Result<impl MemProperties> {
    // The details leave out the address: a program may ask this of any number of pointers.
    allocation_at(address).ok_or_else(|| Error::new(Errc::NotFound, "Ptr is in no live allocation"))
}

fn allocation_at(address: *const c_void) -> Option<Region> {
    let allocations = read(&ALLOCATIONS);
    let (range, &Allocation { device, kind, .. }) = allocations.holding(address.addr())?;
    Some(Region { range, device, kind })
}

/// Refuses to write `size` bytes to a constant.
pub(super) fn check_writable(name: &str, start: *const c_void, size: usize) -> Result<()> {
    if size > 0 && read(&VARIABLES).holding(start.addr()).is_some_and(|(_, it)| it.is_read_only) {
        let message = format_args!("{name} is in a variable that is declared `const`");
        return Err(Error::new(Errc::InvalidArgument, message));
    }
    Ok(())
}

/// What holds `start`, which must then hold `size` bytes from there. Memory that the library does not
/// know of may be the host's or another library's.
pub(super) fn region(name: &str, start: *const c_void, size: usize) -> Result<Option<Region>> {
    let found = allocation_at(start).or_else(|| {
        let variables = read(&VARIABLES);
        let (range, &Variable { device, .. }) = variables.holding(start.addr())?;
        Some(Region { range, device, kind: AllocType::Device })
    });
    match found.as_ref().map(|region| region.range.end - start.addr()) {
        Some(left) if left < size => {
            let message =
                format_args!("{name} is {left} bytes from the end of its memory, not {size}");
            Err(Error::new(Errc::InvalidSize, message))
        }
        _ => Ok(found),
    }
}

impl Region {
    /// Checks that its addresses mean something to `device`.
    pub(super) fn check_reach(&self, name: &str, device: &Device) -> Result<()> {
        let is_near = device.is_host() || device.platform == self.device.platform;
        if self.kind != AllocType::Device && is_near {
            return Ok(());
        }
        device.check_owns(name, self.device)
    }
}

impl MemProperties for Region {
    fn device(&self) -> Result<DeviceHandle> {
        Ok(self.device.handle)
    }

    fn base(&self) -> Result<*mut c_void> {
        Ok(ptr::with_exposed_provenance_mut(self.range.start))
    }

    fn size(&self) -> Result<usize> {
        Ok(self.range.len())
    }

    fn r#type(&self) -> Result<AllocType> {
        Ok(self.kind)
    }
}
