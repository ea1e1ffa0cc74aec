//! The worker threads that all of a device's queues share.
//!
//! A worker is *searching*, *working* or *parked*. A searcher looks at the watched streams every
//! microsecond or two, and takes up one that has work and has not moved since its last look. Work
//! that ends sooner stays on the thread that waits for it, and its submitter makes no system call.
//!
//! # How workers sleep
//!
//! The rule is that while any stream is watched, some worker is searching or none is parked. Three races
//! could break it. In each, both sides write before they read, with `SeqCst` or under the lock, so at
//! least one sees the other. `tests/model` runs each under loom.
//!
//! 1. **Work arrives as a worker stops watching its stream.** The submitter counts the command, and then
//!    reads `watched`. The worker clears `watched`, and then looks for work. Either the worker finds the
//!    command and keeps watching, or the submitter finds the flag clear and calls [`Pool::watch`].
//! 2. **A stream is added as the last searcher parks.** Both hold the lock. If [`Pool::watch`] is first,
//!    the list is not empty, so the searcher may not leave. If the searcher is first, `watch` finds
//!    `searching` at 0, and wakes a worker.
//! 3. **One of the last two searchers starts work as the other parks.** The first lowers `searching`, and
//!    then reads `parked`. The second raises `parked`, and then lowers `searching` unless that would leave
//!    none. If the second succeeds, the first was the last searcher, sees a parked worker and wakes it.
//!    Otherwise the second takes back its count, and goes on searching.
//!
//! Whoever wakes a worker moves its count from `parked` to `searching` at once, so that others who come
//! before it runs do not wake more. `wake_ups` lets just that many leave the condition variable.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crossbeam_utils::CachePadded;

use crate::function_threads::FunctionThreads;
use crate::primitive::{self, AtomicU64, AtomicUsize, Condvar, Mutex, MutexGuard};
use crate::stream::Stream;
use crate::watch_list::WatchList;

/// How many parked workers each helper of a job wakes, so that waking spreads as a tree.
const FAN_OUT: usize = 2;

/// Owns the threads, which end once this is dropped.
pub(crate) struct Workers(Arc<Pool>);

impl Workers {
    /// Starts a pool that runs each command on up to `threads` threads. The one that waits is
    /// among those, so there is one worker fewer; but there is always one, to make progress.
    pub(crate) fn start(threads: usize) -> io::Result<Self> {
        let workers = Self(Arc::new(Pool {
            threads,
            function_threads: FunctionThreads::new(threads),
            state: Mutex::default(),
            wake: Condvar::new(),
            version: CachePadded::default(),
            searching: CachePadded::default(),
            parked: AtomicUsize::new(0),
        }));
        for index in 0..(threads - 1).max(1) {
            let worker = Worker { pool: workers.0.clone(), view: View::default() };
            workers.0.searching.fetch_add(1, SeqCst);
            primitive::spawn(format!("offload-{index}"), || worker.run())?;
        }
        Ok(workers)
    }

    pub(crate) fn pool(&self) -> &Arc<Pool> {
        &self.0
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.stopped = true;
        // A stream holds the pool, so one that is still watched would never be dropped.
        state.watch_list = WatchList::default();
        self.0.version.fetch_add(1, SeqCst);
        drop(state);
        self.0.wake.notify_all();
    }
}

pub(crate) struct Pool {
    threads: usize,
    function_threads: FunctionThreads,
    state: Mutex<State>,
    wake: Condvar,
    /// Changes with the watch list, so that searchers can read a copy without the lock.
    version: CachePadded<AtomicU64>,
    /// Searchers, counting those that have been told to wake.
    searching: CachePadded<AtomicUsize>,
    /// Workers that have not been told to wake. It changes only under the lock.
    parked: AtomicUsize,
}

#[derive(Default)]
struct State {
    watch_list: WatchList,
    /// Wake-ups that no worker has taken yet.
    wake_ups: usize,
    stopped: bool,
}

impl Pool {
    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    pub(crate) fn function_threads(&self) -> &FunctionThreads {
        &self.function_threads
    }

    /// Makes sure that a worker will look at `stream`.
    #[cold]
    pub(crate) fn watch(&self, stream: Arc<Stream>) {
        let mut state = self.state.lock();
        if !state.stopped && stream.start_watch() {
            state.watch_list.insert(stream);
            self.version.fetch_add(1, SeqCst);
        }
        if self.searching.load(SeqCst) == 0 {
            self.unpark(state, 1);
        }
    }

    /// Frees the slot of `stream`, unless it has work.
    pub(crate) fn release(&self, stream: &Arc<Stream>) {
        self.release_if(&mut self.state.lock(), |_, other| Arc::ptr_eq(other, stream));
    }

    fn release_if(&self, state: &mut State, quiet: impl Fn(usize, &Arc<Stream>) -> bool) {
        if state.watch_list.release_if(quiet) {
            self.version.fetch_add(1, SeqCst);
        }
    }

    fn take_overflow(&self) -> Option<Arc<Stream>> {
        let mut state = self.state.lock();
        self.version.fetch_add(1, SeqCst);
        state.watch_list.take_overflow()
    }

    /// Makes the calling searcher work on `stream`.
    fn take_up(&self, stream: &Stream) {
        let was_last = self.searching.fetch_sub(1, SeqCst) == 1;
        let wanted = if stream.has_open_job() { FAN_OUT } else { was_last.into() };
        if wanted > 0 && self.parked.load(SeqCst) > 0 {
            self.unpark(self.state.lock(), wanted);
        }
        stream.work();
        self.searching.fetch_add(1, SeqCst);
    }

    fn unpark(&self, mut state: MutexGuard<'_, State>, most: usize) {
        let count = most.min(self.parked.load(SeqCst));
        self.searching.fetch_add(count, SeqCst);
        self.parked.fetch_sub(count, SeqCst);
        state.wake_ups += count;
        drop(state);
        (0..count).for_each(|_| self.wake.notify_one());
    }
}

struct Worker {
    pool: Arc<Pool>,
    view: View,
}

/// The watch list as it was at `version`. Version 0 is the empty one.
#[derive(Default)]
struct View {
    version: u64,
    slots: Vec<Option<Watch>>,
    has_overflow: bool,
}

struct Watch {
    stream: Arc<Stream>,
    /// How many commands were complete at the last look, if there has been one.
    completed: Option<u64>,
    /// Whether the stream has moved since this worker last tried to park.
    moved: bool,
}

impl Worker {
    fn run(mut self) {
        loop {
            primitive::poll_until_quiet(self.pool.threads > 1, || self.search());
            if !self.rest() {
                return;
            }
        }
    }

    /// Looks at each slot and at the head of the overflow. Says whether to look again with no pause.
    fn search(&mut self) -> bool {
        self.refresh();
        let mut is_busy = self.view.has_overflow;
        for watch in self.view.slots.iter_mut().flatten() {
            let completed = Some(watch.stream.completed());
            if completed != watch.completed {
                // Each link of a chain of streams is new in its turn, and a pause may lose the core.
                is_busy |= watch.completed.is_none();
                (watch.completed, watch.moved) = (completed, true);
            } else if watch.stream.has_work() {
                self.pool.take_up(&watch.stream);
                is_busy = true;
            }
        }
        if let Some(stream) = self.view.has_overflow.then(|| self.pool.take_overflow()).flatten() {
            self.pool.take_up(&stream);
        }
        is_busy
    }

    fn refresh(&mut self) {
        let (view, version) = (&mut self.view, self.pool.version.load(SeqCst));
        if version == view.version {
            return;
        }
        let watch_list = &self.pool.state.lock().watch_list;
        (view.version, view.has_overflow) = (version, watch_list.has_overflow());
        view.slots.resize_with(watch_list.slots().len(), || None);
        for (watch, slot) in view.slots.iter_mut().zip(watch_list.slots()) {
            if watch.as_ref().map(|it| Arc::as_ptr(&it.stream)) != slot.as_ref().map(Arc::as_ptr) {
                *watch = slot.clone().map(|stream| Watch { stream, completed: None, moved: false });
            }
        }
    }

    /// Parks until there is work, if the pool can spare this searcher. Says whether to go on.
    fn rest(&mut self) -> bool {
        let (pool, view) = (&*self.pool, &mut self.view);
        let mut state = pool.state.lock();
        pool.release_if(&mut state, |index, stream| {
            let watch = view.slots.get(index).and_then(Option::as_ref);
            watch.is_some_and(|watch| !watch.moved && Arc::ptr_eq(&watch.stream, stream))
        });
        view.slots.iter_mut().flatten().for_each(|watch| watch.moved = false);

        // `parked` rises first, so a searcher that starts work meanwhile sees a worker to wake.
        pool.parked.fetch_add(1, SeqCst);
        let needed = usize::from(!state.watch_list.is_empty());
        let leave = |searching| (searching > needed).then(|| searching - 1);
        if pool.searching.fetch_update(SeqCst, SeqCst, leave).is_err() {
            pool.parked.fetch_sub(1, SeqCst);
            return true;
        }

        // A parked worker keeps no stream alive.
        view.slots.clear();
        (view.version, view.has_overflow) = (0, false);
        while state.wake_ups == 0 && !state.stopped {
            state = pool.wake.wait(state);
        }
        state.wake_ups = state.wake_ups.saturating_sub(1);
        !state.stopped
    }
}
