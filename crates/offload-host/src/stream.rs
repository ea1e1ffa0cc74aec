//! One queue's commands, from submission to completion.
//!
//! Submitters append to the `pending` batch. The thread that holds `running` is the driver: it
//! works through that batch, and swaps it for the pending one when it is used up. So the two sides
//! share a lock once per batch, and both batches keep their memory.
//!
//! Whoever makes work available, by submitting, by opening a job or by giving up the driver's
//! place, then makes sure that the pool is watching. The pool looks for work once more after it
//! clears `watched`. All of those steps are `SeqCst`, so one side or the other notices.
//!
//! A command that would block *stalls* the stream instead: the driver leaves, and the stream has no
//! work until its own thread has done the blocking part. The next driver runs that command again.
#![allow(unsafe_code)]

use std::mem::{self, MaybeUninit};
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};

use offload_core::HostFunction;
use offload_core::abi::PanicRecord;

use crate::aside::Aside;
use crate::board::Board;
use crate::command::Command;
use crate::pool::Pool;
use crate::primitive::{AtomicBool, AtomicU64, DEPTH, Mutex};
use crate::sync::{Padded, Signal, lock};
use crate::try_lock::TryLock;

/// The room for each command's arguments that a batch starts with.
const USUAL_ARGUMENT_BYTES: usize = 64;

pub(crate) struct Stream {
    pending: Padded<Mutex<Batch>>,
    submitted: Padded<AtomicU64>,
    running: Padded<TryLock<Batch>>,
    completed: Padded<AtomicU64>,
    board: Padded<Board>,
    /// Notified when a command completes, a job opens or the driver leaves.
    changed: Signal,
    watched: AtomicBool,
    stalled: AtomicBool,
    aside: Aside,
    panicked: AtomicBool,
    panic: Mutex<Option<PanicRecord>>,
    pool: Arc<Pool>,
    this: Weak<Self>,
}

struct Batch {
    commands: Vec<(Command, Range<usize>)>,
    arguments: Vec<MaybeUninit<u8>>,
    /// How many of the commands have run.
    done: usize,
}

impl Batch {
    fn new() -> Self {
        let arguments = Vec::with_capacity(DEPTH * USUAL_ARGUMENT_BYTES);
        Self { commands: Vec::with_capacity(DEPTH), arguments, done: 0 }
    }

    fn clear(&mut self) {
        self.commands.clear();
        self.arguments.clear();
        self.done = 0;
    }
}

impl Stream {
    pub(crate) fn new(pool: Arc<Pool>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            pending: Padded(Mutex::new(Batch::new())),
            submitted: Padded::default(),
            running: Padded(TryLock::new(Batch::new())),
            completed: Padded::default(),
            board: Padded(Board::new(pool.threads())),
            changed: Signal::default(),
            watched: AtomicBool::new(false),
            stalled: AtomicBool::new(false),
            aside: Aside::default(),
            panicked: AtomicBool::new(false),
            panic: Mutex::new(None),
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
    pub(crate) unsafe fn submit(&self, command: Command, arguments: &[MaybeUninit<u8>]) -> u64 {
        let mut pending = lock(&self.pending);
        while pending.commands.len() == DEPTH {
            let first_pending = self.submitted() - (DEPTH as u64 - 1);
            drop(pending);
            self.wait(first_pending);
            pending = lock(&self.pending);
        }
        let start = pending.arguments.len();
        pending.arguments.extend_from_slice(arguments);
        pending.commands.push((command, start..start + arguments.len()));
        let number = self.submitted.fetch_add(1, SeqCst) + 1;
        drop(pending);
        self.ask_to_be_watched();
        number
    }

    pub(crate) fn submitted(&self) -> u64 {
        self.submitted.load(SeqCst)
    }

    pub(crate) fn completed(&self) -> u64 {
        self.completed.load(SeqCst)
    }

    /// Works on the stream until command `number`, which must have been submitted, is complete.
    pub(crate) fn wait(&self, number: u64) {
        self.work_until(|| self.completed() >= number, number);
    }

    /// Like [`wait`](Self::wait), but gives up if the stream stalls. Says whether it got there.
    fn advance(&self, number: u64) -> bool {
        self.work_until(|| self.completed() >= number || self.stalled.load(SeqCst), number);
        self.completed() >= number
    }

    fn work_until(&self, done: impl Fn() -> bool, number: u64) {
        while !done() {
            if !self.drive(number) {
                self.board.help();
                self.changed.wait_until(|| done() || self.has_work());
            }
        }
    }

    /// Whether one more thread would find something to do.
    pub(crate) fn has_work(&self) -> bool {
        let can_be_driven = || !self.running.is_locked() && !self.stalled.load(SeqCst);
        self.has_open_job() || (self.completed() < self.submitted() && can_be_driven())
    }

    pub(crate) fn has_open_job(&self) -> bool {
        self.board.is_open()
    }

    /// Runs what has been submitted so far, or helps the thread that is doing so.
    pub(crate) fn work(&self) {
        if !self.drive(self.submitted()) {
            self.board.help();
        }
    }

    /// Runs commands up to `number`, unless the stream has a driver already or is stalled.
    fn drive(&self, number: u64) -> bool {
        let Some(mut batch) = self.running.try_lock() else { return false };
        let stalled = self.stalled.load(SeqCst);
        let last = if stalled { 0 } else { number };
        for next in self.completed() + 1..=last {
            if batch.commands.is_empty() {
                mem::swap(&mut *batch, &mut *lock(&self.pending));
            }
            let Batch { commands, arguments, done } = &mut *batch;
            let (command, place) = &mut commands[*done];
            // SAFETY: this thread is the driver, and the command is not yet complete.
            if !unsafe { command.run(&arguments[place.clone()], self, next) } {
                break;
            }
            batch.done += 1;
            if batch.done == batch.commands.len() {
                batch.clear();
            }
            self.completed.store(next, SeqCst);
            self.changed.notify();
        }
        drop(batch);
        if self.completed() < self.submitted() {
            self.offer_work();
        }
        !stalled
    }

    /// The driver's part in a host function. Says whether that has run.
    pub(crate) fn call(&self, function: &mut Option<HostFunction>) -> bool {
        function.take().map(|function| self.stall(function)).is_none()
    }

    /// The driver's part in following `other`. Says whether its command `number` is complete.
    pub(crate) fn follow(&self, other: &Arc<Self>, number: u64) -> bool {
        let reached = other.advance(number);
        if !reached {
            let other = other.clone();
            self.stall(move || other.wait(number));
        }
        reached
    }

    /// Holds the stream at the driver's command until `block` has run on another thread.
    fn stall(&self, block: impl FnOnce() + Send + 'static) {
        let this = self.this.upgrade().expect("a stream is used through its `Arc`");
        self.stalled.store(true, SeqCst);
        self.aside.run(Box::new(move || {
            block();
            this.stalled.store(false, SeqCst);
            this.offer_work();
        }));
    }

    /// Runs a loop with whatever help comes.
    ///
    /// # Safety
    ///
    /// The caller must be the driver. `count` must be at most 2^63, and `body` must not unwind.
    pub(crate) unsafe fn share(&self, count: u64, body: &(dyn Fn(Range<u64>) + Sync)) {
        // SAFETY: a stream has one driver at a time.
        unsafe { self.board.share(count, body, || self.offer_work()) };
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

    /// Keeps a panic, unless an earlier one has yet to be taken.
    pub(crate) fn report(&self, record: PanicRecord) {
        let mut panic = lock(&self.panic);
        panic.get_or_insert(record);
        self.panicked.store(true, SeqCst);
    }

    pub(crate) fn take_panic(&self, through: u64) -> Option<PanicRecord> {
        if !self.panicked.load(SeqCst) {
            return None;
        }
        let mut panic = lock(&self.panic);
        let record = panic.take_if(|record| record.submission <= through);
        self.panicked.store(panic.is_some(), SeqCst);
        record
    }
}
