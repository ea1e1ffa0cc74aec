//! A stream whose work is numbered, and how far the device has got with it.
//!
//! Work goes into the stream at once, and mostly has no event. Progress is learnt from *marks*, which are
//! events that are left when someone asks. A wait is for the first mark after its work, and so may take
//! in later work. That is never a host function: whatever may wait for one has a mark before it.

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use offload_core::sync::{Mutex, MutexGuard, rank};
use offload_core::{Result, Submission};

use crate::event::Event;
use crate::hardware::Family;
use crate::panic::{Record, Snapshot};
use crate::stream::Stream;

/// A driver's queue takes work without limit, at about 1 KiB a command. Ours is full with this many submissions unfinished.
const MAX_UNFINISHED: u64 = 1 << 16;
/// Behind a gate, Intel's GPU driver takes 64 KiB for each, and it starts them by recursion.
const MAX_UNFINISHED_ON_INTEL_GPU: u64 = 1 << 12;
/// How many marks are left as a queue fills.
const MARKS_WHEN_FULL: u64 = 16;

pub(crate) struct Progress {
    /// Held while commands are added, so that a number is known before the driver is called.
    kept: Mutex<Kept, { rank::QUEUE }>,
    /// The oldest is first. They have a lock of their own, so that they can be polled during a submission.
    marks: Mutex<VecDeque<Mark>, { rank::MARKS }>,
    submitted: AtomicU64,
    /// All work up to this number is known to be complete.
    completed: AtomicU64,
    /// Whether the latest work has been waited for.
    is_awaited: AtomicBool,
    /// A power of two.
    max_unfinished: u64,
    pub(crate) panic: Record,
    pub(crate) stream: Stream,
}

/// What the next mark keeps until it is reached.
#[derive(Default)]
struct Kept {
    seeds: Vec<Vec<u8>>,
    snapshots: Vec<Snapshot>,
}

struct Mark {
    /// The last work before it.
    submission: Submission,
    event: Event,
    kept: Kept,
}

/// The right to add to the stream.
pub(crate) struct Turn<'a> {
    progress: &'a Progress,
    kept: MutexGuard<'a, Kept>,
}

impl Turn<'_> {
    /// The number that the next work gets.
    #[inline]
    pub(crate) fn next(&self) -> Submission {
        Submission(self.progress.submitted().0 + 1)
    }

    /// Numbers the commands that have been added, and starts them. `end` is the last one's event, if it has one.
    #[inline]
    pub(crate) fn submit(&mut self, end: Option<Event>) -> Submission {
        // After a failure the commands may still run, so they get their number. A wait for it reports the loss.
        _ = self.progress.stream.flush();
        let number = self.next();
        self.progress.submitted.store(number.0, Release);
        if let Some(event) = end {
            self.add_mark(event);
        }
        number
    }

    /// Keeps bytes that the commands so far read, until the next mark.
    pub(crate) fn keep(&mut self, seed: Vec<u8>) {
        self.kept.seeds.push(seed);
    }

    fn add_mark(&mut self, event: Event) {
        let (submission, kept) = (self.progress.submitted(), mem::take(&mut *self.kept));
        self.progress.marks.lock().push_back(Mark { submission, event, kept });
    }

    /// Leaves a new mark at the end of the stream.
    pub(crate) fn mark(&mut self) -> Result<Event> {
        let Progress { panic, stream, .. } = self.progress;
        self.progress.poll()?;
        // SAFETY: the next mark keeps it, or else the queue does until its stream has finished.
        self.kept.snapshots.extend(unsafe { panic.publish(stream) }?);
        let event = stream.marker()?;
        stream.flush()?;
        self.add_mark(event.clone());
        Ok(event)
    }

    /// The first mark after `work`, which is left now if there is none. Work that is complete needs none.
    pub(crate) fn mark_after(&mut self, work: Submission) -> Result<Option<(Submission, Event)>> {
        match self.progress.first_mark_after(work) {
            None if !self.progress.is_known_complete(work) => {
                Ok(Some((self.progress.submitted(), self.mark()?)))
            }
            found => Ok(found),
        }
    }
}

impl Progress {
    pub(crate) fn new(stream: Stream) -> Result<Self> {
        let panic = Record::new(&stream.context)?;
        let (kept, marks, submitted, completed, is_awaited) = Default::default();
        let max_unfinished = match stream.context.hardware.family {
            Family::IntelGpu => MAX_UNFINISHED_ON_INTEL_GPU,
            _ => MAX_UNFINISHED,
        };
        Ok(Self { kept, marks, submitted, completed, is_awaited, max_unfinished, panic, stream })
    }

    #[inline]
    pub(crate) fn lock(&self) -> Turn<'_> {
        Turn { progress: self, kept: self.kept.lock() }
    }

    /// Like [`lock`](Self::lock), for new work. It first waits while the queue is full.
    #[inline]
    pub(crate) fn lock_with_room(&self) -> Result<Turn<'_>> {
        self.stream.context.check()?;
        let latest = self.submitted();
        if latest.0 & (self.max_unfinished / MARKS_WHEN_FULL - 1) == 0 {
            self.make_room(latest)?;
        }
        Ok(self.lock())
    }

    #[cold]
    fn make_room(&self, latest: Submission) -> Result<()> {
        self.lock().mark_after(latest)?;
        self.wait(Submission(latest.0.saturating_sub(self.max_unfinished)))
    }

    #[inline]
    pub(crate) fn submitted(&self) -> Submission {
        Submission(self.submitted.load(Acquire))
    }

    #[inline]
    pub(crate) fn is_known_complete(&self, work: Submission) -> bool {
        self.completed.load(Acquire) >= work.0
    }

    /// Whether a launch should have an event of its own. One that follows a wait is likely to be waited
    /// for too, and an event costs less than a marker.
    #[inline]
    pub(crate) fn expects_wait(&self) -> bool {
        self.is_awaited.load(Relaxed)
            && self.is_awaited.swap(false, Relaxed)
            && !self.panic.is_copied()
    }

    fn first_mark_after(&self, work: Submission) -> Option<(Submission, Event)> {
        let marks = self.marks.lock();
        let mark = marks.get(marks.partition_point(|mark| mark.submission < work))?;
        (!self.is_known_complete(work)).then(|| (mark.submission, mark.event.clone()))
    }

    /// Drops the oldest marks while they are reached. Their work is known to be complete before they are missed.
    fn retire(&self, mut is_reached: impl FnMut(&Mark) -> Result<bool>) -> Result<()> {
        let mut marks = self.marks.lock();
        while marks.front().map_or(Ok(false), &mut is_reached)?
            && let Some(Mark { submission, kept, .. }) = marks.pop_front()
        {
            kept.snapshots.into_iter().for_each(|snapshot| self.panic.receive(snapshot));
            self.completed.fetch_max(submission.0, AcqRel);
        }
        Ok(())
    }

    pub(crate) fn poll(&self) -> Result<()> {
        self.stream.context.check()?;
        self.retire(|mark| mark.event.is_reached())
    }

    pub(crate) fn is_complete(&self, work: Submission) -> Result<bool> {
        if self.is_known_complete(work) {
            return Ok(true);
        }
        // The lock's holder may be in a long call of the driver.
        if let Some(kept) = self.kept.try_lock() {
            Turn { progress: self, kept }.mark_after(work)?;
        }
        self.poll()?;
        Ok(self.is_known_complete(work))
    }

    /// Even after an error, the work is over.
    pub(crate) fn wait(&self, work: Submission) -> Result<()> {
        if self.is_known_complete(work) {
            return Ok(());
        }
        // A device that is lost may still be at work, so this waits first.
        let found = self.first_mark_after(work);
        let found = found.map_or_else(|| self.lock().mark_after(work), |mark| Ok(Some(mark)));
        let found = found.inspect_err(|_| _ = self.stream.finish())?;
        let Some((reached, event)) = found else { return Ok(()) };
        event.wait()?;
        self.stream.context.check()?;
        self.is_awaited.store(reached == self.submitted(), Relaxed);
        self.retire(|mark| Ok(mark.submission <= reached))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // Releasing a queue does not wait, and its launches may still write the panic record.
        _ = self.wait(self.submitted());
    }
}
