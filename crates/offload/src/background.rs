//! Threads that block so that a caller need not. They start on demand and end when left idle.

use std::collections::VecDeque;
use std::mem::{self, ManuallyDrop};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::lock;

/// How long an idle thread stays awake, so that a loop of awaits makes no system call to wake it.
const SPIN: Duration = Duration::from_micros(100);
const LINGER: Duration = Duration::from_secs(1);
/// A thread that waits for the host device runs kernels, which may recurse.
const STACK_BYTES: usize = 64 << 20;

type Task = Box<dyn FnOnce() + Send>;

struct Threads {
    /// Each has an idle thread to take it.
    tasks: VecDeque<Task>,
    idle: usize,
}

static THREADS: Mutex<Threads> = Mutex::new(Threads { tasks: VecDeque::new(), idle: 0 });
static WAKE: Condvar = Condvar::new();
/// A hint for threads that spin.
static HAS_TASKS: AtomicBool = AtomicBool::new(false);

/// Starts a task at once, and says whether there was a thread for it. If not, it is dropped.
pub(crate) fn start(task: Task) -> bool {
    let mut threads = lock(&THREADS);
    if threads.idle > threads.tasks.len() {
        threads.tasks.push_back(task);
        drop(threads);
        HAS_TASKS.store(true, Relaxed);
        WAKE.notify_one();
        return true;
    }
    drop(threads);
    let serve = move || {
        let mut next = Some(task);
        while let Some(task) = next {
            // A waker or a buffer's owner may panic. The hook has reported that.
            let _ = panic::catch_unwind(AssertUnwindSafe(task));
            next = next_task();
        }
    };
    thread::Builder::new().name("offload-wait".into()).stack_size(STACK_BYTES).spawn(serve).is_ok()
}

fn next_task() -> Option<Task> {
    lock(&THREADS).idle += 1;
    let since = Instant::now();
    while !HAS_TASKS.load(Relaxed) && since.elapsed() < SPIN {
        thread::yield_now();
    }
    let woken = WAKE.wait_timeout_while(lock(&THREADS), LINGER, |threads| threads.tasks.is_empty());
    let mut threads = woken.unwrap_or_else(PoisonError::into_inner).0;
    threads.idle -= 1;
    let task = threads.tasks.pop_front();
    HAS_TASKS.store(!threads.tasks.is_empty(), Relaxed);
    task
}

/// Runs destructors one after another, on one thread however many there are.
pub(crate) fn clean_up(task: Task) {
    /// What is left to do, if a thread is at it.
    static BACKLOG: Mutex<Option<Vec<ManuallyDrop<Task>>>> = Mutex::new(None);
    let work_off = || {
        loop {
            let mut backlog = lock(&BACKLOG);
            let tasks = backlog.as_mut().map(mem::take).unwrap_or_default();
            if tasks.is_empty() {
                return *backlog = None;
            }
            drop(backlog);
            for task in tasks {
                let _ = panic::catch_unwind(AssertUnwindSafe(ManuallyDrop::into_inner(task)));
            }
        }
    };
    let mut backlog = lock(&BACKLOG);
    let was_running = backlog.is_some();
    backlog.get_or_insert_default().push(ManuallyDrop::new(task));
    if !was_running && !start(Box::new(work_off)) {
        // It cannot run here, so it leaks.
        *backlog = None;
    }
}
