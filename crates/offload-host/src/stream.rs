//! One queue's commands, from submission to completion.
//!
//! Submitters append to the `pending` batch. The thread that holds `running` is the runner: it
//! works through that batch, and swaps it for the pending one when it is used up. So the two sides
//! share a lock once per batch, and both batches keep their memory.
//!
//! Whoever makes work available, by submitting, by opening a job or by giving up the runner's
//! place, then makes sure that the pool is watching. The pool looks for work once more after it
//! clears `watched`. All of those steps are `SeqCst`, so one side or the other notices.
//!
//! A command that would block *stalls* the stream instead: the runner leaves, and the stream has no
//! work until it is resumed. The next runner runs that command again. A host function resumes its
//! stream as it returns. A stream that follows another, its *leader*, is resumed by that one's runner.
#![allow(unsafe_code)]

use std::collections::TryReserveError;
use std::mem::{self, MaybeUninit};
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};

use crossbeam_utils::CachePadded;

use crate::batch::Batch;
use crate::command::Command;
use crate::failure::Failed;
use crate::followers::Followers;
use crate::pool::Pool;
use crate::primitive::{self, AtomicBool, AtomicU64, BATCH_COMMANDS, MAX_CHAIN, Mutex};
use crate::shared_loop::SharedLoop;
use crate::sync::{Mailbox, Signal};
use crate::try_lock::TryLock;

pub(crate) struct Stream {
    pending: CachePadded<Mutex<Batch>>,
    submitted: CachePadded<AtomicU64>,
    running: CachePadded<TryLock<Batch>>,
    completed: CachePadded<AtomicU64>,
    shared_loop: CachePadded<SharedLoop>,
    /// Notified when a command completes, a job opens or the runner leaves.
    changed: Signal,
    watched: AtomicBool,
    stalled: AtomicBool,
    /// The command that this stream is stalled on, until a thread that waits goes to help with it.
    leader: Mailbox<(Arc<Self>, u64)>,
    followers: Followers<Arc<Self>>,
    pub(crate) failed: Mailbox<Failed>,
    pool: Arc<Pool>,
    this: Weak<Self>,
}

/// The command that a stream's runner is at.
#[derive(Clone, Copy)]
pub(crate) struct Running<'a> {
    pub(crate) stream: &'a Stream,
    pub(crate) number: u64,
    /// How many more leaders of leaders the thread may work on.
    chain_left: u32,
}

impl Stream {
    pub(crate) fn new(pool: Arc<Pool>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            pending: CachePadded::default(),
            submitted: CachePadded::default(),
            running: CachePadded::new(TryLock::new(Batch::default())),
            completed: CachePadded::default(),
            shared_loop: CachePadded::new(SharedLoop::new(pool.threads())),
            changed: Signal::default(),
            watched: AtomicBool::new(false),
            stalled: AtomicBool::new(false),
            leader: Mailbox::new(),
            followers: Followers::new(),
            failed: Mailbox::new(),
            pool,
            this: this.clone(),
        })
    }

    /// Appends a command and returns its number.
    ///
    /// # Safety
    ///
    /// The command must be valid to run at any time until it is complete.
    #[inline]
    pub(crate) unsafe fn submit(
        &self,
        command: impl FnOnce() -> Command,
        arguments: &[MaybeUninit<u8>],
    ) -> Result<u64, TryReserveError> {
        let mut pending = self.pending.lock();
        while pending.is_full() {
            let first_pending = self.submitted() - (BATCH_COMMANDS as u64 - 1);
            drop(pending);
            self.wait(first_pending);
            pending = self.pending.lock();
        }
        pending.reserve(arguments.len())?;
        pending.push(command, arguments);
        let number = self.submitted.fetch_add(1, SeqCst) + 1;
        drop(pending);
        self.ask_to_be_watched();
        Ok(number)
    }

    pub(crate) fn submitted(&self) -> u64 {
        self.submitted.load(SeqCst)
    }

    pub(crate) fn completed(&self) -> u64 {
        self.completed.load(SeqCst)
    }

    /// Returns once command `number`, which must have been submitted, is complete. The thread works
    /// on the stream meanwhile, if it is able to run kernels.
    pub(crate) fn wait(&self, number: u64) {
        let done = || self.completed() >= number;
        if !done() && !primitive::lend_thread(|| self.work_until(number, MAX_CHAIN)) {
            self.changed.wait_until(done);
        }
    }

    #[inline]
    fn work_until(&self, number: u64, chain_left: u32) {
        while self.completed() < number {
            if !self.run_through(number, chain_left) {
                self.help(number, chain_left);
            }
        }
    }

    /// Helps the runner or the leader, and then waits until there is more to do.
    fn help(&self, number: u64, chain_left: u32) {
        let done = || self.completed() >= number;
        // A stall that comes after command `number` is no concern of this thread's.
        if let Some((leader, theirs)) = self.leader.take_if(|_| chain_left > 0 && !done()) {
            leader.work_until(theirs, chain_left - 1);
        }
        self.shared_loop.help();
        self.changed
            .wait_until(|| done() || self.has_work() || chain_left > 0 && self.leader.is_full());
    }

    /// Whether one more thread would find something to do.
    pub(crate) fn has_work(&self) -> bool {
        let can_be_run = || !self.running.is_locked() && !self.stalled.load(SeqCst);
        self.has_open_job() || (self.completed() < self.submitted() && can_be_run())
    }

    pub(crate) fn has_open_job(&self) -> bool {
        self.shared_loop.is_open()
    }

    /// Runs what has been submitted so far, or helps the thread that is doing so.
    pub(crate) fn work(&self) {
        if !self.run_through(self.submitted(), MAX_CHAIN) {
            self.shared_loop.help();
        }
    }

    /// Runs commands up to `last`, unless the stream has a runner already or is stalled.
    fn run_through(&self, last: u64, chain_left: u32) -> bool {
        let Some(mut batch) = self.running.try_lock() else { return false };
        let stalled = self.stalled.load(SeqCst);
        let mut completed = self.completed();
        while !stalled && completed < last {
            if batch.is_empty() {
                mem::swap(&mut *batch, &mut *self.pending.lock());
            }
            let (command, arguments) = batch.first();
            // SAFETY: this thread is the runner, and the command is not yet complete.
            if !unsafe {
                command.run(arguments, Running { stream: self, number: completed + 1, chain_left })
            } {
                break;
            }
            batch.pop_first();
            completed += 1;
            self.completed.store(completed, SeqCst);
            self.changed.notify();
            self.followers.release(completed, Self::resume);
        }
        drop(batch);
        if completed < self.submitted() {
            self.offer_work();
        }
        !stalled
    }

    /// Holds the stream at the runner's command, and gives what is needed to resume it.
    fn stall(&self) -> Arc<Self> {
        self.stalled.store(true, SeqCst);
        self.this.upgrade().expect("a stream is used through its `Arc`")
    }

    #[cold]
    fn resume(self: Arc<Self>) {
        self.leader.take_if(|_| true);
        self.stalled.store(false, SeqCst);
        self.offer_work();
    }

    fn offer_work(&self) {
        self.changed.notify();
        self.ask_to_be_watched();
    }

    #[inline]
    fn ask_to_be_watched(&self) {
        if !self.watched.load(SeqCst)
            && let Some(this) = self.this.upgrade()
        {
            self.pool.watch(this);
        }
    }

    /// Records that the pool watches the stream, and says whether that is news.
    pub(crate) fn start_watch(&self) -> bool {
        !self.watched.swap(true, SeqCst)
    }

    /// Records that the pool has stopped watching, unless there is work. Says whether it has.
    pub(crate) fn try_end_watch(&self) -> bool {
        self.watched.store(false, SeqCst);
        let keep = self.has_work();
        if keep {
            self.watched.store(true, SeqCst);
        }
        !keep
    }
}

impl Running<'_> {
    /// Stalls the stream until `function` has run on another thread.
    pub(crate) fn call(self, function: impl FnOnce() + Send + 'static) {
        let stalled = self.stream.stall();
        self.stream.pool.function_threads().run(Box::new(move || {
            function();
            stalled.resume();
        }));
    }

    /// Says whether command `number` of `leader` is complete, or else stalls the stream until it is.
    pub(crate) fn follow(self, leader: &Arc<Stream>, number: u64) -> bool {
        let reached = || leader.completed() >= number;
        if !reached() && self.chain_left > 0 {
            leader.run_through(number, self.chain_left - 1);
        }
        if reached() {
            return true;
        }
        self.stream.leader.offer((leader.clone(), number));
        leader.followers.join(number, self.stream.stall());
        leader.followers.release(leader.completed(), Stream::resume);
        false
    }

    /// Runs a loop with whatever help comes.
    ///
    /// # Safety
    ///
    /// The command must still be running. `count` must be at most 2^63, and `body` must not unwind.
    #[inline]
    pub(crate) unsafe fn share(self, count: u64, body: &(impl Fn(Range<u64>) + Sync)) {
        // SAFETY: a stream has one runner at a time.
        unsafe { self.stream.shared_loop.share(count, body, || self.stream.offer_work()) };
    }
}
