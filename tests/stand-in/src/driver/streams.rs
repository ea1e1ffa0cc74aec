//! Streams, events and callbacks.

use std::ffi::{c_int, c_uint};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::schedule::{self, HARDWARE_QUEUES, Operation, Position, Stream};
use super::state::{Guard, State, find, is_cuda, lock};
use super::{Handle, INVALID_HANDLE, INVALID_VALUE, NOT_READY, Outcome, give, require, violation};

const EVENT_DISABLE_TIMING: c_uint = 2;

pub(super) type Callback = unsafe extern "C" fn(stream: Handle, status: c_int, data: usize);

pub(super) struct Event {
    pub(super) device: usize,
    is_timed: bool,
    /// Whether a thread is waiting for it under HIP, which holds the event's lock meanwhile.
    is_locked: bool,
    /// Its latest record, and when that was reached.
    record: Option<(Position, Arc<OnceLock<Instant>>)>,
}

impl State {
    fn stream_even_if_lost(&mut self, handle: Handle) -> &mut Stream {
        match self.streams.get(&handle) {
            Some(stream) if !stream.is_destroyed => self.check_owner("stream", stream.device),
            _ if handle == 0 => violation!("the null stream is not ordered against the others"),
            _ => violation!("{handle:#x} is not a live stream"),
        }
        self.streams.get_mut(&handle).expect("it was there just now")
    }

    /// The end of a stream of the current device.
    pub(super) fn end_of(&mut self, stream: Handle) -> Position {
        (stream, self.stream_even_if_lost(stream).submitted)
    }

    pub(super) fn enqueue(&mut self, stream: Handle, operation: Operation) -> Outcome<Position> {
        self.end_of(stream);
        let (device, queue) = (self.current()?, self.streams[&stream].hardware_queue);
        // Under HIP, a callback holds back all later work of its hardware queue.
        let barrier = self.devices[device].last_callbacks[queue];
        if barrier.0 != stream && !schedule::poll(self, barrier) {
            self.stream_even_if_lost(stream).push(Operation::Wait(barrier));
        }
        let is_barrier = !is_cuda() && matches!(operation, Operation::Callback(_));
        self.stream_even_if_lost(stream).push(operation);
        let end = self.end_of(stream);
        if is_barrier {
            self.devices[device].last_callbacks[queue] = end;
        }
        Ok(end)
    }

    fn own_event(&self, handle: Handle) -> &Event {
        let event = find(&self.events, "event", handle);
        self.check_owner("event", event.device);
        event
    }
}

impl Event {
    /// An event that was never recorded counts as reached.
    fn position(&self) -> Position {
        self.record.as_ref().map_or((0, 0), |(position, _)| *position)
    }
}

/// The driver's state, once the lock of an event is free.
fn lock_for(event: Handle) -> Guard {
    schedule::sleep_while(lock(), |state| find(&state.events, "event", event).is_locked)
}

pub(super) unsafe fn create(to: *mut Handle, flags: c_uint) -> Outcome {
    let mut state = lock();
    let (device, handle) = (state.current()?, state.new_handle());
    require(flags <= 1, INVALID_VALUE)?;
    state.devices[device].streams_made += 1;
    let hardware_queue = state.devices[device].streams_made % HARDWARE_QUEUES;
    state.streams.insert(handle, Stream::new(device, hardware_queue));
    give(to, handle)
}

/// Its work goes on, and is not waited for.
pub(super) unsafe fn destroy(stream: Handle) -> Outcome {
    let mut state = lock();
    state.stream_even_if_lost(stream).is_destroyed = true;
    state.current().map(drop)
}

pub(super) unsafe fn query(stream: Handle) -> Outcome {
    let mut state = lock();
    let end = state.end_of(stream);
    state.current()?;
    require(schedule::poll(&mut state, end), NOT_READY)
}

pub(super) unsafe fn synchronize(stream: Handle) -> Outcome {
    let mut state = lock();
    let end = state.end_of(stream);
    schedule::reach(state, end).1
}

pub(super) unsafe fn synchronize_device() -> Outcome {
    let state = lock();
    let device = state.current()?;
    schedule::reach_all(state, device).current().map(drop)
}

/// The event may be another device's. The wait is for its record as of now.
pub(super) unsafe fn wait_event(stream: Handle, event: Handle, flags: c_uint) -> Outcome {
    let mut state = lock_for(event);
    require(flags == 0, INVALID_VALUE)?;
    let position = find(&state.events, "event", event).position();
    state.enqueue(stream, Operation::Wait(position)).map(drop)
}

pub(super) unsafe fn add_callback(
    stream: Handle,
    callback: Callback,
    data: usize,
    flags: c_uint,
) -> Outcome {
    require(flags == 0, INVALID_VALUE)?;
    let call = move |status| callback(stream, status, data);
    lock().enqueue(stream, Operation::Callback(Box::new(call))).map(drop)
}

pub(super) unsafe fn create_event(to: *mut Handle, flags: c_uint) -> Outcome {
    let mut state = lock();
    let (device, handle) = (state.current()?, state.new_handle());
    require(flags <= 3, INVALID_VALUE)?;
    let is_timed = flags & EVENT_DISABLE_TIMING == 0;
    state.events.insert(handle, Event { device, is_timed, is_locked: false, record: None });
    give(to, handle)
}

pub(super) unsafe fn destroy_event(event: Handle) -> Outcome {
    let mut state = lock();
    state.own_event(event);
    state.events.remove(&event);
    state.current().map(drop)
}

pub(super) unsafe fn record(event: Handle, stream: Handle) -> Outcome {
    let (mut state, time) = (lock_for(event), Arc::new(OnceLock::new()));
    state.own_event(event);
    let reached = time.clone();
    let note = move || _ = reached.set(Instant::now());
    let position = state.enqueue(stream, Operation::Work(Box::new(note), Vec::new()))?;
    state.events.entry(event).and_modify(|event| event.record = Some((position, time)));
    Ok(())
}

pub(super) unsafe fn query_event(event: Handle) -> Outcome {
    let mut state = lock_for(event);
    let position = state.own_event(event).position();
    state.current()?;
    require(schedule::poll(&mut state, position), NOT_READY)
}

pub(super) unsafe fn synchronize_event(event: Handle) -> Outcome {
    let mut state = lock_for(event);
    let position = state.own_event(event).position();
    state.events.entry(event).and_modify(|event| event.is_locked = !is_cuda());
    let (mut state, outcome) = schedule::reach(state, position);
    state.events.entry(event).and_modify(|event| event.is_locked = false);
    schedule::wake_sleepers();
    outcome.and(state.current().map(drop))
}

pub(super) unsafe fn elapsed(to: *mut f32, start: Handle, end: Handle) -> Outcome {
    let state = lock();
    state.current()?;
    let time = |event| match state.own_event(event) {
        Event { is_timed: true, record: Some((_, time)), .. } => time.get().ok_or(NOT_READY),
        _ => Err(INVALID_HANDLE),
    };
    let (start, end) = (*time(start)?, *time(end)?);
    give(to, 1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32()))
}
