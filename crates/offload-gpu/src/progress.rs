//! A stream whose work is numbered, and how far the device has got with it.
//!
//! Work is *issued* when it goes into the stream, which is at once unless the queue has a
//! [backlog](crate::backlog). That records no event. Progress is learnt only when it is asked for:
//! from the whole stream, or from a mark that was left earlier. So a wait may take in later work,
//! which is harmless unless that work is behind a [gate](crate::gates). Work that may be is given a
//! mark before it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Arc, Weak};

use offload_core::sync::{Condvar, Mutex, MutexGuard, rank};
use offload_core::{Result, Submission};

use crate::backlog::{Backlog, Held};
use crate::feed::ALL;
use crate::marks::{Mark, Marks};
use crate::panic::Record;
use crate::params::Params;
use crate::stream::{Event, Stream};
use crate::{Driver, gates};

pub(crate) struct Progress {
    /// Held while work is issued, so that a number is known before the driver is called. That call
    /// blocks only if the stream is full.
    state: Mutex<State, { rank::QUEUE }>,
    /// Notified when an entry leaves the backlog.
    pub(crate) changed: Condvar,
    /// All work up to this number is in the stream or the backlog.
    submitted: AtomicU64,
    /// All work up to this number is known to be complete.
    completed: AtomicU64,
    marks: Marks,
    pub(crate) this: Weak<Self>,
    pub(crate) panic: Record,
    pub(crate) stream: Stream,
}

pub(crate) struct State {
    params: Params,
    /// The work at the end of the stream, if a thread has borrowed its mark to sleep on.
    borrowed_mark: Option<Submission>,
    pub(crate) backlog: Backlog,
    /// The latest work whose end is being [watched](crate::draining) for.
    pub(crate) watched_at: Submission,
    /// Whether another library may add to the stream at any time.
    pub(crate) is_exposed: bool,
    /// Whether the queue has failed, and its stream has been waited for since.
    pub(crate) has_stopped: bool,
}

pub(crate) type Locked<'a> = MutexGuard<'a, State>;

/// What a piece of work needs to put itself in the stream. The device is current.
pub(crate) struct Issue<'a> {
    pub(crate) driver: &'a Driver,
    pub(crate) queue: &'a Progress,
    pub(crate) number: Submission,
    state: &'a mut State,
}

impl Issue<'_> {
    #[inline]
    pub(crate) fn params(&mut self) -> &mut Params {
        &mut self.state.params
    }

    pub(crate) fn wait_for(self, event: Option<&Event>) -> Result<()> {
        let Some(event) = event else { return Ok(()) };
        if gates::any_closed() {
            self.queue.mark_issued(self.state, Submission(self.number.0 - 1))?;
        }
        self.queue.stream.wait_for(self.driver, event)
    }
}

/// How to follow some work.
pub(crate) enum Lead {
    /// By this event, unless the work is complete.
    Issued(Option<Arc<Event>>),
    /// Not yet. The follower will be fed.
    Held,
}

/// How a thread sleeps until some work is complete.
enum Sleep {
    NotAtAll,
    OnStream,
    OnEvent(Arc<Event>),
    /// On an event that is not among the marks meanwhile.
    OnOwnEvent(Arc<Event>),
    Polling(Arc<Event>),
}

impl Progress {
    pub(crate) fn new(stream: Stream, panic: Record) -> Arc<Self> {
        let (params, marks, backlog, submitted, completed, changed) = Default::default();
        let (watched_at, is_exposed) = (Submission::NONE, !stream.is_owned());
        let (borrowed_mark, has_stopped) = (None, false);
        let state = State { params, borrowed_mark, backlog, watched_at, is_exposed, has_stopped };
        Arc::new_cyclic(|this| {
            let (state, this) = (Mutex::new(state), this.clone());
            Self { state, changed, submitted, completed, marks, this, panic, stream }
        })
    }

    #[inline]
    pub(crate) fn lock(&self) -> Locked<'_> {
        self.state.lock()
    }

    #[inline]
    pub(crate) fn submitted(&self) -> Submission {
        Submission(self.submitted.load(Acquire))
    }

    /// The queue must be locked.
    pub(crate) fn take_number(&self) -> Submission {
        Submission(self.submitted.fetch_add(1, AcqRel) + 1)
    }

    /// All work up to this number is in the stream.
    pub(crate) fn issued(&self, state: &State) -> Submission {
        state.backlog.first(ALL).map_or(self.submitted(), |first| Submission(first.number.0 - 1))
    }

    #[inline]
    pub(crate) fn is_known_complete(&self, submission: Submission) -> bool {
        self.completed() >= submission
    }

    #[inline]
    pub(crate) fn completed(&self) -> Submission {
        Submission(self.completed.load(Acquire))
    }

    pub(crate) fn note_complete(&self, submission: Submission) {
        self.completed.fetch_max(submission.0, AcqRel);
    }

    /// Fails if the work up to `through` may have been abandoned.
    pub(crate) fn check(&self, state: &State, through: Submission) -> Result<()> {
        self.stream.session.check()?;
        state.backlog.failure(through).map_or(Ok(()), |error| Err(error.clone()))
    }

    #[inline]
    pub(crate) fn issue(
        &self,
        state: &mut State,
        number: Submission,
        work: impl FnOnce(Issue<'_>) -> Result<()>,
    ) -> Result<()> {
        self.restore_mark(state)?;
        self.stream.session.enter(|driver| work(Issue { driver, queue: self, number, state }))
    }

    /// Gives the next number to work that is issued at once. There must be no backlog.
    #[inline]
    pub(crate) fn submit_now(
        &self,
        state: &mut State,
        work: impl FnOnce(Issue<'_>) -> Result<()>,
    ) -> Result<Submission> {
        let number = Submission(self.submitted().0 + 1);
        self.issue(state, number, work)?;
        self.submitted.store(number.0, Release);
        Ok(number)
    }

    /// Submits work that does not block.
    pub(crate) fn submit(
        &self,
        work: impl FnOnce(Issue<'_>) -> Result<()> + Send + 'static,
    ) -> Result<Submission> {
        let mut state = self.lock();
        if state.backlog.is_empty() {
            return self.submit_now(&mut state, work);
        }
        self.hold(state, Held::NonBlocking(Box::new(work)))
    }

    /// Submits work that may block until the stream reaches it. Another thread does that, unless
    /// the caller `will_wait` anyway or the stream is exposed. No lock is held meanwhile.
    pub(crate) fn submit_blocking(
        &self,
        will_wait: bool,
        work: impl FnOnce(&Self) -> Result<()> + Send + 'static,
    ) -> Result<Submission> {
        let mut state = self.lock();
        if !(state.backlog.is_empty() && (will_wait || state.is_exposed)) {
            return self.hold(state, Held::Blocking(Box::new(work)));
        }
        self.restore_mark(&mut state)?;
        drop(state);
        work(self)?;
        self.count()
    }

    /// Numbers work that is in the stream already.
    pub(crate) fn count(&self) -> Result<Submission> {
        let state = self.lock();
        if state.backlog.is_empty() {
            return Ok(self.take_number());
        }
        // A failure must leave nothing in flight.
        let nothing = Held::NonBlocking(Box::new(|_| Ok(())));
        self.hold(state, nothing).inspect_err(|_| _ = self.stream.synchronize())
    }

    fn prune(&self) -> Result<()> {
        self.marks.prune(self.completed(), |reached| self.note_complete(reached))
    }

    /// Marks the end of the stream, whose last work is `issued`, unless that is complete.
    pub(crate) fn mark_issued(&self, state: &mut State, issued: Submission) -> Result<()> {
        self.prune()?;
        if !self.is_known_complete(issued) {
            self.panic.publish(&self.stream)?;
            self.marks.add(&self.stream, issued)?;
        }
        state.borrowed_mark = None;
        Ok(())
    }

    /// Comes before anything is added to the stream, in case a thread has borrowed its last mark.
    #[inline]
    pub(crate) fn restore_mark(&self, state: &mut State) -> Result<()> {
        match state.borrowed_mark {
            None => Ok(()),
            Some(issued) => self.mark_issued(state, issued),
        }
    }

    /// Marks the end of the queue's work.
    pub(crate) fn mark(&self) -> Result<Submission> {
        let mut state = self.lock();
        let latest = self.submitted();
        if state.backlog.is_empty() {
            self.mark_issued(&mut state, latest)?;
        } else {
            self.check(&state, latest)?;
            state.backlog.mark_last();
        }
        Ok(latest)
    }

    /// Tells another queue how to follow `submission`. That may take in later work too, but only
    /// work that has been issued, so there is no cycle.
    pub(crate) fn lead(&self, submission: Submission, follower: &Self) -> Result<Lead> {
        if self.is_known_complete(submission) {
            return Ok(Lead::Issued(None));
        }
        let mut state = self.lock();
        let issued = self.issued(&state);
        if submission > issued && state.backlog.failure(submission).is_none() {
            self.stream.session.check()?;
            state.backlog.add_follower(submission, follower.this.clone());
            return Ok(Lead::Held);
        }
        let submission = submission.min(issued);
        if self.marks.after(submission).is_none() {
            self.mark_issued(&mut state, issued)?;
        }
        let mark = self.marks.after(submission).filter(|_| !self.is_known_complete(submission));
        Ok(Lead::Issued(mark.map(|mark| mark.event)))
    }

    /// Whether the whole stream is complete. Its last work is `issued`, and the queue is locked.
    pub(crate) fn poll_stream(&self, issued: Submission) -> Result<bool> {
        self.panic.publish(&self.stream)?;
        let is_idle = self.stream.is_idle()?;
        if is_idle {
            self.note_complete(issued);
        }
        Ok(is_idle)
    }

    pub(crate) fn is_complete(&self, submission: Submission) -> Result<bool> {
        if self.is_known_complete(submission) {
            return Ok(true);
        }
        self.prune()?;
        // Its holder may be waiting for room in the stream. Work that another queue has followed has
        // a mark, so the caller cannot know more than that has shown.
        let Some(state) = self.state.try_lock() else {
            return Ok(self.is_known_complete(submission));
        };
        let issued = self.issued(&state);
        if submission > issued {
            // A function may be hiding that the device has failed.
            return self.check(&state, submission).and(self.stream.is_idle()).map(|_| false);
        }
        if self.marks.after(submission).is_none()
            && !self.is_known_complete(submission)
            && !self.poll_stream(issued)?
        {
            // With this, a stream that is never idle still shows progress.
            self.marks.add(&self.stream, issued)?;
        }
        Ok(self.is_known_complete(submission))
    }

    pub(crate) fn wait(&self, submission: Submission) -> Result<()> {
        while !self.is_known_complete(submission) {
            let state = self.lock();
            if state.backlog.first(submission).is_none() {
                return self.wait_for_issued(state, submission);
            }
            self.wait_for_backlog(state, submission)?;
        }
        Ok(())
    }

    /// Even after an error, the work is over.
    pub(crate) fn wait_for_issued(&self, mut state: Locked<'_>, work: Submission) -> Result<()> {
        let (issued, plan) = (self.issued(&state), self.plan_sleep(&mut state, work));
        drop(state);
        let (reached, sleep) = plan.inspect_err(|_| {
            _ = self.stream.synchronize();
            self.note_unless_lost(issued);
        })?;
        let outcome = match &sleep {
            Sleep::NotAtAll => Ok(()),
            Sleep::OnStream => self.stream.synchronize(),
            Sleep::OnEvent(event) | Sleep::OnOwnEvent(event) => event.wait(),
            Sleep::Polling(event) => event.poll_until_reached(),
        };
        if outcome.is_ok() {
            self.note_complete(reached)
        } else {
            self.note_unless_lost(reached)
        }
        if let Sleep::OnOwnEvent(event) = sleep {
            self.marks.recycle(event);
        }
        outcome
    }

    /// A wait that fails has been tried again.
    fn note_unless_lost(&self, submission: Submission) {
        if self.stream.session.check().is_ok() {
            self.note_complete(submission);
        }
    }

    /// Also gives the work that is complete at the end of that sleep.
    fn plan_sleep(&self, state: &mut State, work: Submission) -> Result<(Submission, Sleep)> {
        let issued = self.issued(state);
        self.restore_mark(state)?;
        // A gate may be added before the driver is asked to wait for the whole stream.
        if state.is_exposed && self.marks.after(work).is_none() {
            self.mark_issued(state, issued)?;
        }
        let Some(Mark { submission, event }) = self.marks.after(work) else {
            // Pruning may have just taken its mark.
            if self.is_known_complete(work) {
                return Ok((work, Sleep::NotAtAll));
            }
            return self.panic.publish(&self.stream).map(|()| (issued, Sleep::OnStream));
        };
        // Where a wait locks its event, no other thread may have a use for that.
        let sleep = if !self.stream.session.driver().vendor.waits_lock_events() {
            Sleep::OnEvent(event)
        } else if submission == issued && self.marks.give_up_last(&event) {
            state.borrowed_mark = Some(issued);
            Sleep::OnOwnEvent(event)
        } else {
            Sleep::Polling(event)
        };
        Ok((submission, sleep))
    }
}
