//! Events.
#![allow(unsafe_code)]

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::queue::QUEUES;
use crate::error::{Error, Result};
use crate::machine::{self, Device};
use crate::table::{Ref, Table};
use crate::types::{Errc, EventFlags, EventHandle, EventHandleKind, EventProperties, QueueHandle};

static EVENTS: Table<EventHandleKind, Event> = Table::new();

#[derive(Clone)]
struct Event {
    queue: QueueHandle,
    device: &'static Device,
    runtime: offload::Event,
    clock: Clock,
}

/// What gives an event its time.
#[derive(Clone)]
enum Clock {
    None,
    Device,
    /// A host function just before the event, on a device that has no clock.
    Host(Arc<OnceLock<Instant>>),
}

pub(crate) fn create_event(handle: QueueHandle) -> Result<EventHandle> {
    create_event_with_flags(handle, EventFlags::None)
}

pub(crate) fn create_event_with_flags(
    handle: QueueHandle,
    flags: EventFlags,
) -> Result<EventHandle> {
    let queue = QUEUES.get(handle)?;
    let (runtime, clock) = match flags {
        EventFlags::None => (queue.runtime.event()?, Clock::None),
        EventFlags::EnableProfiling if queue.device.info().features.timed_events => {
            (queue.runtime.timed_event()?, Clock::Device)
        }
        EventFlags::EnableProfiling => {
            let time = Arc::new(OnceLock::new());
            let clock = Clock::Host(time.clone());
            queue.runtime.call(move || _ = time.set(Instant::now()))?;
            (queue.runtime.event()?, clock)
        }
    };
    EVENTS.insert(Event { queue: handle, device: queue.device, runtime, clock })
}

pub(crate) fn get_event_elapsed_time(start: EventHandle, end: EventHandle) -> Result<f32> {
    // The two may be one, and another thread may destroy either without waiting for this one.
    let copy = |event| EVENTS.get(event).map(|it| Event::clone(&it));
    let (start, end) = (copy(start)?, copy(end)?);
    machine::check_owns(end.device, "StartEvent", start.device)?;
    let elapsed = match (&start.clock, &end.clock) {
        (Clock::Device, Clock::Device) => end.runtime.elapsed_since(&start.runtime)?,
        (Clock::Host(from), Clock::Host(to)) => {
            start.runtime.wait()?;
            end.runtime.wait()?;
            let lost = || Error::new(Errc::BackendFailure, "the device failed before an event");
            let (from, to) = from.get().zip(to.get()).ok_or_else(lost)?;
            to.saturating_duration_since(*from)
        }
        (clock, _) => {
            let name = if matches!(clock, Clock::None) { "StartEvent" } else { "EndEvent" };
            let message = format_args!(
                "{name} has no time; make it with olCreateEventWithFlags and OL_EVENT_FLAGS_ENABLE_PROFILING"
            );
            return Err(Error::new(Errc::InvalidArgument, message));
        }
    };
    Ok(elapsed.as_secs_f32() * 1e3)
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
