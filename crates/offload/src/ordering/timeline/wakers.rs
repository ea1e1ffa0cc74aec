//! Wakes the tasks that await a queue's work.
//!
//! A background thread makes the backend's blocking wait, which also returns when the device fails.
//! So no waker runs in a driver's callback, and none is forgotten after a fault. Some thread is
//! always waiting for work no later than the earliest that is awaited, or else the queue is among
//! those that one more thread polls.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::Waker;
use std::time::{Duration, Instant};
use std::{mem, thread};

use offload_core::Submission;
use offload_core::sync::{Mutex, rank};

use crate::ordering::timeline::{Timeline, Work};
use crate::support::background;

/// The most threads of the process that each wait for one piece of work.
const MAX_THREADS: usize = 16;
static THREADS: AtomicUsize = AtomicUsize::new(0);

/// Between rounds the polling thread sleeps for this long, and this many times as long as one took.
const NAP: Duration = Duration::from_micros(500);
const NAP_FACTOR: u32 = 8;
/// The queues that the polling thread has yet to take on, if there is such a thread.
static TO_POLL: Mutex<Option<Vec<Arc<Timeline>>>, { rank::JOBS }> = Mutex::new(None);

/// One task's place among the wakers.
pub(crate) type Ticket = (Submission, u64);

#[derive(Default)]
pub(crate) struct Wakers(Mutex<State, { rank::WAKERS }>);

#[derive(Default)]
struct State {
    waiting: BTreeMap<Ticket, Waker>,
    tickets: u64,
    /// What each thread is waiting for. They all differ.
    targets: Vec<Submission>,
    is_polled: bool,
}

impl State {
    fn earliest(&self) -> Option<Submission> {
        self.waiting.keys().next().map(|&(earliest, _)| earliest)
    }

    /// The work that one more thread must wait for, if any.
    fn unserved(&self) -> Option<Submission> {
        let is_served = |work| self.is_polled || self.targets.iter().any(|&target| target <= work);
        self.earliest().filter(|&earliest| !is_served(earliest))
    }
}

impl Wakers {
    /// Arranges for `waker` to be woken no later than when `work` ends.
    pub(crate) fn add(work: &Work, waker: &Waker) -> Ticket {
        let (timeline, waker) = (&work.timeline, waker.clone());
        let mut state = timeline.wakers.0.lock();
        state.tickets += 1;
        let ticket = (work.submission, state.tickets);
        state.waiting.insert(ticket, waker);
        let Some(target) = state.unserved() else { return ticket };
        if start_waiting(timeline, target) {
            state.targets.push(target);
        } else if start_polling(timeline) {
            state.is_polled = true;
        } else {
            // With no thread to be had, the task polls.
            let waker = state.waiting.remove(&ticket);
            drop(state);
            waker.into_iter().for_each(Waker::wake);
        }
        ticket
    }

    pub(crate) fn remove(&self, ticket: Ticket) {
        let waker = self.0.lock().waiting.remove(&ticket);
        drop(waker);
    }

    /// Wakes the tasks that await work up to `ended`, or all of them after a failure.
    fn wake(&self, ended: Submission, has_failed: bool) {
        let through = if has_failed { Submission(u64::MAX) } else { ended };
        let mut state = self.0.lock();
        let later = state.waiting.split_off(&(through, u64::MAX));
        let due = mem::replace(&mut state.waiting, later);
        drop(state);
        for waker in due.into_values() {
            // One executor's panic must not strand the other tasks.
            let _ = std::panic::catch_unwind(|| waker.wake());
        }
    }
}

fn start_waiting(timeline: &Arc<Timeline>, target: Submission) -> bool {
    let timeline = timeline.clone();
    let has_started = THREADS.fetch_add(1, Relaxed) < MAX_THREADS
        && background::start(move || {
            serve(&timeline, target);
            THREADS.fetch_sub(1, Relaxed);
        });
    THREADS.fetch_sub(usize::from(!has_started), Relaxed);
    has_started
}

fn serve(timeline: &Timeline, first: Submission) {
    let mut next = Some(first);
    while let Some(target) = next {
        timeline.wakers.wake(target, timeline.block_on(target).is_err());
        let mut state = timeline.wakers.0.lock();
        state.targets.retain(|&other| other != target);
        next = state.unserved();
        state.targets.extend(next);
    }
}

fn start_polling(timeline: &Arc<Timeline>) -> bool {
    let mut to_poll = TO_POLL.lock();
    let has_thread = to_poll.is_some() || background::start(poll_all);
    if has_thread {
        to_poll.get_or_insert_default().push(timeline.clone());
    }
    has_thread
}

fn poll_all() {
    let mut polled = Vec::new();
    loop {
        let mut to_poll = TO_POLL.lock();
        polled.extend(to_poll.iter_mut().flat_map(mem::take));
        if polled.is_empty() {
            return *to_poll = None;
        }
        drop(to_poll);
        let start = Instant::now();
        polled.retain(poll);
        thread::sleep(NAP + NAP_FACTOR * start.elapsed());
    }
}

/// Wakes a queue's tasks whose work has ended, and says whether any are left.
fn poll(timeline: &Arc<Timeline>) -> bool {
    loop {
        let mut state = timeline.wakers.0.lock();
        let Some(submission) = state.earliest() else {
            state.is_polled = false;
            return false;
        };
        drop(state);
        match (Work { timeline: timeline.clone(), submission }).poll() {
            Ok(false) => return true,
            ended => timeline.wakers.wake(submission, ended.is_err()),
        }
    }
}
