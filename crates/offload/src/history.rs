//! Orders the uses of one allocation across queues.
//!
//! A use is two steps: one before its work is submitted, which makes the queue follow whatever
//! conflicts, and one after, which records it. The borrow of the buffer spans both, so a write can
//! never come between the steps of another use.
#![allow(unsafe_code)]

use std::sync::{Arc, Mutex, PoisonError};

use offload_core::Submission;

use crate::timeline::{Timeline, Work};
use crate::{Result, lock};

/// The work that may still be using an allocation. All of it is on the allocation's device.
#[derive(Default)]
pub(crate) struct History {
    write: Option<Work>,
    /// Each queue's latest read since the write, which it has therefore followed.
    reads: Mutex<Vec<Work>>,
}

impl History {
    /// # Safety
    ///
    /// `timeline` must be a queue of the allocation's device.
    #[inline]
    pub(crate) unsafe fn before_read(&self, timeline: &Timeline) -> Result<()> {
        let Some(write) = &self.write else { return Ok(()) };
        if write.is_on(timeline) || lock(&self.reads).iter().any(|read| read.is_on(timeline)) {
            return Ok(());
        }
        // SAFETY: both queues belong to the allocation's device.
        unsafe { timeline.follow(write) }
    }

    /// # Safety
    ///
    /// `timeline` must be a queue of the allocation's device.
    #[inline]
    pub(crate) unsafe fn before_write(&mut self, timeline: &Timeline) -> Result<()> {
        // SAFETY: all of these queues belong to the allocation's device.
        self.work().try_for_each(|work| unsafe { timeline.follow(work) })
    }

    #[inline]
    pub(crate) fn after_read(&self, timeline: &Arc<Timeline>, submission: Submission) {
        let mut reads = lock(&self.reads);
        match reads.iter_mut().find(|read| read.is_on(timeline)) {
            Some(read) => read.submission = read.submission.max(submission),
            None => {
                reads.retain(|read| !read.is_complete());
                reads.push(Work { timeline: timeline.clone(), submission });
            }
        }
    }

    #[inline]
    pub(crate) fn after_write(&mut self, timeline: &Arc<Timeline>, submission: Submission) {
        self.reads.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
        match &mut self.write {
            Some(write) if write.is_on(timeline) => write.submission = submission,
            write => *write = Some(Work { timeline: timeline.clone(), submission }),
        }
    }

    /// All that must be complete before the allocation is written or freed.
    #[inline]
    pub(crate) fn work(&mut self) -> impl Iterator<Item = &Work> {
        self.write.iter().chain(&*self.reads.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}
