//! The worker threads that all of a device's queues share.
//!
//! A worker is *searching*, *working* or *parked*. A searcher looks at the watched streams every
//! microsecond or two, and takes up one that has work and has not moved since its last look. Work
//! that ends sooner stays on the thread that waits for it, and its submitter makes no system call.
//!
//! While any stream is watched, some worker is searching or none is parked. So the last searcher
//! wakes another before it starts work, and parks only once every stream has been quiet for
//! a while and is no longer watched.

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, PoisonError};

use crate::primitive::{self, AtomicU64, AtomicUsize, Condvar, Mutex, MutexGuard};
use crate::stream::Stream;
use crate::sync::{Padded, lock};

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
            roster: Mutex::default(),
            wake: Condvar::new(),
            version: Padded::default(),
            searching: Padded::default(),
            parked: AtomicUsize::new(0),
        }));
        for index in 0..(threads - 1).max(1) {
            let worker = Worker { pool: workers.0.clone(), watches: Vec::new(), version: 0 };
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
        let mut roster = lock(&self.0.roster);
        roster.stopped = true;
        // A stream holds the pool, so one that is still watched would never be dropped.
        self.0.release_if(&mut roster, |_| true);
        drop(roster);
        self.0.wake.notify_all();
    }
}

pub(crate) struct Pool {
    threads: usize,
    roster: Mutex<Roster>,
    wake: Condvar,
    /// Changes with [`Roster::streams`], so that searchers can read a copy without the lock.
    version: Padded<AtomicU64>,
    /// Searchers, counting those that have been told to wake.
    searching: Padded<AtomicUsize>,
    /// Workers that have not been told to wake. It changes only under the lock.
    parked: AtomicUsize,
}

#[derive(Default)]
struct Roster {
    streams: Vec<Arc<Stream>>,
    /// Wake-ups that no worker has taken yet.
    wake_ups: usize,
    stopped: bool,
}

impl Pool {
    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Makes sure that a worker will look at `stream`.
    #[cold]
    pub(crate) fn watch(&self, stream: Arc<Stream>) {
        let mut roster = lock(&self.roster);
        if !roster.stopped && stream.start_watch() {
            roster.streams.push(stream);
            self.version.fetch_add(1, SeqCst);
        }
        if self.searching.load(SeqCst) == 0 {
            self.unpark(roster, 1);
        }
    }

    /// Stops watching `stream`, unless it has work.
    pub(crate) fn release(&self, stream: &Arc<Stream>) {
        self.release_if(&mut lock(&self.roster), |watched| Arc::ptr_eq(watched, stream));
    }

    fn release_if(&self, roster: &mut Roster, quiet: impl Fn(&Arc<Stream>) -> bool) {
        let before = roster.streams.len();
        roster.streams.retain(|stream| !(quiet(stream) && stream.try_end_watch()));
        if roster.streams.len() != before {
            self.version.fetch_add(1, SeqCst);
        }
    }

    fn unpark(&self, mut roster: MutexGuard<'_, Roster>, most: usize) {
        let count = most.min(self.parked.load(SeqCst));
        self.searching.fetch_add(count, SeqCst);
        self.parked.fetch_sub(count, SeqCst);
        roster.wake_ups += count;
        drop(roster);
        (0..count).for_each(|_| self.wake.notify_one());
    }
}

struct Worker {
    pool: Arc<Pool>,
    /// The roster as it was at `version`.
    watches: Vec<Watch>,
    version: u64,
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

    /// Looks at each stream once, and says whether that led to work.
    fn search(&mut self) -> bool {
        self.refresh();
        let pool = &*self.pool;
        let mut worked = false;
        for watch in &mut self.watches {
            let completed = Some(watch.stream.completed());
            if completed != watch.completed {
                (watch.completed, watch.moved) = (completed, true);
            } else if watch.stream.has_work() {
                let was_last = pool.searching.fetch_sub(1, SeqCst) == 1;
                let wanted = if watch.stream.has_open_job() { FAN_OUT } else { was_last.into() };
                if wanted > 0 && pool.parked.load(SeqCst) > 0 {
                    pool.unpark(lock(&pool.roster), wanted);
                }
                watch.stream.work();
                pool.searching.fetch_add(1, SeqCst);
                worked = true;
            }
        }
        worked
    }

    fn refresh(&mut self) {
        let version = self.pool.version.load(SeqCst);
        if version != self.version {
            self.version = version;
            self.watches.clear();
            let roster = lock(&self.pool.roster);
            let watch = |stream| Watch { stream, completed: None, moved: false };
            self.watches.extend(roster.streams.iter().cloned().map(watch));
        }
    }

    /// Parks until there is work, if the pool can spare this searcher. Says whether to go on.
    fn rest(&mut self) -> bool {
        let pool = &*self.pool;
        let mut roster = lock(&pool.roster);
        pool.release_if(&mut roster, |stream| {
            self.watches.iter().any(|watch| !watch.moved && Arc::ptr_eq(&watch.stream, stream))
        });
        self.watches.iter_mut().for_each(|watch| watch.moved = false);

        // `parked` rises first, so a searcher that starts work meanwhile sees a worker to wake.
        pool.parked.fetch_add(1, SeqCst);
        let needed = usize::from(!roster.streams.is_empty());
        let leave = |searching| (searching > needed).then(|| searching - 1);
        if pool.searching.fetch_update(SeqCst, SeqCst, leave).is_err() {
            pool.parked.fetch_sub(1, SeqCst);
            return true;
        }

        // Version 0 is the empty roster. A parked worker keeps no stream alive.
        self.watches.clear();
        self.version = 0;
        while roster.wake_ups == 0 && !roster.stopped {
            roster = pool.wake.wait(roster).unwrap_or_else(PoisonError::into_inner);
        }
        roster.wake_ups = roster.wake_ups.saturating_sub(1);
        !roster.stopped
    }
}
