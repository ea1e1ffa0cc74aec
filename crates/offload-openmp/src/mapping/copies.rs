//! Copying mapped storage. An attached pointer keeps its own value on each side.
#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr;

use anyhow::Result;
use offload::unmanaged::{self, Place};
use offload_bindings::Device;

use super::table::{Mapping, Owner, Table};

pub(crate) const POINTER_BYTES: usize = size_of::<usize>();

/// The copies of one construct, in one direction.
#[derive(Default)]
pub(super) struct Copies {
    /// The start of each one's mapping, and its addresses on the host.
    all: Vec<(usize, Range<usize>)>,
}

impl Copies {
    /// `range` must be that of an item, or of an attached pointer.
    pub(super) fn add(&mut self, mapping: &Mapping, range: Range<usize>) {
        let range = mapping.part_of(range);
        if !range.is_empty() && !matches!(mapping.owner, Owner::Variable { is_read_only: true }) {
            self.all.push((mapping.host.start, range));
        }
    }

    /// A mapper makes one for each member of each element.
    fn merged(mut self) -> Vec<(usize, Range<usize>)> {
        self.all.sort_unstable_by_key(|(_, range)| range.start);
        self.all.dedup_by(|(own, next), (mapping, range)| {
            let joins = own == mapping && next.start <= range.end;
            range.end = if joins { range.end.max(next.end) } else { range.end };
            joins
        });
        self.all
    }

    pub(super) fn send(self, device: &Device, table: &Table) -> Result<()> {
        let stage = |(mapping, range): (usize, Range<usize>)| {
            let mapping = table.get(mapping);
            let mut staged = None;
            for (&address, value) in pointers_in(mapping, &range) {
                // SAFETY: it is an item's.
                let bytes = staged.get_or_insert_with(|| unsafe { read(range.clone()) });
                for (at, byte) in
                    (address..).zip(value.to_ne_bytes()).filter(|(at, _)| range.contains(at))
                {
                    bytes[at - range.start] = byte;
                }
            }
            (mapping.translate(range.start), range, staged)
        };
        let all = Vec::from_iter(self.merged().into_iter().map(stage));
        let all = all.iter().map(|(to, range, staged)| {
            let from =
                staged.as_ref().map_or(range.start, |bytes| bytes.as_ptr().expose_provenance());
            (*to, from, range.len())
        });
        // SAFETY: each is from an item or its staged copy, to its mapping.
        unsafe { transfer(device, Way::ToDevice, all) }
    }

    pub(super) fn fetch(self, device: &Device, table: &Table) -> Result<()> {
        let (all, mut kept) = (self.merged(), Vec::new());
        for (mapping, range) in &all {
            for (&address, _) in pointers_in(table.get(*mapping), range) {
                let own = address.max(range.start)..(address + POINTER_BYTES).min(range.end);
                // SAFETY: it is within an item.
                kept.push((own.start, unsafe { read(own) }));
            }
        }
        let all = all
            .iter()
            .map(|(mapping, it)| (it.start, table.get(*mapping).translate(it.start), it.len()));
        // SAFETY: each is from a mapping to an item that is `from`, and so are the pointers that are put back.
        unsafe {
            let outcome = transfer(device, Way::ToHost, all);
            for (address, bytes) in kept {
                ptr::copy_nonoverlapping(
                    bytes.as_ptr(),
                    ptr::with_exposed_provenance_mut(address),
                    bytes.len(),
                );
            }
            outcome
        }
    }
}

fn pointers_in<'a>(
    mapping: &'a Mapping,
    range: &Range<usize>,
) -> impl Iterator<Item = (&'a usize, &'a usize)> + use<'a> {
    mapping.attached.range(range.start.saturating_sub(POINTER_BYTES - 1)..range.end)
}

/// Some of the host's bytes. Those that are padding, or were never written, are only ever copied on.
///
/// # Safety
///
/// The range must be readable.
pub(crate) unsafe fn read(range: Range<usize>) -> Vec<u8> {
    // SAFETY: the caller's promise.
    unsafe { crate::abi::array(ptr::with_exposed_provenance(range.start), range.len()).to_vec() }
}

#[derive(Clone, Copy)]
pub(crate) enum Way {
    ToDevice,
    ToHost,
}

/// Makes copies, each given as its target, its source and its size, and waits for them.
///
/// # Safety
///
/// Each must be between the host's memory and the device's.
pub(crate) unsafe fn transfer(
    device: &Device,
    way: Way,
    mut copies: impl ExactSizeIterator<Item = (usize, usize, usize)>,
) -> Result<()> {
    if copies.len() == 0 {
        return Ok(());
    }
    let (host, own) = (&offload::Device::host()?, device.runtime());
    let (target, source) = match way {
        Way::ToDevice => (own, host),
        Way::ToHost => (host, own),
    };
    let place = |device, address| Place::new(device, ptr::with_exposed_provenance(address));
    Ok(device.run_now(|queue| {
        // SAFETY: the caller's promise.
        let copy = |(to, from, bytes)| unsafe {
            unmanaged::copy_before_wait(queue, place(target, to), place(source, from), bytes)
        };
        // The sources may be freed on return, so those that have started must end.
        copies.try_for_each(copy).inspect_err(|_| _ = queue.sync())
    })?)
}
