//! Buffers. On the host, one that the program has memory for is that memory.
#![allow(unsafe_code)]

use offload::MemoryKind;
use offload::unmanaged::Memory;
use offload_core::sync::Mutex;

use crate::abi::numbers::error::INVALID_NULL_POINTER;
use crate::abi::numbers::{map_flag, mem_flag, mem_info};
use crate::abi::structs::{BufferProperties, BufferRegion, Extent};
use crate::abi::{Handle, In, Object, Out, Shared};
use crate::answer::Answer;
use crate::copies::{self, Side};
use crate::device::Context;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::queue::{self, Queue};

pub(crate) struct Buffer {
    context: Shared<Context>,
    /// Its address on the device.
    pub(crate) start: usize,
    bytes: usize,
    /// Where the host sees it while it is mapped, if that is fixed.
    on_host: Option<usize>,
    mappings: Mutex<Vec<Mapping>>,
    _memory: Option<Memory>,
    _parent: Option<Shared<Buffer>>,
}

struct Mapping {
    start: usize,
    offset: usize,
    bytes: usize,
    is_written: bool,
    _memory: Option<Memory>,
}

impl Buffer {
    pub(crate) fn side(&self) -> Side {
        Side::new(Some(self.context.device.own.runtime()), self.start, self.bytes)
    }

    fn check(&self, offset: usize, bytes: usize) -> Result {
        if offset.saturating_add(bytes) > self.bytes {
            return Err(Error::new(format_args!(
                "a buffer of {} bytes has no {bytes} at {offset}",
                self.bytes
            )));
        }
        Ok(())
    }
}

pub(crate) fn create(
    context: Handle<Context>,
    flags: u32,
    bytes: usize,
    properties: In<BufferProperties>,
    to: Out<Handle<Buffer>>,
) -> Result {
    let context = context.share()?;
    let device = context.device.own;
    let host = properties.get().map(|it| it.host).filter(|&host| host != 0);
    let with =
        |flag: u32| (flags & flag != 0).then(|| host.ok_or(INVALID_NULL_POINTER)).transpose();
    let (used, copied) =
        (with(mem_flag::USE_HOST_POINTER)?, with(mem_flag::ALLOC_COPY_HOST_POINTER)?);

    let (start, memory) = match used {
        Some(host) if device.is_host() => (host, None),
        _ => {
            let memory = Memory::new(device.runtime(), MemoryKind::Device, bytes.max(1))?;
            (memory.as_ptr().expose_provenance(), Some(memory))
        }
    };
    let on_host = used.or(device.is_host().then_some(start));
    let buffer = Buffer {
        context,
        start,
        bytes,
        on_host,
        mappings: Mutex::default(),
        _memory: memory,
        _parent: None,
    };
    if let Some(contents) = used.or(copied).filter(|&host| host != start) {
        let queue = device.runtime().queue()?;
        copies::between(
            &queue,
            buffer.side(),
            Side::new(None, contents, bytes),
            Extent::line(bytes),
        )?;
        queue.sync()?;
    }
    to.put_with(|| Ok(Handle::give(Object::new(buffer))))
}

pub(crate) fn partition(
    parent: Handle<Buffer>,
    _flags: u32,
    _way: u32,
    region: In<BufferRegion>,
    to: Out<Handle<Buffer>>,
) -> Result {
    let (parent, BufferRegion { origin, size, .. }) =
        (parent.share()?, region.get().ok_or(INVALID_NULL_POINTER)?);
    parent.check(origin, size)?;
    let part = Buffer {
        context: parent.context.clone(),
        start: parent.start + origin,
        bytes: size,
        on_host: parent.on_host.map(|host| host + origin),
        mappings: Mutex::default(),
        _memory: None,
        _parent: Some(parent),
    };
    to.put_with(|| Ok(Handle::give(Object::new(part))))
}

pub(crate) fn info(buffer: Handle<Buffer>, name: u32) -> Result<Answer> {
    match name {
        mem_info::SIZE => Answer::of(buffer.get()?.bytes),
        mem_info::CONTEXT => Answer::of(buffer.get()?.context.address()),
        mem_info::REFERENCE_COUNT => Answer::of(buffer.references()?),
        _ => Answer::unsupported(),
    }
}

/// A copy to the address that it comes from does nothing, so on the host a mapping is free.
#[expect(clippy::too_many_arguments, reason = "they are C's")]
pub(crate) fn map(
    queue: Handle<Queue>,
    buffer: Handle<Buffer>,
    blocks: bool,
    flags: u32,
    offset: usize,
    bytes: usize,
    count: u32,
    waits: In<Handle<Event>>,
    event: Out<Handle<Event>>,
    to: Out<usize>,
) -> Result {
    // SAFETY: the count came with the list.
    let (buffer, waits) = (buffer.get()?, unsafe { waits.slice(count as usize) }?);
    buffer.check(offset, bytes)?;
    let (start, memory) = match buffer.on_host {
        Some(host) => (host + offset, None),
        None => {
            let memory = Memory::new(&offload::Device::host()?, MemoryKind::Device, bytes.max(1))?;
            (memory.as_ptr().expose_provenance(), Some(memory))
        }
    };
    to.put(start)?;
    queue::submit(queue, waits, event, |queue| {
        if flags & (map_flag::READ | map_flag::WRITE) != 0 {
            copies::between(
                &queue.runtime,
                Side::new(None, start, bytes),
                buffer.side().after(offset),
                Extent::line(bytes),
            )?;
        }
        let is_written = flags & (map_flag::WRITE | map_flag::WRITE_INVALIDATE_REGION) != 0;
        buffer.mappings.lock().push(Mapping { start, offset, bytes, is_written, _memory: memory });
        queue.wait_if(blocks)
    })
}

pub(crate) fn unmap(queue: &Queue, buffer: Handle<Buffer>, start: usize) -> Result {
    let buffer = buffer.get()?;
    let found = buffer.mappings.lock().extract_if(.., |mapping| mapping.start == start).next();
    let mapping =
        found.ok_or_else(|| Error::new(format_args!("the buffer is not mapped at {start:#x}")))?;
    let written = Extent::line(if mapping.is_written { mapping.bytes } else { 0 });
    copies::between(
        &queue.runtime,
        buffer.side().after(mapping.offset),
        Side::new(None, start, mapping.bytes),
        written,
    )
}
