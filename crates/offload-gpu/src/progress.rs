//! A stream whose work is numbered, and how far the device has got with it.
//!
//! Submitting records no event. Progress is learnt only when it is asked for: from the whole stream,
//! or from a mark that was left earlier. So a wait may take in later work, which is harmless unless
//! that work is held up by a host function. Work that may be is given a mark before it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Arc, Mutex, MutexGuard};

use offload_core::{Result, Submission};

use crate::marks::{Mark, Marks};
use crate::params::Params;
use crate::stream::{Event, Stream};
use crate::{Driver, lock};

pub(crate) struct Progress {
    /// Held while work is submitted, so that a number is known before the driver is called.
    state: Mutex<State>,
    /// All work up to this number is in the stream.
    submitted: AtomicU64,
    /// All work up to this number is known to be complete.
    completed: AtomicU64,
    pub(crate) stream: Stream,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) params: Params,
    marks: Marks,
}

impl Progress {
    pub(crate) fn new(stream: Stream) -> Self {
        let (submitted, completed) = Default::default();
        Self { state: Mutex::default(), submitted, completed, stream }
    }

    /// Gives the next number to the work that `enqueue` puts in the stream.
    #[inline]
    pub(crate) fn submit(
        &self,
        enqueue: impl FnOnce(&Driver, &mut State, Submission) -> Result<()>,
    ) -> Result<Submission> {
        let mut state = lock(&self.state);
        let number = Submission(self.submitted().0 + 1);
        self.stream.session.enter(|driver| enqueue(driver, &mut state, number))?;
        self.submitted.store(number.0, Release);
        Ok(number)
    }

    /// Numbers work that is in the stream already.
    pub(crate) fn count(&self) -> Submission {
        let _state = lock(&self.state);
        Submission(self.submitted.fetch_add(1, AcqRel) + 1)
    }

    #[inline]
    pub(crate) fn submitted(&self) -> Submission {
        Submission(self.submitted.load(Acquire))
    }

    pub(crate) fn is_known_complete(&self, submission: Submission) -> bool {
        self.completed.load(Acquire) >= submission.0
    }

    fn note_complete(&self, submission: Submission) {
        self.completed.fetch_max(submission.0, AcqRel);
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    fn prune(&self, state: &mut State) -> Result<()> {
        self.note_complete(state.marks.prune(Submission(self.completed.load(Acquire)))?);
        Ok(())
    }

    /// Marks the end of the stream, unless all its work is complete.
    pub(crate) fn mark(&self, state: &mut State) -> Result<Submission> {
        self.prune(state)?;
        let latest = self.submitted();
        if !self.is_known_complete(latest) {
            state.marks.add(&self.stream, latest)?;
        }
        Ok(latest)
    }

    /// An event that is reached no sooner than `submission` is complete, unless it is already.
    pub(crate) fn event_after(&self, submission: Submission) -> Result<Option<Arc<Event>>> {
        if self.is_known_complete(submission) {
            return Ok(None);
        }
        let mut state = self.lock();
        if state.marks.after(submission).is_none() {
            self.mark(&mut state)?;
        }
        let mark = state.marks.after(submission).filter(|_| !self.is_known_complete(submission));
        Ok(mark.map(|mark| mark.event.clone()))
    }

    pub(crate) fn is_complete(&self, submission: Submission) -> Result<bool> {
        if self.is_known_complete(submission) {
            return Ok(true);
        }
        let mut state = self.lock();
        self.prune(&mut state)?;
        if !self.is_known_complete(submission) && state.marks.after(submission).is_none() {
            let latest = self.submitted();
            if self.stream.is_idle()? {
                self.note_complete(latest);
            } else {
                // With this, a stream that is never idle still shows progress.
                state.marks.add(&self.stream, latest)?;
            }
        }
        Ok(self.is_known_complete(submission))
    }

    pub(crate) fn wait(&self, submission: Submission) -> Result<()> {
        if self.is_known_complete(submission) {
            return Ok(());
        }
        let state = self.lock();
        let (mark, latest) = (state.marks.after(submission).cloned(), self.submitted());
        drop(state);
        match mark {
            Some(Mark { submission, event }) => {
                event.wait().map(|()| self.note_complete(submission))
            }
            // Pruning may have just taken the mark.
            None if self.is_known_complete(submission) => Ok(()),
            None => self.stream.synchronize().map(|()| self.note_complete(latest)),
        }
    }
}
