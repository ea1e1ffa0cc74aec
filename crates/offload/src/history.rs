//! Orders the uses of one allocation across queues.
//!
//! A use is two steps: one before its work is submitted, which makes the queue follow whatever
//! conflicts, and one after, which records it. No conflicting use comes between them, because
//! either a borrow of the buffer or the device's lock for shared allocations spans both.
#![allow(unsafe_code)]

use std::mem;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, PoisonError};

use offload_core::{Result, Submission};

use crate::lock;
use crate::primitive::{AtomicU64, Mutex};
use crate::timeline::{Timeline, Work};

/// Past this many records, each queue's are merged. That adds waits and loses none.
const MAX_RECORDS: usize = 64;

const NO_QUEUE: u64 = 0;
const SEVERAL_QUEUES: u64 = u64::MAX;

/// Some bytes of an allocation, and whether they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) writes: bool,
}

impl Span {
    #[inline]
    pub(crate) fn conflicts_with(self, other: Self) -> bool {
        (self.writes || other.writes) && self.start.max(other.start) < self.end.min(other.end)
    }

    /// Whether all that conflicts with `other` conflicts with this.
    #[inline]
    fn covers(self, other: Self) -> bool {
        (self.writes || !other.writes) && self.start <= other.start && other.end <= self.end
    }
}

/// The work that may still be using an allocation.
#[derive(Default)]
pub(crate) struct Records(Vec<(Span, Work)>);

pub(crate) struct History {
    records: Mutex<Records>,
    /// The id of the one queue that all records are on, which then has nothing to follow.
    queue: AtomicU64,
}

impl History {
    pub(crate) fn new(records: Records) -> Self {
        Self { queue: AtomicU64::new(records.queue()), records: Mutex::new(records) }
    }

    /// # Safety
    ///
    /// `timeline` and all recorded work must be on the allocation's device or its peers.
    #[inline]
    pub(crate) unsafe fn before(&self, timeline: &Timeline, span: Span) -> Result<()> {
        if [NO_QUEUE, timeline.id].contains(&self.queue.load(Acquire)) {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { self.follow(timeline, span) }
    }

    /// # Safety
    ///
    /// As for [`before`](Self::before).
    unsafe fn follow(&self, timeline: &Timeline, span: Span) -> Result<()> {
        // SAFETY: the caller's promise.
        lock(&self.records).conflicts(span).try_for_each(|work| unsafe { timeline.follow(work) })
    }

    #[inline(always)]
    pub(crate) fn after(&self, timeline: &Arc<Timeline>, submission: Submission, span: Span) {
        if span.start < span.end {
            let mut records = lock(&self.records);
            // A loop of launches comes this way.
            if let Some((old, work)) = records.0.last_mut()
                && *old == span
                && work.is_on(timeline)
            {
                return work.submission = work.submission.max(submission);
            }
            records.add(timeline, submission, span);
            self.queue.store(records.queue(), Release);
        }
    }

    /// The work that must be complete before the host uses `span`.
    pub(crate) fn conflicts(&self, span: Span) -> Vec<Work> {
        lock(&self.records).conflicts(span).cloned().collect()
    }

    pub(crate) fn take(&mut self) -> Records {
        mem::take(self.records.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Records {
    fn conflicts(&self, span: Span) -> impl Iterator<Item = &Work> {
        self.0.iter().filter(move |record| record.0.conflicts_with(span)).map(|record| &record.1)
    }

    #[inline]
    fn queue(&self) -> u64 {
        let Some(((_, first), rest)) = self.0.split_first() else { return NO_QUEUE };
        let same = rest.iter().all(|(_, work)| work.is_on(&first.timeline));
        if same { first.timeline.id } else { SEVERAL_QUEUES }
    }

    fn add(&mut self, timeline: &Arc<Timeline>, submission: Submission, span: Span) {
        let mut renewed = false;
        self.0.retain_mut(|(old, work)| {
            if !work.is_on(timeline) {
                // A write has followed all that it covers.
                !(span.writes && span.covers(*old))
            } else if *old == span {
                (work.submission, renewed) = (work.submission.max(submission), true);
                true
            } else {
                !(span.covers(*old) && work.submission <= submission)
            }
        });
        if !renewed {
            self.0.push((span, Work { timeline: timeline.clone(), submission }));
            if self.0.len() > MAX_RECORDS {
                self.merge();
            }
        }
    }

    #[cold]
    fn merge(&mut self) {
        self.0.retain(|(_, work)| !work.is_over());
        if self.0.len() <= MAX_RECORDS / 2 {
            return;
        }
        self.0.sort_unstable_by_key(|(span, work)| (work.timeline.id, span.writes));
        self.0.dedup_by(|(span, work), (hull, last)| {
            let alike = work.is_on(&last.timeline) && span.writes == hull.writes;
            if alike {
                (hull.start, hull.end) = (hull.start.min(span.start), hull.end.max(span.end));
                last.submission = last.submission.max(work.submission);
            }
            alike
        });
    }

    /// Forgets the work of queues that have been dropped, and so lets go of those queues.
    pub(crate) fn forget_closed(&mut self) {
        self.0.retain(|(_, work)| !work.timeline.is_closed());
    }

    /// Whether all the work is over.
    pub(crate) fn is_idle(&mut self) -> bool {
        self.is_free_for(None)
    }

    /// Whether all the work is over or on `timeline`. If so, only the latter is kept.
    pub(crate) fn is_free_for(&mut self, timeline: Option<&Timeline>) -> bool {
        let is_own = |work: &Work| timeline.is_some_and(|timeline| work.is_on(timeline));
        if !self.0.iter().all(|(_, work)| is_own(work) || work.is_over()) {
            return false;
        }
        self.0.retain(|(_, work)| is_own(work));
        true
    }

    /// Blocks until all the work is over.
    pub(crate) fn outlast(self) {
        self.0.iter().for_each(|(_, work)| work.outlast());
    }

    /// Makes one write of `0..end` out of records that are all on one queue.
    pub(crate) fn collapse(&mut self, end: usize) {
        let latest = self.0.iter().map(|(_, work)| work.submission).max();
        self.0.truncate(1);
        if let (Some((span, work)), Some(latest)) = (self.0.first_mut(), latest) {
            (*span, work.submission) = (Span { start: 0, end, writes: true }, latest);
        }
    }
}
