//! A stream's own thread, for work that may block. It starts when there is first such work.

use std::sync::{Arc, PoisonError};

use crate::primitive::{self, Condvar, Mutex};
use crate::sync::lock;

pub(crate) type Task = Box<dyn FnOnce() + Send>;

/// The thread ends once this is dropped.
#[derive(Default)]
pub(crate) struct Aside(Arc<Mailbox>);

#[derive(Default)]
struct Mailbox {
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    task: Option<Task>,
    started: bool,
    closed: bool,
}

impl Aside {
    /// Hands over a task. The one before it must have begun.
    pub(crate) fn run(&self, task: Task) {
        let mut state = lock(&self.0.state);
        if !state.started {
            let mailbox = self.0.clone();
            let serve = move || {
                while let Some(task) = mailbox.next() {
                    task();
                }
            };
            if primitive::spawn("offload-aside".into(), serve).is_err() {
                // With no thread to be had, the caller's does.
                drop(state);
                return task();
            }
            state.started = true;
        }
        state.task = Some(task);
        drop(state);
        self.0.wake.notify_one();
    }
}

impl Mailbox {
    fn next(&self) -> Option<Task> {
        let mut state = lock(&self.state);
        while state.task.is_none() && !state.closed {
            state = self.wake.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state.task.take()
    }
}

impl Drop for Aside {
    fn drop(&mut self) {
        lock(&self.0.state).closed = true;
        self.0.wake.notify_one();
    }
}
