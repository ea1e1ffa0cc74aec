//! Unified shared memory.
#![allow(unsafe_code)]

use std::ptr;

use offload::MemoryKind;
use offload::unmanaged::{self, Destination};
use offload_bindings::Addresses;

use crate::abi::numbers::{usm_info, usm_type};
use crate::abi::structs::{Corner, Extent, UsmDescription};
use crate::abi::{Handle, In, Out, Unused};
use crate::answer::Answer;
use crate::copies::{self, Side};
use crate::device::Context;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::queue::{self, Queue};

static ADDRESSES: Addresses = Addresses::new();

type Description = In<UsmDescription>;

fn allocate(
    context: Handle<Context>,
    kind: MemoryKind,
    description: Description,
    bytes: usize,
    to: Out<usize>,
) -> Result {
    let align = description.get().map_or(0, |it| it.align as usize);
    if align != 0 && !align.is_power_of_two() {
        return Err(Error::new(format_args!(
            "an alignment must be a power of two, and {align} is not"
        )));
    }
    let device = context.get()?.device.own;
    to.put_with(|| {
        Ok(ADDRESSES
            .allocate_aligned(device, kind, bytes.max(1), align.max(1))?
            .expose_provenance())
    })
}

pub(crate) fn allocate_host(
    context: Handle<Context>,
    description: Description,
    _pool: Unused,
    bytes: usize,
    to: Out<usize>,
) -> Result {
    allocate(context, MemoryKind::Pinned, description, bytes, to)
}

pub(crate) fn allocate_device(
    context: Handle<Context>,
    _device: Unused,
    description: Description,
    _pool: Unused,
    bytes: usize,
    to: Out<usize>,
) -> Result {
    allocate(context, MemoryKind::Device, description, bytes, to)
}

pub(crate) fn allocate_shared(
    context: Handle<Context>,
    _device: Unused,
    description: Description,
    _pool: Unused,
    bytes: usize,
    to: Out<usize>,
) -> Result {
    allocate(context, MemoryKind::Managed, description, bytes, to)
}

pub(crate) fn free(_context: Unused, address: usize) -> Result {
    if ADDRESSES.free(address) {
        return Ok(());
    }
    Err(Error::new(format_args!(
        "{address:#x} has been freed, or is not the start of an allocation"
    )))
}

pub(crate) fn info(context: Handle<Context>, address: usize, name: u32) -> Result<Answer> {
    let device = &context.get()?.device;
    let region = ADDRESSES
        .allocation_at(address)
        .filter(|region| region.device.number() == device.own.number());
    match (name, region) {
        (usm_info::TYPE, None) => Answer::of(usm_type::UNKNOWN),
        (usm_info::TYPE, Some(region)) => Answer::of(match region.kind {
            MemoryKind::Pinned => usm_type::HOST,
            MemoryKind::Managed => usm_type::SHARED,
            _ => usm_type::DEVICE,
        }),
        (_, None) => {
            Err(Error::new(format_args!("{address:#x} is in no allocation of this context")))
        }
        (usm_info::BASE_PTR, Some(region)) => Answer::of(region.range.start),
        (usm_info::SIZE, Some(region)) => Answer::of(region.range.len()),
        (usm_info::DEVICE, _) => Answer::of(device.address()),
        _ => Answer::unsupported(),
    }
}

/// Any address, as a queue would reach it.
pub(crate) fn side(queue: &Queue, address: usize) -> Side {
    let Some(region) = ADDRESSES.allocation_at(address) else {
        return Side::new(None, address, usize::MAX - address);
    };
    let own = queue.device().own;
    let device = match region.kind {
        _ if region.is_reached_by(own) => Some(own),
        MemoryKind::Device => Some(region.device),
        _ => None,
    };
    Side::new(device.map(|device| device.runtime()), address, region.range.end - address)
}

fn rows(queue: &Queue, address: usize, pitch: usize) -> Side {
    side(queue, address).at(Corner { x: 0, y: 0, z: 0 }, [pitch, 0])
}

pub(crate) fn copy(queue: &Queue, blocks: bool, to: usize, from: usize, bytes: usize) -> Result {
    copy_rows(queue, blocks, to, 0, from, 0, bytes, 1)
}

#[expect(clippy::too_many_arguments, reason = "they are C's")]
pub(crate) fn copy_rows(
    queue: &Queue,
    blocks: bool,
    to: usize,
    to_pitch: usize,
    from: usize,
    from_pitch: usize,
    width: usize,
    height: usize,
) -> Result {
    copies::between(
        &queue.runtime,
        rows(queue, to, to_pitch),
        rows(queue, from, from_pitch),
        Extent::rows(width, height),
    )?;
    queue.wait_if(blocks)
}

pub(crate) fn fill(
    queue: &Queue,
    to: usize,
    length: usize,
    pattern: In<u8>,
    bytes: usize,
) -> Result {
    // SAFETY: the length came with the pattern.
    copies::repeat(queue, side(queue, to), unsafe { pattern.slice(length) }?, bytes)
}

/// This release has one flag, which means to the device.
pub(crate) fn prefetch(queue: &Queue, start: usize, bytes: usize, _flags: u32) -> Result {
    let region = ADDRESSES.allocation_at(start).filter(|it| it.is_moved_by(queue.device().own));
    let bytes = region.map_or(0, |region| bytes.min(region.range.end - start));
    if bytes > 0 {
        let start = ptr::with_exposed_provenance(start);
        // SAFETY: it is managed memory that the device reaches, and a later free outlasts the queue's work.
        unsafe { unmanaged::prefetch(&queue.runtime, start, bytes, Destination::Device) }?;
    }
    Ok(())
}

pub(crate) fn advise(
    queue: Handle<Queue>,
    _start: Unused,
    _bytes: usize,
    _advice: u32,
    event: Out<Handle<Event>>,
) -> Result {
    queue::submit(queue, &[], event, queue::mark)
}
