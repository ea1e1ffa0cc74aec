//! Events.
#![allow(unsafe_code)]

use super::queue::QUEUES;
use crate::error::{Error, Result};
use crate::machine::{self, Device};
use crate::table::{Ref, Table};
use crate::types::{Errc, EventHandle, EventHandleKind, EventProperties, QueueHandle};

static EVENTS: Table<EventHandleKind, Event> = Table::new();

struct Event {
    queue: QueueHandle,
    device: &'static Device,
    runtime: offload::Event,
}

pub(crate) fn create_event(handle: QueueHandle) -> Result<EventHandle> {
    let queue = QUEUES.get(handle)?;
    EVENTS.insert(Event { queue: handle, device: queue.device, runtime: queue.runtime.event()? })
}

pub(crate) fn destroy_event(event: EventHandle) -> Result<()> {
    EVENTS.remove(event).map(drop)
}

pub(super) fn destroy_events() {
    EVENTS.clear();
}

pub(crate) fn sync_event(event: EventHandle) -> Result<()> {
    // Another thread may destroy the event meanwhile, without waiting for this one.
    let event = EVENTS.get(event)?.runtime.clone();
    Ok(event.wait()?)
}

/// # Safety
///
/// `events` must be readable for `count` handles.
pub(crate) unsafe fn wait_events(
    queue: QueueHandle,
    events: *const EventHandle,
    count: usize,
) -> Result<()> {
    let queue = QUEUES.get(queue)?;
    let find = |at| {
        // SAFETY: the caller's promise.
        let handle = unsafe { events.add(at).read_unaligned() }.non_null();
        let null = || Error::new(Errc::InvalidNullHandle, format_args!("Events[{at}] is null"));
        let event = EVENTS.get(handle.ok_or_else(null)?)?;
        if event.device.platform() != queue.device.platform() {
            return Err(machine::not_owned(queue.device, &format!("Events[{at}]"), event.device));
        }
        Ok(event.runtime.clone())
    };
    // One bad event refuses the whole call.
    let events = (0..count).map(find).collect::<Result<Vec<_>>>()?;
    Ok(events.iter().try_for_each(|event| queue.runtime.wait_for(event))?)
}

pub(crate) fn event_properties(event: EventHandle) -> Result<Ref<'static, impl EventProperties>> {
    EVENTS.get(event)
}

impl EventProperties for Event {
    fn queue(&self) -> Result<QueueHandle> {
        Ok(self.queue)
    }

    fn is_complete(&self) -> Result<bool> {
        Ok(self.runtime.is_complete()?)
    }
}
