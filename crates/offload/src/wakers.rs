//! Wakes the tasks that await a queue's work.
//!
//! A background thread makes the backend's blocking wait, which also returns when the device fails.
//! So no waker runs in a driver's callback, and none is forgotten after a fault. Some thread is
//! always waiting for work no later than the earliest that is awaited.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Mutex;
use std::task::Waker;

use offload_core::Submission;

use crate::timeline::{Timeline, Work};
use crate::{background, lock};

/// A queue needs one more thread only when work is awaited that is earlier than all the rest.
const MAX_THREADS: usize = 16;

/// One task's place among the wakers.
pub(crate) type Ticket = (Submission, u64);

#[derive(Default)]
pub(crate) struct Wakers(Mutex<State>);

#[derive(Default)]
struct State {
    waiting: BTreeMap<Ticket, Waker>,
    tickets: u64,
    /// What each thread is waiting for. They all differ.
    targets: Vec<Submission>,
}

impl State {
    /// The work that one more thread must wait for, if any. It is noted as a target.
    fn claim_target(&mut self) -> Option<Submission> {
        let &(earliest, _) = self.waiting.keys().next()?;
        self.targets.iter().all(|&target| target > earliest).then(|| {
            self.targets.push(earliest);
            earliest
        })
    }
}

impl Wakers {
    /// Arranges for `waker` to be woken no later than when `work` ends.
    pub(crate) fn add(work: &Work, waker: &Waker) -> Ticket {
        let (timeline, waker) = (&work.timeline, waker.clone());
        let mut state = lock(&timeline.wakers.0);
        state.tickets += 1;
        let ticket = (work.submission, state.tickets);
        state.waiting.insert(ticket, waker);
        if let Some(target) = state.claim_target() {
            let timeline = timeline.clone();
            let serve = Box::new(move || serve(&timeline, target));
            if state.targets.len() > MAX_THREADS || !background::start(serve) {
                // With no thread to be had, the task polls.
                state.targets.pop();
                let waker = state.waiting.remove(&ticket);
                drop(state);
                waker.into_iter().for_each(Waker::wake);
            }
        }
        ticket
    }

    pub(crate) fn remove(&self, ticket: Ticket) {
        let waker = lock(&self.0).waiting.remove(&ticket);
        drop(waker);
    }
}

fn serve(timeline: &Timeline, first: Submission) {
    let mut next = Some(first);
    while let Some(target) = next {
        let failed = timeline.block_on(target).is_err();
        let mut state = lock(&timeline.wakers.0);
        let later = state
            .waiting
            .split_off(&(if failed { Submission(u64::MAX) } else { target }, u64::MAX));
        let due = mem::replace(&mut state.waiting, later);
        state.targets.retain(|&other| other != target);
        next = state.claim_target();
        drop(state);
        for waker in due.into_values() {
            // One executor's panic must not strand the other tasks.
            let _ = std::panic::catch_unwind(|| waker.wake());
        }
    }
}
