//! Ways for threads to wait for each other: spin briefly, then sleep.

use std::sync::atomic::Ordering::SeqCst;

use crate::primitive::{AtomicBool, AtomicUsize, Condvar, Mutex, spin_until};

/// Holds one value. Finding it empty costs one load.
pub(crate) struct Mailbox<T> {
    /// It changes only under the lock.
    is_full: AtomicBool,
    value: Mutex<Option<T>>,
}

impl<T> Mailbox<T> {
    pub(crate) fn new() -> Self {
        Self { is_full: AtomicBool::new(false), value: Mutex::new(None) }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.is_full.load(SeqCst)
    }

    /// Keeps `value`, unless an earlier one has yet to be taken.
    pub(crate) fn offer(&self, value: T) {
        let mut held = self.value.lock();
        held.get_or_insert(value);
        self.is_full.store(true, SeqCst);
    }

    #[inline]
    pub(crate) fn take_if(&self, is_wanted: impl FnOnce(&mut T) -> bool) -> Option<T> {
        if self.is_full() { self.lock_and_take_if(is_wanted) } else { None }
    }

    #[cold]
    fn lock_and_take_if(&self, is_wanted: impl FnOnce(&mut T) -> bool) -> Option<T> {
        let mut held = self.value.lock();
        let taken = held.take_if(is_wanted);
        self.is_full.store(held.is_some(), SeqCst);
        taken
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
            let gate = self.gate.lock();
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
            drop(self.gate.lock());
            self.wake.notify_all();
        }
    }
}
