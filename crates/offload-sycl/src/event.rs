//! Events, and their times. A device's clock is given as the host's, in nanoseconds.
#![allow(unsafe_code)]

use std::sync::LazyLock;
use std::time::Instant;

use crate::abi::numbers::error::PROFILING_INFO_NOT_AVAILABLE;
use crate::abi::numbers::{event_info, event_status, profiling_info};
use crate::abi::{Handle, In, Out, Shared, Unused};
use crate::answer::Answer;
use crate::error::Result;
use crate::queue::Queue;

pub(crate) struct Event {
    pub(crate) queue: Shared<Queue>,
    /// It has one if its queue is profiling.
    pub(crate) start: Option<Start>,
    pub(crate) end: offload::Event,
}

/// The point before a command, and when that was submitted.
pub(crate) struct Start {
    mark: offload::Event,
    submitted: u64,
}

/// A moment that is known by both clocks.
pub(crate) struct Epoch {
    mark: offload::Event,
    time: u64,
}

/// It is never 0, which DPC++'s runtime takes for no time.
fn now() -> u64 {
    static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
    FIRST.elapsed().as_nanos() as u64 + 1
}

impl Start {
    pub(crate) fn now(queue: &offload::Queue) -> Result<Self> {
        Ok(Self { submitted: now(), mark: queue.timed_event()? })
    }
}

impl Epoch {
    /// `queue` is idle.
    pub(crate) fn now(queue: &offload::Queue) -> Result<Self> {
        let (time, mark) = (now(), queue.timed_event()?);
        mark.wait()?;
        Ok(Self { mark, time })
    }
}

pub(crate) fn read_clocks(_device: Unused, of_device: Out<u64>, of_host: Out<u64>) -> Result {
    let time = now();
    of_device.offer(time);
    of_host.offer(time);
    Ok(())
}

/// All are waited for, even after one has failed.
pub(crate) fn wait(count: u32, events: In<Handle<Event>>) -> Result {
    // SAFETY: the count came with the list.
    let events = unsafe { events.slice(count as usize) }?;
    let mut outcome = Ok(());
    for event in events {
        outcome = outcome.and(event.get()?.end.wait().map_err(From::from));
    }
    outcome
}

pub(crate) fn info(handle: Handle<Event>, name: u32) -> Result<Answer> {
    let event = handle.get()?;
    match name {
        event_info::COMMAND_QUEUE => Answer::of(event.queue.address()),
        event_info::CONTEXT => Answer::of(event.queue.context.address()),
        event_info::COMMAND_EXECUTION_STATUS if event.end.is_complete()? => {
            Answer::of(event_status::COMPLETE)
        }
        event_info::COMMAND_EXECUTION_STATUS => Answer::of(event_status::SUBMITTED),
        event_info::REFERENCE_COUNT => Answer::of(handle.references()?),
        _ => Answer::unsupported(),
    }
}

pub(crate) fn time(event: Handle<Event>, name: u32) -> Result<Answer> {
    let event = event.get()?;
    let (start, epoch) = event
        .start
        .as_ref()
        .zip(event.queue.device().epoch.get())
        .ok_or(PROFILING_INFO_NOT_AVAILABLE)?;
    let between = |earlier, later: &offload::Event| {
        later.elapsed_since(earlier).map(|time| time.as_nanos() as u64)
    };
    // The clocks drift apart, and a driver measures long times coarsely.
    let started =
        || between(&epoch.mark, &start.mark).map(|since| start.submitted.max(epoch.time + since));
    match name {
        profiling_info::QUEUED | profiling_info::SUBMIT => Answer::of(start.submitted),
        profiling_info::START => Answer::of(started()?),
        profiling_info::END | profiling_info::COMPLETE => {
            Answer::of(started()? + between(&start.mark, &event.end)?)
        }
        _ => Answer::unsupported(),
    }
}
