//! What is known about any address.

use std::mem;
use std::ops::Range;

use offload::unmanaged::Memory;
use offload::{MemoryKind, Result};
use offload_core::sync::RwLock;

use crate::device::Device;
use crate::ranges::Ranges;

/// The allocations that a binding owns and the variables that it has looked up, by any address in them.
#[derive(Default)]
pub struct Addresses {
    allocations: RwLock<Ranges<(Region, Memory)>>,
    variables: RwLock<Ranges<Region>>,
}

/// An allocation or a variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Region {
    /// Its addresses.
    pub range: Range<usize>,
    /// The device that it was made for.
    pub device: &'static Device,
    /// The kind that was asked for. A variable's is [`MemoryKind::Device`].
    pub kind: MemoryKind,
    /// Whether it is a variable that is declared constant.
    pub is_read_only: bool,
}

impl Addresses {
    /// A map with nothing in it.
    pub const fn new() -> Self {
        Self { allocations: RwLock::new(Ranges::new()), variables: RwLock::new(Ranges::new()) }
    }

    /// Allocates `bytes`, which must not be 0. Pinned memory stands in for managed where there is none.
    pub fn allocate(
        &self,
        device: &'static Device,
        kind: MemoryKind,
        bytes: usize,
    ) -> Result<*mut u8> {
        self.allocate_aligned(device, kind, bytes, 1)
    }

    /// Like [`allocate`](Self::allocate), at a multiple of `alignment`, which must be a power of two.
    pub fn allocate_aligned(
        &self,
        device: &'static Device,
        kind: MemoryKind,
        bytes: usize,
        alignment: usize,
    ) -> Result<*mut u8> {
        /// What [`Memory`] always has.
        const NATURAL_ALIGNMENT: usize = 256;
        let padded = bytes.saturating_add(alignment.saturating_sub(NATURAL_ALIGNMENT));
        let is_missing = kind == MemoryKind::Managed && !device.info().features.managed_memory;
        let real_kind = if is_missing { MemoryKind::Pinned } else { kind };
        let memory = Memory::new(device.runtime(), real_kind, padded)?;
        device.note_use();
        let start = memory.as_ptr().map_addr(|it| it.next_multiple_of(alignment.max(1)));
        let skipped = start.addr() - memory.as_ptr().addr();
        memory.set_used(skipped..skipped + bytes);
        let range = start.addr()..start.addr() + bytes;
        let region = Region { range: range.clone(), device, kind, is_read_only: false };
        self.allocations.write().insert(range, (region, memory));
        Ok(start)
    }

    /// Frees the allocation that begins at `start`, without waiting. Says whether there was one.
    pub fn free(&self, start: usize) -> bool {
        let freed = self.allocations.write().remove(start);
        freed.is_some()
    }

    /// Frees every allocation.
    pub fn free_all(&self) {
        let all = mem::take(&mut *self.allocations.write());
        drop(all);
    }

    /// Notes a program's variable, which must not be empty.
    pub fn add_variable(&self, device: &'static Device, range: Range<usize>, is_read_only: bool) {
        let region =
            Region { range: range.clone(), device, kind: MemoryKind::Device, is_read_only };
        self.variables.write().insert(range, region);
    }

    /// Forgets the variable that begins at `start`, if there is one.
    pub fn remove_variable(&self, start: usize) {
        self.variables.write().remove(start);
    }

    /// The allocation that holds an address.
    pub fn allocation_at(&self, address: usize) -> Option<Region> {
        self.allocations.read().holding(address).map(|(_, (region, _))| region.clone())
    }

    /// The variable that holds an address.
    pub fn variable_at(&self, address: usize) -> Option<Region> {
        self.variables.read().holding(address).map(|(_, region)| region.clone())
    }

    /// Either. Any other memory may be the host's, or another library's.
    pub fn region_at(&self, address: usize) -> Option<Region> {
        self.allocation_at(address).or_else(|| self.variable_at(address))
    }
}

impl Region {
    /// Whether a queue of `device` may prefetch it. Pinned memory that stands in for managed stays where it is.
    pub fn is_moved_by(&self, device: &Device) -> bool {
        let both_manage = [device, self.device].iter().all(|it| it.info().features.managed_memory);
        self.kind == MemoryKind::Managed
            && both_manage
            && device.memory_owner() == self.device.memory_owner()
    }

    /// Whether its addresses mean something to `device`.
    pub fn is_reached_by(&self, device: &Device) -> bool {
        let is_near = device.is_host() || device.memory_owner() == self.device.memory_owner();
        device.number() == self.device.number() || (self.kind != MemoryKind::Device && is_near)
    }
}
