//! One queue's spans, from their submission until their times can be read.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use offload_core::sync::{Mutex, MutexGuard, rank};
use offload_core::{Queue, Result, Submission, Timestamp};

use super::span::{Activity, Span};
use super::{DeviceProfile, next_number};

pub(super) struct Track {
    pub(super) device: &'static DeviceProfile,
    number: u64,
    name: String,
    /// Held from a span's first timestamp to its last, to keep other threads' work out of it.
    turn: Mutex<(), { rank::TURN }>,
    spans: Mutex<Spans, { rank::SPANS }>,
    pub(super) queue: Box<dyn Queue>,
}

#[derive(Default)]
struct Spans {
    /// In the order of their ends. Each submission and each wait clears out those that are complete.
    in_flight: VecDeque<InFlight>,
    /// The end of the last one that was reported.
    reported: Option<Duration>,
}

struct InFlight {
    activity: Activity,
    start: Box<dyn Timestamp>,
    end: Box<dyn Timestamp>,
    submission: Submission,
}

impl Track {
    pub(super) fn new(device: &'static DeviceProfile, name: String, queue: Box<dyn Queue>) -> Self {
        let (turn, spans) = Default::default();
        Self { device, number: next_number(), name, turn, spans, queue }
    }

    pub(super) fn take_turn(&self) -> MutexGuard<'_, ()> {
        self.turn.lock()
    }

    /// Submits work as a span of its own. The outcome is that of `enqueue`, even if the clock fails.
    pub(super) fn time(
        &self,
        activity: Activity,
        enqueue: impl FnOnce() -> Result<Submission>,
    ) -> Result<Submission> {
        let turn = self.take_turn();
        let start = self.start();
        let work = enqueue()?;
        Ok(self.end(turn, activity, start).unwrap_or(work))
    }

    /// Like [`time`](Self::time), for an `enqueue` that may block or may make spans itself. Other
    /// threads go on submitting meanwhile.
    pub(super) fn time_shared(
        &self,
        activity: Activity,
        enqueue: impl FnOnce() -> Result<Submission>,
    ) -> Result<Submission> {
        let turn = self.take_turn();
        let start = self.start();
        drop(turn);
        let work = enqueue()?;
        Ok(self.end(self.take_turn(), activity, start).unwrap_or(work))
    }

    fn start(&self) -> Option<Box<dyn Timestamp>> {
        let is_timed = self.device.clock.is_some() && !self.device.profile.is_exiting.load(SeqCst);
        Some(is_timed.then(|| self.queue.timestamp())?.ok()?.1)
    }

    /// Gives the end's submission, so that a wait for the work finds its span complete.
    fn end(
        &self,
        turn: MutexGuard<'_, ()>,
        activity: Activity,
        start: Option<Box<dyn Timestamp>>,
    ) -> Option<Submission> {
        self.device.profile.submitted.fetch_add(1, SeqCst);
        let (start, (submission, end)) = (start?, self.queue.timestamp().ok()?);
        self.spans.lock().in_flight.push_back(InFlight { activity, start, end, submission });
        drop(turn);
        self.collect();
        Some(submission)
    }

    /// Reports the spans that are complete, and says whether that was all. Those that a failed
    /// device has abandoned are dropped.
    pub(super) fn collect(&self) -> bool {
        let Spans { in_flight, reported } = &mut *self.spans.lock();
        let is_over = |span: &mut InFlight| self.queue.is_complete(span.submission).unwrap_or(true);
        while let Some(span) = in_flight.pop_front_if(is_over) {
            *reported = self.report(span, *reported).or(*reported);
        }
        in_flight.is_empty()
    }

    /// Gives the span's end, unless its times cannot be read.
    fn report(&self, span: InFlight, previous_end: Option<Duration>) -> Option<Duration> {
        let InFlight { activity, start, end, submission } = span;
        self.queue.is_complete(submission).ok().filter(|&is_complete| is_complete)?;
        let (length, clock) = (end.since(&*start).ok()?, self.device.clock.as_ref()?);
        let end = clock.place(end).ok()?.max(previous_end.unwrap_or_default());
        // A queue does one thing at a time, so an overlap is rounding or another thread's work.
        let earliest = previous_end.filter(|_| !activity.encloses_others()).unwrap_or_default();
        let start = end.saturating_sub(length).max(earliest);

        let (device, track) = (self.device.number, self.number);
        let mut report = self.device.profile.report.lock();
        let report = report.as_mut()?;
        if previous_end.is_none() {
            report.name_track((device, &self.device.name), (track, &self.name));
        }
        report.add(Span { device, track, start, length: end - start, activity });
        Some(end)
    }
}
