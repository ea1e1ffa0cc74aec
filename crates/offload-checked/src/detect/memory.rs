//! The memory that a launch may use, and which piece of it an access is in.

use std::ops::Range;

use offload_core::abi::checked::{Object, Site};
use offload_core::sync::Mutex;
use rpds::RedBlackTreeMapSync;

/// The bytes of each allocation that are in use, by its start. Copies share their nodes, so each launch
/// can have one.
pub(crate) type Live = RedBlackTreeMapSync<u64, Region>;

/// A device's allocations. A launch may use those that were live when it was submitted.
#[derive(Default)]
pub(crate) struct Allocations(Mutex<Live>);

impl Allocations {
    pub(crate) fn set(&self, start: u64, bytes: Range<u64>) {
        let mut live = self.0.lock();
        match bytes.end - bytes.start {
            0 => _ = live.remove_mut(&start),
            len => live.insert_mut(start, Region::unnamed(Space::Global, start + bytes.start, len)),
        }
    }

    pub(crate) fn live(&self) -> Live {
        self.0.lock().clone()
    }
}

/// The bytes after each allocation that belong to nothing, so that an overrun meets no neighbour.
pub(crate) const GAP: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// Only the running thread has it.
    Private,
    ReadOnly,
    Shared,
    /// See [`LIBRARY_SCRATCH`](offload_core::abi::checked::LIBRARY_SCRATCH).
    LibraryScratch,
    Global,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub(crate) start: u64,
    pub(crate) end: u64,
    pub(crate) space: Space,
    /// `None` for an allocation that no parameter names, and for the stack.
    pub(crate) object: Option<Object>,
}

impl Region {
    pub(crate) const NONE: Self = Self { start: 0, end: 0, space: Space::Private, object: None };

    pub(crate) fn new(object: Object, space: Space, start: u64, bytes: u64) -> Self {
        Self { start, end: start.saturating_add(bytes), space, object: Some(object) }
    }

    pub(crate) fn unnamed(space: Space, start: u64, bytes: u64) -> Self {
        Self { start, end: start + bytes, space, object: None }
    }

    fn holds(&self, address: u64, bytes: u64) -> bool {
        self.start <= address && address <= self.end && bytes <= self.end - address
    }

    /// How far an address is from the region.
    fn distance(&self, address: u64) -> u64 {
        self.start.saturating_sub(address).max(address.saturating_sub(self.end))
    }
}

pub(crate) struct Memory<'a> {
    /// One for each parameter. That of a value is empty.
    pub(crate) slices: &'a [Region],
    pub(crate) shared: &'a [Region],
    pub(crate) dynamic_shared: Region,
    pub(crate) variables: &'a [Region],
    pub(crate) arguments: Region,
    pub(crate) allocations: &'a Live,
    /// The running thread's frame.
    pub(crate) frame: Region,
    /// Where the stack was before the kernel was called.
    pub(crate) stack_top: u64,
    /// The last allocation that a search found.
    pub(crate) recent: Region,
}

impl Memory<'_> {
    fn region(&self, object: Object, base: u64) -> Region {
        match object {
            Object::Slice(index) => self.slices[index as usize],
            Object::Shared(index) => self.shared[index as usize],
            Object::DynamicShared => self.dynamic_shared,
            Object::Variable(index) => self.variables[index as usize],
            Object::Private(bytes) => Region::new(object, Space::Private, base, bytes),
        }
    }

    /// The region that holds an access, or else the one that it was likely meant for.
    pub(crate) fn find(
        &mut self,
        site: &Site,
        (address, bytes): (u64, u64),
        base: u64,
    ) -> Result<Region, Option<Region>> {
        let mut objects = site.objects.as_slice();
        if objects.is_empty() {
            return self.search(address, bytes);
        }
        while let [object, rest @ ..] = objects {
            let region = self.region(*object, base);
            if region.holds(address, bytes) {
                return Ok(region);
            }
            objects = rest;
        }
        let regions = site.objects.iter().map(|&object| self.region(object, base));
        Err(regions.min_by_key(|region| region.distance(address)))
    }

    /// Finds an access whose pointer could have come from anywhere.
    fn search(&mut self, address: u64, bytes: u64) -> Result<Region, Option<Region>> {
        let here = 0u8;
        let stack = Region { start: &raw const here as u64, end: self.stack_top, ..Region::NONE };
        let own = [self.dynamic_shared, self.frame, stack, self.arguments, self.recent];
        let all = [self.slices, self.shared, &own, self.variables];
        let holds = |region: &&Region| region.holds(address, bytes);
        if let Some(region) = all.iter().find_map(|regions| regions.iter().find(holds)) {
            return Ok(*region);
        }
        let allocation = self.allocations.range(..=address).next_back().map(|(_, &used)| used);
        if let Some(allocation) = allocation.as_ref().filter(holds) {
            self.recent = *allocation;
            return Ok(*allocation);
        }
        let named = [self.slices, self.shared, &own[..1], self.variables].concat();
        let near = named.into_iter().filter(|region| region.start < region.end).chain(allocation);
        let near = near.filter(|region| region.distance(address) < GAP as u64);
        Err(near.min_by_key(|region| region.distance(address)))
    }
}
