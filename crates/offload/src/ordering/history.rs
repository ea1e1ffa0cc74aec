//! Orders the uses of one allocation across queues.
//!
//! A use is two steps: one before its work is submitted, which makes the queue follow whatever
//! conflicts, and one after, which records it. No conflicting use comes between them, because
//! either a borrow of the buffer or a reservation spans both.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use offload_core::sync::rank;
use offload_core::{Result, Submission};

use crate::ordering::timeline::fence::Fence;
use crate::ordering::timeline::{Timeline, Work};
use crate::support::primitive::{AtomicU64, Mutex};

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

    pub(crate) fn extend_to(&mut self, other: Self) {
        (self.start, self.end) = (self.start.min(other.start), self.end.max(other.end));
    }

    /// Whether all that conflicts with `other` conflicts with this.
    #[inline]
    fn covers(self, other: Self) -> bool {
        (self.writes || !other.writes) && self.start <= other.start && other.end <= self.end
    }
}

/// The work that may still be using an allocation.
#[derive(Clone, Default)]
pub(crate) struct Records {
    uses: Vec<(Span, Work)>,
    /// None from here on is a write.
    writes_end: usize,
    /// How many were left by the last merge. The next waits until there are twice as many.
    merged: usize,
    /// All this work counts as a use, once the allocation has been dropped.
    fence: Option<Fence>,
}

pub(crate) struct History {
    records: Mutex<Records, { rank::HISTORY }>,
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
        thread_local!(static SPARE_LIST: Cell<Vec<Work>> = const { Cell::new(Vec::new()) });
        // Following blocks if the queue is full, so it holds no lock.
        let mut others = SPARE_LIST.try_with(Cell::take).unwrap_or_default();
        others
            .extend(self.records.lock().conflicts(span).filter(|it| !it.is_on(timeline)).cloned());
        // SAFETY: the caller's promise.
        let outcome = others.drain(..).try_for_each(|work| unsafe { timeline.follow(&work) });
        _ = SPARE_LIST.try_with(|room| room.set(others));
        outcome
    }

    #[inline(always)]
    pub(crate) fn after(&self, timeline: &Arc<Timeline>, submission: Submission, span: Span) {
        if span.start < span.end {
            let mut records = self.records.lock();
            // A loop of launches comes this way.
            if let Some((old, work)) = records.uses.last_mut()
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
        self.records.lock().conflicts(span).cloned().collect()
    }

    /// Makes an allocation that is about to be dropped outlive this work too.
    pub(crate) fn outlive(&mut self, fence: Option<Fence>) {
        self.records.get_mut().fence = fence;
    }

    pub(crate) fn take(&mut self) -> Records {
        mem::take(self.records.get_mut())
    }
}

impl Records {
    fn conflicts(&self, span: Span) -> impl Iterator<Item = &Work> {
        let end = if span.writes { self.uses.len() } else { self.writes_end };
        let conflicts = move |record: &&(Span, Work)| record.0.conflicts_with(span);
        self.uses.iter().take(end).filter(conflicts).map(|record| &record.1)
    }

    #[inline]
    fn queue(&self) -> u64 {
        let Some(((_, first), rest)) = self.uses.split_first() else { return NO_QUEUE };
        let same = rest.iter().all(|(_, work)| work.is_on(&first.timeline));
        if same { first.timeline.id } else { SEVERAL_QUEUES }
    }

    fn add(&mut self, timeline: &Arc<Timeline>, submission: Submission, span: Span) {
        // Any number of queues may read one buffer, and each must not look at all the others.
        let is_crowded = !span.writes && self.uses.len() > MAX_RECORDS;
        if is_crowded || !self.supersede(timeline, submission, span) {
            self.uses.push((span, Work { timeline: timeline.clone(), submission }));
        }
        if span.writes {
            self.writes_end = self.uses.len();
        }
        self.merged = self.merged.min(self.uses.len());
        if self.uses.len() > MAX_RECORDS.max(2 * self.merged) {
            self.merge();
        }
    }

    /// Drops the records that a new use makes needless, and says whether one now stands for it.
    fn supersede(&mut self, timeline: &Timeline, submission: Submission, span: Span) -> bool {
        let mut renewed = false;
        self.uses.retain_mut(|(old, work)| {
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
        renewed
    }

    #[cold]
    fn merge(&mut self) {
        self.uses.retain(|(_, work)| !work.is_over());
        if self.uses.len() > MAX_RECORDS / 2 {
            self.uses.sort_unstable_by_key(|(span, work)| (!span.writes, work.timeline.id));
            self.uses.dedup_by(|(span, work), (hull, last)| {
                let alike = work.is_on(&last.timeline) && span.writes == hull.writes;
                if alike {
                    hull.extend_to(*span);
                    last.submission = last.submission.max(work.submission);
                }
                alike
            });
            self.writes_end = self.uses.partition_point(|(span, _)| span.writes);
        }
        self.merged = self.uses.len();
    }

    /// Forgets the work of queues that have been dropped, and so lets go of those queues.
    pub(crate) fn forget_closed(&mut self) {
        self.uses.retain(|(_, work)| !work.timeline.is_closed());
    }

    /// Whether all the work is over.
    pub(crate) fn is_idle(&mut self) -> bool {
        self.is_free_for(None)
    }

    /// Whether all the work is over or on `timeline`. If so, only the latter is kept.
    pub(crate) fn is_free_for(&mut self, timeline: Option<&Timeline>) -> bool {
        let is_own = |work: &Work| timeline.is_some_and(|timeline| work.is_on(timeline));
        let is_free = self.uses.iter().all(|(_, work)| is_own(work) || work.is_over());
        if !(is_free && self.fence.is_none_or(Fence::is_over)) {
            return false;
        }
        self.fence = None;
        self.uses.retain(|(_, work)| is_own(work));
        true
    }

    /// Blocks until all the work is over.
    pub(crate) fn outlast(self) {
        self.uses.iter().for_each(|(_, work)| work.outlast());
        self.fence.into_iter().for_each(Fence::outlast);
    }

    /// Makes one write of `0..end` out of records that are all on one queue.
    pub(crate) fn collapse(&mut self, end: usize) {
        let latest = self.uses.iter().map(|(_, work)| work.submission).max();
        self.uses.truncate(1);
        (self.writes_end, self.merged) = (1, 0);
        if let (Some((span, work)), Some(latest)) = (self.uses.first_mut(), latest) {
            (*span, work.submission) = (Span { start: 0, end, writes: true }, latest);
        }
    }
}
