//! Queues. Each runs its work in order, which an out-of-order queue may do too.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

use offload::ErrorKind;
use offload_bindings::Draining;

use crate::abi::numbers::{queue_flag, queue_info};
use crate::abi::structs::QueueProperties;
use crate::abi::{Handle, In, Object, Out, Shared, Unused};
use crate::answer::Answer;
use crate::device::{Context, Device};
use crate::error::{self, Result};
use crate::event::{Epoch, Event, Start};

pub(crate) struct Queue {
    pub(crate) context: Shared<Context>,
    pub(crate) runtime: ManuallyDrop<offload::Queue>,
    flags: u32,
}

impl Queue {
    pub(crate) fn device(&self) -> &Device {
        &self.context.device
    }

    /// Ends a command that may be asked to block.
    pub(crate) fn wait_if(&self, blocks: bool) -> Result {
        if blocks { Ok(self.runtime.sync()?) } else { Ok(()) }
    }

    fn is_profiling(&self) -> bool {
        self.flags & queue_flag::PROFILING_ENABLE != 0
    }
}

/// SYCL's destructor does not wait.
impl Drop for Queue {
    fn drop(&mut self) {
        static DRAINING: Draining = Draining::new();
        // SAFETY: nothing uses the field again.
        DRAINING.add(unsafe { ManuallyDrop::take(&mut self.runtime) });
        DRAINING.collect(|idle| {
            // A kernel may have failed with nobody waiting.
            let is_kernels = |error: &offload::Error| {
                matches!(error.kind(), ErrorKind::KernelPanic | ErrorKind::Finding)
            };
            idle.sync().err().filter(is_kernels).inspect(|error| error::print(error));
        });
    }
}

pub(crate) fn create(
    context: Handle<Context>,
    _device: Unused,
    properties: In<QueueProperties>,
    to: Out<Handle<Queue>>,
) -> Result {
    let (context, flags) = (context.share()?, properties.get().map_or(0, |it| it.flags));
    let queue =
        Queue { runtime: ManuallyDrop::new(context.device.own.runtime().queue()?), context, flags };
    if queue.is_profiling() && queue.device().epoch.get().is_none() {
        _ = queue.device().epoch.set(Epoch::now(&queue.runtime)?);
    }
    to.put_with(|| Ok(Handle::give(Object::new(queue))))
}

pub(crate) fn info(handle: Handle<Queue>, name: u32) -> Result<Answer> {
    let queue = handle.get()?;
    match name {
        queue_info::CONTEXT => Answer::of(queue.context.address()),
        queue_info::DEVICE => Answer::of(queue.context.device.address()),
        queue_info::FLAGS => Answer::of(queue.flags),
        queue_info::REFERENCE_COUNT => Answer::of(handle.references()?),
        queue_info::EMPTY => Answer::of(queue.runtime.is_idle()?),
        _ => Answer::unsupported(),
    }
}

pub(crate) fn finish(queue: Handle<Queue>) -> Result {
    queue.get()?.wait_if(true)
}

/// What surrounds every command.
#[inline]
pub(crate) fn submit(
    handle: Handle<Queue>,
    waits: &[Handle<Event>],
    event: Out<Handle<Event>>,
    command: impl FnOnce(&Queue) -> Result,
) -> Result {
    let queue = handle.get()?;
    for earlier in waits {
        let earlier = earlier.get()?;
        if earlier.queue.address() != queue.address() {
            queue.runtime.wait_for(&earlier.end)?;
        }
    }
    if !event.is_wanted() {
        return command(queue);
    }
    let start = queue.is_profiling().then(|| Start::now(&queue.runtime)).transpose()?;
    command(queue)?;
    let end = if start.is_some() { queue.runtime.timed_event() } else { queue.runtime.event() }?;
    event.put(Handle::give(Object::new(Event { queue: handle.share()?, start, end })))
}

/// A marker or a barrier, whose event is all that it has.
pub(crate) fn mark(_queue: &Queue) -> Result {
    Ok(())
}

pub(crate) fn mark_with_hints(_queue: &Queue, _hints: Unused) -> Result {
    Ok(())
}
