//! A device's data environment.
//!
//! A construct holds it from its first look to the end of its copies, so no other thread finds storage that is not filled
//! yet. A construct counts each mapping once, however many of its items lie there.
#![allow(unsafe_code)]

mod copies;
mod table;

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use copies::Copies;
pub(crate) use copies::{POINTER_BYTES, Way, read, transfer};
use offload::MemoryKind;
use offload::unmanaged::Memory;
use offload_bindings::Device;
use offload_core::abi::MAX_ALIGN;
use table::{Mapping, Owner, Table};

use crate::failure::trace;
use crate::items::{Item, kind};

pub(crate) struct Mappings {
    device: &'static Device,
    /// Whether the device uses the host's own storage, but for what is `close`.
    shares_memory: bool,
    table: Table,
    /// The number of the latest construct.
    construct: u64,
}

/// Whether a construct changes an item's count. A region need not hold what its pointers merely point into.
pub(crate) fn is_counted(item: &Item, is_region: bool) -> bool {
    item.is_storage() && (item.bytes > 0 || !is_region)
}

impl Mappings {
    pub(crate) fn new(device: &'static Device, shares_memory: bool) -> Self {
        Self { device, shares_memory, table: Table::default(), construct: 0 }
    }

    /// The mapping that an item is in, or that an implicit one is partly in.
    fn find(&mut self, item: &Item, range: &Range<usize>) -> Result<Option<&mut Mapping>> {
        let (name, device) = (item.name, self.device);
        match self.table.overlapping(range) {
            Some(found) if !found.holds(range) && !item.is(kind::IMPLICIT) => bail!(
                "{name} has {} bytes at {:#x}, of which only a part is on {device:?}, in a mapping of {} bytes at {:#x}; \
                 map all of it first, or only that part",
                range.len(),
                range.start,
                found.host.len(),
                found.host.start,
            ),
            None if item.is(kind::PRESENT) && !self.shares_memory => {
                bail!("{name} must be present, and is not mapped on {device:?}")
            }
            found => Ok(found),
        }
    }

    /// Starts a construct.
    pub(crate) fn enter(&mut self, items: &[Item], is_region: bool) -> Result<()> {
        self.construct += 1;
        let (construct, mut copies) = (self.construct, Copies::default());
        let (sized, empty) =
            (items.iter().filter(|it| it.bytes > 0), items.iter().filter(|it| it.bytes == 0));
        for item in sized.chain(empty).filter(|item| item.is_storage()) {
            let shares_memory = self.shares_memory && !item.is(kind::CLOSE);
            let mapping = match self.find(item, &item.range())? {
                Some(mapping) if is_counted(item, is_region) => mapping,
                // Fortran maps the data of an array that is not allocated.
                None if item.bytes > 0
                    && !shares_memory
                    && !(item.start == 0 && item.is(kind::POINTEE)) =>
                {
                    self.allocate(item, items)?
                }
                _ => continue,
            };
            if let Owner::Counted { references, .. } = &mut mapping.owner {
                let references = &mut references[usize::from(item.is(kind::HOLD))];
                *references = (*references + u64::from(mapping.counted_by != construct)).max(1);
            }
            mapping.counted_by = construct;
            if item.is(kind::TO) && (item.is(kind::ALWAYS) || mapping.made_by == construct) {
                copies.add(mapping, item.range());
            }
        }
        for item in
            items.iter().filter(|it| it.is(kind::POINTEE | kind::ATTACH) && !it.is(kind::PRIVATE))
        {
            self.attach(item, is_region, &mut copies);
        }
        copies.send(self.device, &self.table)
    }

    fn allocate(&mut self, item: &Item, all: &[Item]) -> Result<&mut Mapping> {
        let (name, device) = (item.name, self.device);
        ensure!(item.origin() != 0, "{name} is a section of a null pointer");
        // clang once mapped the pointer of `s.p[:n]` with the other members of `s`, and programs count on that.
        let pointers = all.iter().filter(|it| it.is(kind::ATTACH)).map(|it| it.base);
        let first = pointers.filter(|it| (item.origin()..item.start).contains(it)).min();
        let first = first.filter(|&it| self.table.overlapping(&(it..item.start)).is_none());
        let range = first.unwrap_or(item.start)..item.range().end;
        let bytes = range.len();
        // A member or a section is then as well aligned as it would be in the whole.
        let padding = range.start.wrapping_sub(item.origin()) % MAX_ALIGN;
        let memory = Memory::new(device.runtime(), MemoryKind::Device, padding + bytes);
        let memory = memory.with_context(|| format!("{name} cannot be mapped"))?;
        memory.set_used(padding..padding + bytes);
        let on_device = memory.as_ptr().expose_provenance() + padding;
        trace(format_args!(
            "map {name}: {bytes} bytes at {:#x}, to {on_device:#x} on {device:?}",
            range.start
        ));
        let mut mapping =
            Mapping::new(range, on_device, Owner::Counted { _memory: memory, references: [0; 2] });
        let origin = item.origin().min(item.start);
        (mapping.origin, mapping.made_by) = (origin, self.construct);
        // clang once mapped a method's own pointer with `p[:n]`, so programs expect it attached when `this` follows.
        let whole =
            item.start..(item.range().end + 1).saturating_sub(POINTER_BYTES).max(item.start);
        for [at, value, on_device] in self.table.loose_in(whole) {
            // SAFETY: these are the item's bytes.
            if unsafe { read(at..at + POINTER_BYTES) } == value.to_ne_bytes() {
                mapping.attached.insert(at, on_device);
            }
        }
        Ok(self.table.insert(mapping))
    }

    /// Points the device's copy of an item's pointer at the device's copy of the item, if it has both.
    fn attach(&mut self, item: &Item, is_region: bool, copies: &mut Copies) {
        let pointer =
            item.base..item.base + if item.is(kind::ATTACH) { item.bytes } else { POINTER_BYTES };
        if !self.table.overlapping(&pointer).is_some_and(|holder| holder.holds(&pointer)) {
            if !is_region && pointer.len() == POINTER_BYTES {
                self.table.add_loose(pointer.start, item.origin(), item.start);
            }
            return;
        }
        let construct = self.construct;
        let pointee = self
            .table
            .near(item.start)
            .map(|it| (it.translate(item.origin()), it.made_by == construct));
        let Some(holder) = self.table.overlapping(&pointer) else { return };
        let is_holder_new = holder.made_by == construct;
        match pointee {
            Some((value, is_new))
                if is_new || is_holder_new || item.is(kind::ALWAYS | kind::POINTEE) =>
            {
                let has_changed = holder.attached.insert(pointer.start, value) != Some(value);
                if has_changed || pointer.len() > POINTER_BYTES {
                    copies.add(holder, pointer);
                }
            }
            // It keeps the host's value.
            None if is_holder_new
                || item.is(kind::POINTEE) && holder.attached.remove(&pointer.start).is_some() =>
            {
                copies.add(holder, pointer);
            }
            _ => {}
        }
    }

    /// Ends a construct.
    pub(crate) fn leave(&mut self, items: &[Item], is_region: bool) -> Result<()> {
        self.construct += 1;
        let (construct, mut found) = (self.construct, Vec::new());
        for item in items.iter().filter(|item| is_counted(item, is_region)) {
            let Some(mapping) = self.find(item, &item.range())? else { continue };
            if let Owner::Counted { references, .. } = &mut mapping.owner {
                let references = &mut references[usize::from(item.is(kind::HOLD))];
                let fewer = if item.is(kind::DELETE) {
                    u64::MAX
                } else {
                    (mapping.counted_by != construct).into()
                };
                *references = references.saturating_sub(fewer);
            }
            mapping.counted_by = construct;
            found.push((item, mapping.host.start));
        }
        let (mut copies, mut unused) = (Copies::default(), Vec::new());
        for (item, start) in found {
            let mapping = self.table.get(start);
            if item.is(kind::FROM) && (item.is(kind::ALWAYS) || mapping.is_unused()) {
                copies.add(mapping, item.range());
            }
            if mapping.is_unused() && unused.last() != Some(&start) {
                trace(format_args!(
                    "unmap {}: {} bytes at {start:#x}",
                    item.name,
                    mapping.host.len()
                ));
                unused.push(start);
            }
        }
        copies.fetch(self.device, &self.table)?;
        unused.into_iter().for_each(|start| self.table.remove(start));
        Ok(())
    }

    /// `target update`
    pub(crate) fn update(&mut self, items: &[Item]) -> Result<()> {
        let (mut to_device, mut to_host) = (Copies::default(), Copies::default());
        for item in items.iter().filter(|item| item.is_storage() && item.is(kind::TO | kind::FROM))
        {
            for run in item.runs(items)? {
                let copies = if item.is(kind::TO) { &mut to_device } else { &mut to_host };
                self.find(item, &run)?.inspect(|mapping| copies.add(mapping, run));
            }
        }
        to_device.send(self.device, &self.table)?;
        to_host.fetch(self.device, &self.table)
    }

    /// What the program's pointer or array is on the device. One that is not mapped keeps its value.
    pub(crate) fn origin_on_device(&mut self, item: &Item) -> usize {
        let origin = item.origin();
        match item.bytes > 0 && !item.is(kind::ATTACH) {
            true => self.table.overlapping(&item.range()).map_or(origin, |it| it.translate(origin)),
            // The host's next object may be one that only it has.
            false if self.shares_memory => self
                .address_on_device(item.start)
                .map_or(origin, |it| it.wrapping_add(origin.wrapping_sub(item.start))),
            false => self.table.near(item.start).map_or(origin, |it| it.translate(origin)),
        }
    }

    /// Where a byte is on the device, if it is mapped.
    pub(crate) fn address_on_device(&mut self, address: usize) -> Option<usize> {
        self.table.overlapping(&(address..address)).map(|mapping| mapping.translate(address))
    }

    pub(crate) fn shares_memory(&self) -> bool {
        self.shares_memory
    }

    /// Adds a `declare target` variable. One that `is_reference` points to another, which is the host's if memory is shared.
    pub(crate) fn add_variable(
        &mut self,
        host: Range<usize>,
        on_device: usize,
        is_read_only: bool,
        is_reference: bool,
    ) -> Result<()> {
        // Each library that defines a variable has it on the device, and the host has one of them.
        if self.table.overlapping(&host).is_some() {
            return Ok(());
        }
        let mapping = self.table.insert(Mapping::new(
            host.clone(),
            on_device,
            Owner::Variable { is_read_only },
        ));
        let mut copies = Copies::default();
        if is_reference && self.shares_memory {
            copies.add(mapping, host);
        }
        copies.send(self.device, &self.table)
    }

    pub(crate) fn remove_variable(&mut self, start: usize) {
        self.table.remove(start);
    }

    /// `omp_target_associate_ptr`
    pub(crate) fn associate(&mut self, host: Range<usize>, on_device: usize) -> Result<()> {
        match self.table.overlapping(&host) {
            Some(old) => ensure!(
                old.host == host && old.on_device == on_device,
                "that storage is mapped already"
            ),
            None => _ = self.table.insert(Mapping::new(host, on_device, Owner::Program)),
        }
        Ok(())
    }

    /// `omp_target_disassociate_ptr`
    pub(crate) fn disassociate(&mut self, start: usize) -> Result<()> {
        let found = self.table.overlapping(&(start..start));
        let is_associated =
            found.is_some_and(|it| it.host.start == start && matches!(it.owner, Owner::Program));
        ensure!(is_associated, "omp_target_associate_ptr was not given {start:#x}");
        self.table.remove(start);
        Ok(())
    }
}
