//! A backend's queue, as the buffers and queues that depend on its work see it.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use offload_core::Submission;
use offload_core::abi::PanicRecord;

use crate::{Result, lock};

/// It outlives its [`Queue`](crate::Queue) for as long as a buffer remembers its work.
pub(crate) struct Timeline {
    pub(crate) backend: Box<dyn offload_core::Queue>,
    /// The latest work of each other queue that this one has followed and not yet waited for.
    followed: Mutex<Vec<Followed>>,
    has_followed: AtomicBool,
}

struct Followed {
    theirs: Work,
    ours: Submission,
}

/// One submission of one queue.
#[derive(Clone)]
pub(crate) struct Work {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) submission: Submission,
}

impl Work {
    #[inline]
    pub(crate) fn is_on(&self, timeline: &Timeline) -> bool {
        std::ptr::eq(&*self.timeline, timeline)
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.timeline.backend.is_complete(self.submission).unwrap_or(false)
    }

    /// Blocks until the work is complete, or abandoned by a failed device.
    pub(crate) fn outlast(&self) {
        let _ = self.timeline.backend.wait(self.submission);
    }
}

impl Timeline {
    pub(crate) fn new(backend: Box<dyn offload_core::Queue>) -> Arc<Self> {
        Arc::new(Self { backend, followed: Mutex::default(), has_followed: AtomicBool::new(false) })
    }

    /// Puts later submissions after `work`.
    ///
    /// # Safety
    ///
    /// `work` must have been submitted to a queue of the same device.
    #[inline]
    pub(crate) unsafe fn follow(&self, work: &Work) -> Result<()> {
        if !work.is_on(self) {
            // SAFETY: it is another queue of this device, and it returned the submission.
            let ours = unsafe { self.backend.follow(&*work.timeline.backend, work.submission) }?;
            self.remember(work, ours);
        }
        Ok(())
    }

    fn remember(&self, work: &Work, ours: Submission) {
        let mut followed = lock(&self.followed);
        match followed.iter_mut().find(|known| known.theirs.is_on(&work.timeline)) {
            Some(known) if known.theirs.submission >= work.submission => {}
            Some(known) => (known.theirs.submission, known.ours) = (work.submission, ours),
            None => followed.push(Followed { theirs: work.clone(), ours }),
        }
        self.has_followed.store(true, SeqCst);
    }

    /// Takes the panics of the complete work up to `through`, and of all that it followed, and
    /// returns the one furthest upstream.
    pub(crate) fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        let mut first = None;
        while let Some(Work { timeline, submission }) = self.take_followed(through) {
            first = first.or(timeline.take_panic(submission)?);
        }
        Ok(first.or(self.backend.take_panic(through)?))
    }

    fn take_followed(&self, through: Submission) -> Option<Work> {
        if !self.has_followed.load(SeqCst) {
            return None;
        }
        let mut followed = lock(&self.followed);
        let at = followed.iter().position(|known| known.ours <= through)?;
        let work = followed.remove(at).theirs;
        self.has_followed.store(!followed.is_empty(), SeqCst);
        Some(work)
    }

    /// Waits for all work, and lets go of other queues, which may hold this one in turn.
    pub(crate) fn close(&self) {
        let _ = self.backend.wait(self.backend.submitted());
        let followed = std::mem::take(&mut *lock(&self.followed));
        drop(followed);
    }
}
