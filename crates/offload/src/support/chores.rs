//! Releases that their callers must not wait for. One thread works them off, however many there are.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use offload_core::sync::rank;

use crate::support::background;
use crate::support::primitive::thread::{self, ThreadId};
use crate::support::primitive::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct Chores {
    state: Mutex<State, { rank::JOBS }>,
    finished: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    /// Chores are numbered as they begin.
    begun: usize,
    running: Vec<(usize, ThreadId)>,
    has_thread: bool,
}

impl Chores {
    /// Adds a chore, which waits for one of the calls below.
    pub(crate) fn add(&self, chore: impl FnOnce() + Send + 'static) {
        self.state.lock().waiting.push_back(Box::new(chore));
    }

    /// Has another thread do the chores. If there is none to be had, they wait for the next call.
    pub(crate) fn start(self: &Arc<Self>) {
        let mut state = self.state.lock();
        if !state.has_thread {
            let this = self.clone();
            state.has_thread = background::start(move || {
                while !this.retire_thread() {
                    this.run();
                }
            });
        }
    }

    fn retire_thread(&self) -> bool {
        let mut state = self.state.lock();
        state.has_thread = !state.waiting.is_empty();
        !state.has_thread
    }

    /// Does the chores that are waiting, on this thread. Gives the number of the next.
    pub(crate) fn run(&self) -> usize {
        let mut state = self.state.lock();
        let end = state.begun + state.waiting.len();
        while state.begun < end
            && let Some(chore) = state.waiting.pop_front()
        {
            let running = (state.begun, thread::current().id());
            state.running.push(running);
            state.begun += 1;
            drop(state);
            // A buffer's owner may panic. The hook has reported that.
            let _ = panic::catch_unwind(AssertUnwindSafe(chore));
            state = self.state.lock();
            state.running.retain(|other| *other != running);
            self.finished.notify_all();
        }
        end
    }

    /// Like [`run`](Self::run), and waits for those that other threads have begun. A chore that
    /// calls this does not wait, since they may be waiting for it.
    pub(crate) fn finish(&self) {
        let end = self.run();
        if !self.is_in_chore() {
            let mut state = self.state.lock();
            while state.running.iter().any(|&(number, _)| number < end) {
                state = self.finished.wait(state);
            }
        }
    }

    pub(crate) fn is_in_chore(&self) -> bool {
        let state = self.state.lock();
        state.running.iter().any(|&(_, doer)| doer == thread::current().id())
    }
}
