//! The host's storage that a device has a copy of.

use std::collections::BTreeMap;
use std::ops::Range;

use offload::unmanaged::Memory;

/// What keeps a mapping.
pub(super) enum Owner {
    /// Constructs do, by counting. The second count is of `ompx_hold`.
    Counted { _memory: Memory, references: [u64; 2] },
    /// It is `declare target`.
    Variable { is_read_only: bool },
    /// `omp_target_associate_ptr` has made it.
    Program,
}

pub(super) struct Mapping {
    pub(super) host: Range<usize>,
    /// Where the array starts of which it is a section, if that is lower.
    pub(super) origin: usize,
    pub(super) on_device: usize,
    pub(super) owner: Owner,
    /// The numbers of the constructs that made it, and that last counted it.
    pub(super) made_by: u64,
    pub(super) counted_by: u64,
    /// The pointers in it that are attached, by their addresses on the host, with their values on the device.
    pub(super) attached: BTreeMap<usize, usize>,
    /// The addresses of the [loose pointers](Table::add_loose) to it.
    loose: Vec<usize>,
}

impl Mapping {
    pub(super) fn new(host: Range<usize>, on_device: usize, owner: Owner) -> Self {
        Self {
            origin: host.start,
            host,
            on_device,
            owner,
            made_by: 0,
            counted_by: 0,
            attached: BTreeMap::new(),
            loose: Vec::new(),
        }
    }

    /// An address need not be within it.
    pub(super) fn translate(&self, address: usize) -> usize {
        self.on_device.wrapping_add(address.wrapping_sub(self.host.start))
    }

    pub(super) fn holds(&self, range: &Range<usize>) -> bool {
        self.host.start <= range.start && range.end <= self.host.end
    }

    /// The part of a range that is within it.
    pub(super) fn part_of(&self, range: Range<usize>) -> Range<usize> {
        range.start.max(self.host.start)..range.end.min(self.host.end)
    }

    pub(super) fn is_unused(&self) -> bool {
        matches!(self.owner, Owner::Counted { references: [0, 0], .. })
    }
}

/// No two overlap, and none is empty.
#[derive(Default)]
pub(super) struct Table {
    mappings: BTreeMap<usize, Mapping>,
    /// By each pointer's address, its value and the start of the mapping that it points to.
    loose: BTreeMap<usize, (usize, usize)>,
}

impl Table {
    pub(super) fn insert(&mut self, mapping: Mapping) -> &mut Mapping {
        self.mappings.entry(mapping.host.start).insert_entry(mapping).into_mut()
    }

    pub(super) fn remove(&mut self, start: usize) {
        for pointer in self.mappings.remove(&start).into_iter().flat_map(|it| it.loose) {
            if self.loose.get(&pointer).is_some_and(|it| it.1 == start) {
                self.loose.remove(&pointer);
            }
        }
    }

    /// Notes a pointer that is not mapped itself, for as long as the section that it was named with is.
    pub(super) fn add_loose(&mut self, pointer: usize, value: usize, section: usize) {
        let Some(mapping) = self.overlapping(&(section..section)) else { return };
        let start = mapping.host.start;
        if !mapping.loose.contains(&pointer) {
            mapping.loose.push(pointer);
        }
        self.loose.insert(pointer, (value, start));
    }

    /// Each of those that starts in a range: its address, and its values on the host and on the device.
    pub(super) fn loose_in(&self, range: Range<usize>) -> Vec<[usize; 3]> {
        let all = self.loose.range(range);
        all.map(|(&at, &(value, start))| [at, value, self.get(start).translate(value)]).collect()
    }

    pub(super) fn get(&self, start: usize) -> &Mapping {
        &self.mappings[&start]
    }

    /// The last that has a part of a range. An empty range stands for its first byte.
    pub(super) fn overlapping(&mut self, range: &Range<usize>) -> Option<&mut Mapping> {
        let last = range.end.saturating_sub(1).max(range.start);
        self.mappings
            .range_mut(..=last)
            .next_back()
            .map(|it| it.1)
            .filter(|it| range.start < it.host.end)
    }

    /// The one that a pointer belongs to. It may also point just past its end, or before it in the same array.
    pub(super) fn near(&self, address: usize) -> Option<&Mapping> {
        let before = self.mappings.range(..=address).next_back().map(|it| it.1);
        let after = || {
            self.mappings.range(address..).next().map(|it| it.1).filter(|it| it.origin <= address)
        };
        let within = before.filter(|it| address < it.host.end);
        within.or_else(after).or(before.filter(|it| address == it.host.end))
    }
}
