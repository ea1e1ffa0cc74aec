//! Copies and fills of lines, rectangles and boxes, and the commands that make them for buffers.
#![allow(unsafe_code)]

use std::ptr;

use offload::unmanaged::{self, Place};

use crate::abi::structs::{Corner, Extent};
use crate::abi::{Handle, In};
use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::queue::Queue;
use crate::usm;

/// Where a copy reads or writes.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    /// There is none for the program's own memory.
    device: Option<&'static offload::Device>,
    start: usize,
    /// The bytes from there to the end of the allocation, or of all addresses.
    room: usize,
    /// From one row to the next, and from one slice to the next. With 0 they have no gaps.
    pitches: [usize; 2],
    corner: Corner,
}

impl Side {
    pub(crate) fn new(device: Option<&'static offload::Device>, start: usize, room: usize) -> Self {
        Self { device, start, room, pitches: [0; 2], corner: Corner { x: 0, y: 0, z: 0 } }
    }

    pub(crate) fn after(self, bytes: usize) -> Self {
        self.at(Corner { x: bytes, y: 0, z: 0 }, [0; 2])
    }

    pub(crate) fn at(self, corner: Corner, pitches: [usize; 2]) -> Self {
        Self { corner, pitches, ..self }
    }

    /// The address of the first byte of some extent that is not empty, and the pitches.
    fn resolve(self, extent: Extent) -> Result<(usize, [usize; 2])> {
        let Self { corner, pitches: [row, slice], .. } = self;
        let row = if row == 0 { extent.width } else { row };
        let slice = if slice == 0 { row.saturating_mul(extent.height) } else { slice };
        let offset = |x: usize, y: usize, z: usize| {
            x.saturating_add(y.saturating_mul(row)).saturating_add(z.saturating_mul(slice))
        };
        let first = offset(corner.x, corner.y, corner.z);
        let end = first.saturating_add(offset(extent.width, extent.height - 1, extent.depth - 1));
        if end > self.room || self.start == 0 {
            return Err(Error::new(format_args!(
                "a command reaches {end} bytes into the {} at {:#x}",
                self.room, self.start
            )));
        }
        Ok((self.start + first, [row, slice]))
    }
}

impl Extent {
    pub(crate) fn rows(width: usize, height: usize) -> Self {
        Self { width, height, depth: 1 }
    }

    pub(crate) fn line(bytes: usize) -> Self {
        Self::rows(bytes, 1)
    }
}

/// Calls `each` with the addresses and the length of each run of bytes. Rows with no gaps are one run.
fn for_each_run<const N: usize>(
    sides: [Side; N],
    extent: Extent,
    mut each: impl FnMut([*mut u8; N], usize) -> Result,
) -> Result {
    let Extent { mut width, height, depth } = extent;
    if [width, height, depth].contains(&0) {
        return Ok(());
    }
    let (mut places, mut counts) = ([(0, [0; 2]); N], [height, depth]);
    for (place, side) in places.iter_mut().zip(sides) {
        *place = side.resolve(extent)?;
    }
    for (axis, count) in counts.iter_mut().enumerate() {
        if *count > 1 && places.iter().any(|(_, pitches)| pitches[axis] != width) {
            break;
        }
        (width, *count) = (width * *count, 1);
    }
    let address = |(start, [row, slice]): (usize, [usize; 2]), y: usize, z: usize| {
        start + y * row + z * slice
    };
    let mut runs = (0..counts[1]).flat_map(|z| (0..counts[0]).map(move |y| (y, z)));
    runs.try_for_each(|(y, z)| {
        each(places.map(|place| ptr::with_exposed_provenance_mut(address(place, y, z))), width)
    })
}

pub(crate) fn between(queue: &offload::Queue, to: Side, from: Side, extent: Extent) -> Result {
    let host = offload::Device::host()?;
    let place = |side: Side, start: *mut u8| Place::new(side.device.unwrap_or(&host), start);
    for_each_run([to, from], extent, |[there, here], bytes| {
        // SAFETY: each side is within its allocation, or else the program vouches for it. SYCL orders the uses of both.
        Ok(unsafe { unmanaged::copy(queue, place(to, there), place(from, here), bytes) }?)
    })
}

pub(crate) fn repeat(queue: &Queue, to: Side, pattern: &[u8], bytes: usize) -> Result {
    if to.device != Some(queue.runtime.device()) && !queue.device().own.is_host() {
        return Err(Error::new(format_args!(
            "{:#x} cannot be filled: it is no allocation of the queue's context",
            to.start
        )));
    }
    for_each_run([to], Extent::line(bytes), |[start], bytes| {
        // SAFETY: as for a copy, and the queue's device reaches it.
        Ok(unsafe { unmanaged::fill(&queue.runtime, start, pattern, bytes) }?)
    })
}

pub(crate) fn read(
    queue: &Queue,
    buffer: Handle<Buffer>,
    blocks: bool,
    offset: usize,
    bytes: usize,
    to: usize,
) -> Result {
    between(
        &queue.runtime,
        usm::side(queue, to),
        buffer.get()?.side().after(offset),
        Extent::line(bytes),
    )?;
    queue.wait_if(blocks)
}

pub(crate) fn write(
    queue: &Queue,
    buffer: Handle<Buffer>,
    blocks: bool,
    offset: usize,
    bytes: usize,
    from: usize,
) -> Result {
    between(
        &queue.runtime,
        buffer.get()?.side().after(offset),
        usm::side(queue, from),
        Extent::line(bytes),
    )?;
    queue.wait_if(blocks)
}

pub(crate) fn copy(
    queue: &Queue,
    from: Handle<Buffer>,
    to: Handle<Buffer>,
    from_offset: usize,
    to_offset: usize,
    bytes: usize,
) -> Result {
    between(
        &queue.runtime,
        to.get()?.side().after(to_offset),
        from.get()?.side().after(from_offset),
        Extent::line(bytes),
    )
}

pub(crate) fn fill(
    queue: &Queue,
    buffer: Handle<Buffer>,
    pattern: In<u8>,
    length: usize,
    offset: usize,
    bytes: usize,
) -> Result {
    // SAFETY: the length came with the pattern.
    repeat(queue, buffer.get()?.side().after(offset), unsafe { pattern.slice(length) }?, bytes)
}

/// Reads a box of a buffer, or with `WRITES` writes one.
#[expect(clippy::too_many_arguments, reason = "they are C's")]
pub(crate) fn exchange_box<const WRITES: bool>(
    queue: &Queue,
    buffer: Handle<Buffer>,
    blocks: bool,
    in_buffer: Corner,
    in_host: Corner,
    extent: Extent,
    buffer_row: usize,
    buffer_slice: usize,
    host_row: usize,
    host_slice: usize,
    host: usize,
) -> Result {
    let buffer = buffer.get()?.side().at(in_buffer, [buffer_row, buffer_slice]);
    let host = usm::side(queue, host).at(in_host, [host_row, host_slice]);
    let (to, from) = if WRITES { (buffer, host) } else { (host, buffer) };
    between(&queue.runtime, to, from, extent)?;
    queue.wait_if(blocks)
}

#[expect(clippy::too_many_arguments, reason = "they are C's")]
pub(crate) fn copy_box(
    queue: &Queue,
    from: Handle<Buffer>,
    to: Handle<Buffer>,
    from_corner: Corner,
    to_corner: Corner,
    extent: Extent,
    from_row: usize,
    from_slice: usize,
    to_row: usize,
    to_slice: usize,
) -> Result {
    let from = from.get()?.side().at(from_corner, [from_row, from_slice]);
    between(&queue.runtime, to.get()?.side().at(to_corner, [to_row, to_slice]), from, extent)
}
