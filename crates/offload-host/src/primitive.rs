//! What the threads of this crate synchronise with. The loom model puts its own in their place.
//!
//! No lock of this crate is held while another is taken, so each has the last rank.

pub(crate) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};
use std::{hint, io, thread};

use crossbeam_utils::Backoff;
pub(crate) use offload_core::sync::{Condvar, Mutex, MutexGuard};

use crate::{float, stack};

/// The commands in a batch. Submitting waits for the runner when the pending batch has this many.
pub(crate) const BATCH_COMMANDS: usize = 8192;
/// The streams that a searcher looks at again and again. Each adds a load or two to a look.
pub(crate) const WATCH_SLOTS: usize = 32;
/// How far up a chain of streams that follow each other one thread works. The pool does the rest.
pub(crate) const MAX_CHAIN: u32 = 16;
/// How long a thread with nothing to do stays awake. It is several times the cost of a wake-up.
const SPIN: Duration = Duration::from_micros(250);
/// Each look at a stream costs its submitter a few cache misses, so looks are kept this far apart.
const POLL: Duration = Duration::from_nanos(1500);
/// The time between looks when the process has one core, which polling would take from the submitter.
const NAP: Duration = Duration::from_micros(50);
/// Host functions are taken to be blocked once none has returned for this long.
const PATIENCE: Duration = Duration::from_millis(2);

/// Starts a thread that can run kernels. It would inherit its parent's floating-point state.
pub(crate) fn spawn(name: String, run: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let builder = thread::Builder::new().name(name).stack_size(stack::STACK_BYTES);
    builder.spawn(|| float::isolate_foreign(run)).map(drop)
}

/// Runs `work` on the caller's thread as if that were from [`spawn`]. Says whether it could.
#[inline]
pub(crate) fn lend_thread(work: impl FnOnce()) -> bool {
    stack::on_spare(|| float::isolate(work))
}

/// Sleeps for [`PATIENCE`].
pub(crate) fn wait_for_functions() {
    thread::sleep(PATIENCE);
}

/// Calls `search` every [`POLL`] or [`NAP`], until it has found nothing for [`SPIN`].
pub(crate) fn poll_until_quiet(has_own_core: bool, mut search: impl FnMut() -> bool) {
    let mut last_work = Instant::now();
    while last_work.elapsed() < SPIN {
        if search() {
            last_work = Instant::now();
        } else if has_own_core {
            let start = Instant::now();
            thread::yield_now();
            while start.elapsed() < POLL {
                (0..4).for_each(|_| hint::spin_loop());
            }
        } else {
            thread::sleep(NAP);
        }
    }
}

/// Whether `ready` became true within [`SPIN`].
pub(crate) fn spin_until(ready: impl Fn() -> bool) -> bool {
    let (backoff, mut start) = (Backoff::new(), None);
    while !ready() {
        if backoff.is_completed() && start.get_or_insert_with(Instant::now).elapsed() > SPIN {
            return false;
        }
        backoff.snooze();
    }
    true
}
