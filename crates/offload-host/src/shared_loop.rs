//! Lets other threads help with a loop that borrows from its runner's stack.
//!
//! One word says whether the job is open, how many helpers have joined and how many are still at
//! work. The runner writes the job and opens it. A helper reads the job only after joining, which
//! it can do only while the job is open. The runner closes the job and waits for the helpers to
//! leave before its borrow ends.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::primitive::{AtomicPtr, AtomicU64};
use crate::ranges::Ranges;
use crate::sync::Signal;

const OPEN: u64 = 1 << 63;
const ONE_JOINED: u64 = 1 << 32;
const ONE_WORKING: u64 = 1;

fn joined(state: u64) -> usize {
    ((state & !OPEN) / ONE_JOINED) as usize
}

fn working(state: u64) -> u64 {
    state % ONE_JOINED
}

/// Where a stream's runner shares out one loop at a time.
pub(crate) struct SharedLoop {
    state: AtomicU64,
    /// A `Job` on the runner's stack.
    job: AtomicPtr<()>,
    ranges: Ranges,
    helper_left: Signal,
}

struct Job<'a> {
    body: &'a (dyn Fn(Range<u64>) + Sync),
    count: u64,
    /// Indices per unit of [`Ranges`], which counts in 32 bits.
    unit: u64,
    largest_chunk: u32,
}

impl SharedLoop {
    /// At most `threads` threads share a job.
    pub(crate) fn new(threads: usize) -> Self {
        Self {
            state: AtomicU64::new(0),
            job: AtomicPtr::default(),
            ranges: Ranges::new(threads),
            helper_left: Signal::default(),
        }
    }

    /// Calls `body` on chunks that tile `0..count`, and returns when all have run. `opened` is
    /// called once others can [`help`](Self::help).
    ///
    /// # Safety
    ///
    /// Calls must not overlap. `count` must be at most 2^63, and neither closure may
    /// unwind.
    #[inline]
    pub(crate) unsafe fn share(
        &self,
        count: u64,
        body: &(impl Fn(Range<u64>) + Sync),
        opened: impl FnOnce(),
    ) {
        if count <= 1 || self.ranges.slots() == 1 {
            return body(0..count);
        }
        let unit = count.div_ceil(u32::MAX.into());
        let largest_chunk = self.ranges.start(count.div_ceil(unit) as u32);
        let job = Job { body, count, unit, largest_chunk };
        self.job.store((&raw const job).cast_mut().cast(), Relaxed);
        self.state.store(OPEN, SeqCst);
        opened();
        if working(self.work(&job, 0)) > 0 {
            self.helper_left.wait_until(|| working(self.state.load(SeqCst)) == 0);
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.state.load(SeqCst) & OPEN != 0
    }

    /// Works on the open job, if there is one, until nothing of it is left to take.
    pub(crate) fn help(&self) {
        let join = |state: u64| {
            let after = state + ONE_JOINED + ONE_WORKING;
            let full = joined(after) + 1 == self.ranges.slots();
            (state & OPEN != 0).then_some(if full { after & !OPEN } else { after })
        };
        let Ok(before) = self.state.fetch_update(SeqCst, SeqCst, join) else { return };
        // SAFETY: the job was stored before it was opened, and its runner stays in `share` until
        // this thread leaves below.
        let job = unsafe { &*self.job.load(Relaxed).cast::<Job<'_>>() };
        self.work(job, joined(before) + 1);
        self.state.fetch_sub(ONE_WORKING, SeqCst);
        self.helper_left.notify();
    }

    /// Runs chunks until there are no more, closes the job, and returns the state at that moment.
    fn work(&self, job: &Job<'_>, slot: usize) -> u64 {
        let occupied = || joined(self.state.load(Relaxed)) + 1;
        let index = |units: u32| (u64::from(units) * job.unit).min(job.count);
        while let Some(chunk) = self.ranges.next(slot, job.largest_chunk, occupied) {
            (job.body)(index(chunk.start)..index(chunk.end));
        }
        self.state.fetch_and(!OPEN, SeqCst)
    }
}
