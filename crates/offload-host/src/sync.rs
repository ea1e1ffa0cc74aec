//! Ways for threads to wait for each other: spin briefly, then sleep.

use std::ops::Deref;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::SeqCst;

use crate::primitive::{AtomicUsize, Condvar, Mutex, MutexGuard, spin_until};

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
