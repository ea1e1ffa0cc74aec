//! Moves a queue's [backlog](crate::backlog) into its stream.
//!
//! Any thread may do that: one from a small pool, one that has run a function, or one that waits for
//! the queue. None of the pool's waits for earlier work. The queue is fed again by whatever it was
//! waiting for: the [end of its stream's work](draining), the end of a function, or another queue.
//!
//! Another library's work cannot wait in a backlog. Before it is added, the backlog is *handed over*:
//! it all goes into the stream at once, with each function as a [gate](crate::gates). What it
//! follows goes first, so no stream ever waits for work that the driver has not been given.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use offload_core::sync::Threads;
use offload_core::{Error, ErrorKind, HostFunction, Result, Submission};

use crate::backlog::{Entry, Held};
use crate::progress::{Lead, Locked, Progress};
use crate::{callback, draining};

const STACK_BYTES: usize = 8 << 20;
static FEEDERS: Threads = Threads::new("offload-feed", 8, STACK_BYTES);
/// A function that blocks keeps its thread.
static CALLERS: Threads = Threads::new("offload-call", 256, STACK_BYTES);

/// How often a thread that waits for a backlog asks whether the device has failed.
const PROBE_INTERVAL: Duration = Duration::from_millis(50);
pub(crate) const ALL: Submission = Submission(u64::MAX);

/// Has a thread of the pool feed a queue. If there is none to be had, a wait for the queue will.
pub(crate) fn schedule(queue: Weak<Progress>, complete: Submission) {
    _ = FEEDERS.start(move || {
        if let Some(queue) = queue.upgrade() {
            queue.note_complete(complete);
            queue.feed(ALL);
        }
    });
}

impl Progress {
    /// Gives the next number to work that goes in the backlog.
    pub(crate) fn hold<'a>(&'a self, mut state: Locked<'a>, work: Held) -> Result<Submission> {
        while let Some(&Entry { number, .. }) = state.backlog.first(ALL)
            && state.backlog.is_full()
        {
            drop(state);
            self.wait(number)?;
            state = self.lock();
        }
        if let Err(error) = self.check(&state, ALL) {
            drop(state);
            return Err(error);
        }
        let (number, was_empty) = (self.take_number(), state.backlog.is_empty());
        state.backlog.push(number, work);
        let is_exposed = state.is_exposed;
        drop(state);
        if is_exposed {
            // Like any failure of held work, this one comes from a wait.
            _ = self.hand_over(number);
        } else if was_empty {
            schedule(self.this.clone(), Submission::NONE);
        }
        Ok(number)
    }

    /// Issues the backlog up to `through`, as far as that takes no wait for earlier work.
    fn feed(&self, through: Submission) {
        loop {
            let mut state = self.lock();
            let Some(first) = state.backlog.first(ALL).filter(|_| !state.is_exposed) else {
                return;
            };
            match first.work {
                Held::Issuing | Held::Running(_) | Held::Failed(_) => return,
                _ if first.number > through => {
                    return schedule(self.this.clone(), Submission::NONE);
                }
                Held::Blocking(_) | Held::Function(_) => match self.has_drained(&mut state) {
                    Ok(true) => {}
                    Ok(false) => return,
                    Err(error) => return self.settle(state, Err(error)),
                },
                Held::NonBlocking(_) | Held::Follow(..) => {}
            }
            if self.issue_first(state).is_some() {
                return;
            }
        }
    }

    /// Whether all work in the stream is complete. If not, the queue is fed again when it is.
    fn has_drained(&self, state: &mut Locked<'_>) -> Result<bool> {
        let issued = self.issued(state);
        if self.poll_stream(issued)? || self.is_known_complete(issued) {
            return Ok(true);
        }
        if state.watched_at < issued {
            draining::watch(self.this.clone(), issued)?;
            state.watched_at = issued;
        }
        Ok(false)
    }

    /// Starts the first entry, or gives the work in another queue's backlog that it must wait for.
    fn issue_first(&self, mut state: Locked<'_>) -> Option<(Arc<Self>, Submission)> {
        let number = state.backlog.first(ALL)?.number;
        match state.backlog.replace_first(Held::Issuing) {
            Held::NonBlocking(work) => {
                let outcome = self.issue(&mut state, number, work);
                self.settle(state, outcome);
            }
            Held::Blocking(work) => {
                let restored = self.restore_mark(&mut state);
                drop(state);
                let outcome = restored.and_then(|()| work(self));
                self.settle(self.lock(), outcome);
            }
            Held::Function(function) => self.start_function(state, number, function),
            Held::Follow(leader, theirs) => {
                // It stays as it is, because the leader may have this queue fed at any time.
                state.backlog.replace_first(Held::Follow(leader.clone(), theirs));
                drop(state);
                return self.issue_follow(number, leader.upgrade(), theirs);
            }
            Held::Issuing | Held::Running(_) | Held::Failed(_) => unreachable!("it has started"),
        }
        None
    }

    fn issue_follow(
        &self,
        number: Submission,
        leader: Option<Arc<Self>>,
        theirs: Submission,
    ) -> Option<(Arc<Self>, Submission)> {
        let event = match leader.as_ref().map(|leader| (leader.lead(theirs, self), leader)) {
            None => Ok(None),
            Some((Ok(Lead::Held), leader)) => return Some((leader.clone(), theirs)),
            Some((Ok(Lead::Issued(event)), _)) => Ok(event),
            // A lost device has finished with its memory, and this one goes on.
            Some((Err(_), leader)) if leader.stream.session.check().is_err() => Ok(None),
            Some((Err(error), _)) => Err(error),
        };
        drop(leader);
        let mut state = self.lock();
        if let Some(Entry { work: Held::Follow(..), .. }) = state.backlog.first(number) {
            let outcome = event.and_then(|event| {
                self.issue(&mut state, number, |it| it.wait_for(event.as_deref()))
            });
            self.settle(state, outcome);
        }
        None
    }

    fn start_function(&self, mut state: Locked<'_>, number: Submission, function: HostFunction) {
        let (queue, returned) = (self.this.clone(), Arc::new(OnceLock::new()));
        state.backlog.replace_first(Held::Running(returned.clone()));
        drop(state);
        let end = move |queue: &Self, outcome: Result<()>| {
            let state = queue.lock();
            // Otherwise it has been handed over or abandoned.
            if let Some(Entry { work: Held::Running(_), .. }) = state.backlog.first(number) {
                outcome.iter().for_each(|()| queue.note_complete(number));
                queue.settle(state, outcome);
            }
        };
        let gate = returned.clone();
        let started = CALLERS.start(move || {
            function();
            _ = returned.set(());
            if let Some(queue) = queue.upgrade() {
                end(&queue, Ok(()));
                queue.feed(ALL);
            }
        });
        if let Err(error) = started {
            let message = format!("cannot start a thread for a host function: {error}");
            end(self, Err(Error::new(ErrorKind::OutOfMemory, message)));
            _ = gate.set(());
        }
    }

    /// Takes the first entry off the backlog, or else fails it and all later ones.
    fn settle(&self, mut state: Locked<'_>, outcome: Result<()>) {
        let outcome = outcome.and_then(|()| match state.backlog.first(ALL) {
            Some(&Entry { number, is_marked: true, .. }) => self.mark_issued(&mut state, number),
            _ => Ok(()),
        });
        let (abandoned, followers) = match outcome {
            Ok(()) => (Default::default(), state.backlog.pop()),
            Err(error) => state.backlog.abandon(error.context("the queue has stopped")),
        };
        drop(state);
        self.changed.notify_all();
        followers.into_iter().for_each(|follower| schedule(follower, Submission::NONE));
        drop(abandoned);
    }

    /// Blocks for a while, or until the first entry has left the backlog. That must be no later than
    /// `through`.
    pub(crate) fn wait_for_backlog(&self, state: Locked<'_>, through: Submission) -> Result<()> {
        let Some(Entry { number, work, .. }) = state.backlog.first(through) else { return Ok(()) };
        let (first, issued) = (*number, self.issued(&state));
        match work {
            Held::Failed(error) => {
                let error = error.clone();
                self.stop(state);
                return Err(error);
            }
            // This is quicker than being polled.
            Held::Blocking(_) | Held::Function(_) if !self.is_known_complete(issued) => {
                _ = self.wait_for_issued(state, issued);
            }
            _ => drop(state),
        }
        self.feed(through);

        let is_stuck = |state: &Locked<'_>| {
            state.backlog.first(first).is_some() && state.backlog.failure(first).is_none()
        };
        let state = self.lock();
        if is_stuck(&state) && is_stuck(&self.changed.wait_for(state, PROBE_INTERVAL)) {
            self.probe().inspect(|leader| _ = leader.probe());
        }
        Ok(())
    }

    /// Waits for all that a failed queue's stream has, of which some may have no number.
    fn stop(&self, state: Locked<'_>) {
        if !state.has_stopped {
            drop(state);
            _ = self.stream.synchronize();
            self.lock().has_stopped = true;
        }
    }

    /// Abandons the backlog if the device has failed. Otherwise gives the queue that it waits for.
    fn probe(&self) -> Option<Arc<Self>> {
        let (health, state) = (self.stream.is_idle(), self.lock());
        match (&state.backlog.first(ALL)?.work, health) {
            // The driver may still be using that work's memory.
            (Held::Issuing | Held::Failed(_), _) => {}
            (_, Err(error)) => self.settle(state, Err(error)),
            (Held::Follow(leader, _), Ok(_)) => return leader.upgrade(),
            _ => {}
        }
        None
    }

    /// Puts the backlog up to `through` in the stream, after all that it follows.
    pub(crate) fn hand_over(&self, through: Submission) -> Result<()> {
        // A chain of queues may be too long for recursion.
        let mut leaders: Vec<(Arc<Self>, Submission)> = Vec::new();
        loop {
            let (queue, through) = leaders.last().map_or((self, through), |(it, at)| (&**it, *at));
            match queue.hand_over_own(through) {
                Some(leader) => leaders.push(leader),
                None if leaders.pop().is_some() => {}
                None => return self.check(&self.lock(), through),
            }
        }
    }

    /// Stops at work that follows another queue's backlog, and gives that.
    fn hand_over_own(&self, through: Submission) -> Option<(Arc<Self>, Submission)> {
        let mut spare_gate = None;
        loop {
            let mut state = self.lock();
            let first = state.backlog.first(ALL)?;
            match first.work {
                _ if first.number > through => {
                    schedule(self.this.clone(), Submission::NONE);
                    return None;
                }
                Held::Failed(_) => return None,
                Held::Issuing => drop(self.changed.wait(state)),
                Held::Function(_) | Held::Running(_) => {
                    let Some(gate) = spare_gate.take() else {
                        drop(state);
                        spare_gate = Some(self.stream.session.gates.add());
                        continue;
                    };
                    let function = match state.backlog.replace_first(Held::Issuing) {
                        Held::Function(function) => function,
                        Held::Running(returned) => Box::new(move || _ = returned.wait()),
                        _ => unreachable!("it is one of the two"),
                    };
                    // A wait for earlier work must not take in the function.
                    let issued = self.issued(&state);
                    let marked = self.mark_issued(&mut state, issued);
                    drop(state);
                    let run = move |is_due: bool| drop((is_due.then(function), gate));
                    let outcome = marked.and_then(|()| callback::add(&self.stream, run));
                    self.settle(self.lock(), outcome);
                }
                Held::NonBlocking(_) | Held::Blocking(_) | Held::Follow(..) => {
                    if let Some(leader) = self.issue_first(state) {
                        return Some(leader);
                    }
                }
            }
        }
    }
}
