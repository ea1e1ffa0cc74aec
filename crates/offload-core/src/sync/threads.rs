//! Threads that block so that a caller need not. They start on demand and end when left idle.
//!
//! The tasks are in no channel, because whether to start or end a thread is decided under their lock.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::{Condvar, Mutex};

/// How long an idle thread stays awake, so that a loop of tasks makes no system call to wake it.
const SPIN: Duration = Duration::from_micros(100);
/// How long it then sleeps before it ends. Starting another costs nothing beside that.
const LINGER: Duration = Duration::from_secs(1);

type Task = Box<dyn FnOnce() + Send>;

/// A bounded set of threads. One more starts only while a task waits and all the others are in one.
pub struct Threads {
    name: &'static str,
    most: usize,
    stack_bytes: usize,
    state: Mutex<State>,
    wake: Condvar,
    /// A hint for threads that spin.
    has_tasks: AtomicBool,
}

struct State {
    tasks: VecDeque<Task>,
    threads: usize,
    /// Those that are in no task, which includes those that are starting.
    idle: usize,
}

impl Threads {
    /// Up to `most` threads, of which none has started.
    pub const fn new(name: &'static str, most: usize, stack_bytes: usize) -> Self {
        let state = Mutex::new(State { tasks: VecDeque::new(), threads: 0, idle: 0 });
        let (wake, has_tasks) = (Condvar::new(), AtomicBool::new(false));
        Self { name, most, stack_bytes, state, wake, has_tasks }
    }

    /// Runs a task as soon as a thread is free. If there is no thread and none can start, the task
    /// is dropped.
    pub fn start(&'static self, task: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let mut state = self.state.lock();
        if let Err(error) = self.grow(&mut state)
            && state.threads == 0
        {
            return Err(error);
        }
        state.tasks.push_back(Box::new(task));
        self.has_tasks.store(true, Relaxed);
        drop(state);
        self.wake.notify_one();
        Ok(())
    }

    fn grow(&'static self, state: &mut State) -> io::Result<()> {
        if state.idle == 0 && state.threads < self.most {
            let thread = thread::Builder::new().name(self.name.into()).stack_size(self.stack_bytes);
            thread.spawn(|| self.serve())?;
            state.threads += 1;
            state.idle += 1;
        }
        Ok(())
    }

    fn serve(&'static self) {
        while let Some(task) = self.next_task() {
            // A waker or a buffer's owner may panic. The hook has reported that.
            let _ = panic::catch_unwind(AssertUnwindSafe(task));
            self.state.lock().idle += 1;
        }
    }

    fn next_task(&'static self) -> Option<Task> {
        let since = Instant::now();
        while !self.has_tasks.load(Relaxed) && since.elapsed() < SPIN {
            thread::yield_now();
        }
        let mut state = self.state.lock();
        while state.tasks.is_empty()
            && let Some(left) = LINGER.checked_sub(since.elapsed())
        {
            state = self.wake.wait_for(state, left);
        }
        let task = state.tasks.pop_front();
        state.idle -= 1;
        state.threads -= usize::from(task.is_none());
        self.has_tasks.store(!state.tasks.is_empty(), Relaxed);
        if !state.tasks.is_empty() {
            // This task may block. With no thread to be had, the rest wait for it.
            let _ = self.grow(&mut state);
        }
        task
    }
}
