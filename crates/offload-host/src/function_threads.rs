//! The threads that run host functions, which may block.
//!
//! A few functions run at once, and the rest stand in line. Once none has returned for a while,
//! those that run are taken to be blocked, and twice as many may run. So quick functions share
//! threads, and a blocked one holds up others only briefly.
//!
//! While the line is not empty, some thread is free, to take from it or to see that it stands still.
//! That is decided under the lock of the line, which is therefore no channel.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::primitive::{self, Condvar, Mutex, MutexGuard};

pub(crate) type Task = Box<dyn FnOnce() + Send>;

/// The threads end once this is dropped.
pub(crate) struct FunctionThreads(Arc<Line>);

struct Line {
    /// How many tasks may run besides those that are blocked, and how many free threads are kept.
    width: usize,
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<Task>,
    /// Threads that have no task, counting those that have yet to start.
    free: usize,
    running: usize,
    most_running: usize,
    returned: u64,
    closed: bool,
}

impl FunctionThreads {
    pub(crate) fn new(width: usize) -> Self {
        let state = Mutex::new(State { most_running: width, ..State::default() });
        Self(Arc::new(Line { width, state, wake: Condvar::new() }))
    }

    pub(crate) fn run(&self, task: Task) {
        let mut state = self.0.state.lock();
        if self.0.summon(&mut state) {
            state.tasks.push_back(task);
        } else {
            // With no thread to be had, the caller's does.
            drop(state);
            task();
        }
    }
}

impl Drop for FunctionThreads {
    fn drop(&mut self) {
        self.0.state.lock().closed = true;
        self.0.wake.notify_all();
    }
}

impl Line {
    /// Wakes a free thread, or starts one. Says whether there is one.
    fn summon(self: &Arc<Self>, state: &mut State) -> bool {
        if state.free > 0 {
            self.wake.notify_one();
        } else {
            let this = self.clone();
            state.free +=
                usize::from(primitive::spawn("offload-call".into(), || this.serve()).is_ok());
        }
        state.free > 0
    }

    fn serve(self: Arc<Self>) {
        let mut state = self.state.lock();
        loop {
            if state.tasks.is_empty() {
                if state.closed || state.free > self.width {
                    state.free -= 1;
                    return;
                }
                state = self.wake.wait(state);
            } else if state.running < state.most_running {
                state = self.run_first(state);
            } else {
                state = self.widen_if_stuck(state);
            }
        }
    }

    fn run_first<'a>(
        self: &'a Arc<Self>,
        mut state: MutexGuard<'a, State>,
    ) -> MutexGuard<'a, State> {
        let task = state.tasks.pop_front().expect("the line is not empty");
        (state.free, state.running) = (state.free - 1, state.running + 1);
        if !state.tasks.is_empty() {
            self.summon(&mut state);
        }
        drop(state);
        task();

        let mut state = self.state.lock();
        (state.free, state.running) = (state.free + 1, state.running - 1);
        state.returned += 1;
        state.most_running = state.most_running.min(state.running + self.width);
        state
    }

    fn widen_if_stuck<'a>(&'a self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        let returned = state.returned;
        drop(state);
        primitive::wait_for_functions();
        let mut state = self.state.lock();
        if state.returned == returned {
            state.most_running = state.most_running.max(2 * state.running);
        }
        state
    }
}
