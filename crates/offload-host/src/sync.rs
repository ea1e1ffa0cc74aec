//! Ways for threads to wait for each other: spin briefly, then sleep.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{hint, thread};

/// How long a thread with nothing to do stays awake. It is several times the cost of a wake-up.
pub(crate) const SPIN: Duration = Duration::from_micros(250);

/// Locks a mutex whose data is valid between any two statements, so that poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value with cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Padded<T>(pub(crate) T);

impl<T> Deref for Padded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Waits for a condition on atomics. Notifying costs one load while nobody sleeps.
///
/// The condition must be read, and made true, with `SeqCst` ordering. Then either the sleeper
/// sees the change or the notifier sees the sleeper.
#[derive(Default)]
pub(crate) struct Signal {
    sleepers: AtomicUsize,
    gate: Mutex<()>,
    wake: Condvar,
}

impl Signal {
    /// Returns once `ready` has been true.
    pub(crate) fn wait_until(&self, ready: impl Fn() -> bool) {
        while !spin_until(&ready) {
            let gate = lock(&self.gate);
            self.sleepers.fetch_add(1, SeqCst);
            if !ready() {
                drop(self.wake.wait(gate));
            }
            self.sleepers.fetch_sub(1, SeqCst);
        }
    }

    /// Makes sleepers look at their conditions again.
    #[inline]
    pub(crate) fn notify(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            drop(lock(&self.gate));
            self.wake.notify_all();
        }
    }
}

/// Whether `ready` became true within [`SPIN`].
fn spin_until(ready: impl Fn() -> bool) -> bool {
    let mut start = None;
    loop {
        for pauses in [1, 2, 4, 8, 8, 16, 16, 16] {
            if ready() {
                return true;
            }
            (0..pauses).for_each(|_| hint::spin_loop());
        }
        if start.get_or_insert_with(Instant::now).elapsed() > SPIN {
            return false;
        }
        // The thread that is being waited for may need this core.
        thread::yield_now();
    }
}
