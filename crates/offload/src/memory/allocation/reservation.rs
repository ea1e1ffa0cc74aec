//! Keeps conflicting uses of a shared allocation apart, as a borrow does for any other.
//!
//! A thread reserves its uses while it orders, submits and records them. Submitting can block, so
//! this is no lock: only a thread whose uses conflict with those waits, and it reserves nothing
//! meanwhile.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use offload_core::sync::{Condvar, Mutex, rank};

use crate::memory::allocation::Use;
use crate::ordering::history::Span;

/// Threads that have met a conflict try again one at a time, so no two keep each other out for ever.
static RETRYING: Mutex<(), { rank::RESERVATIONS }> = Mutex::new(());
static RELEASED: Condvar = Condvar::new();
/// An allocation's lock orders this between a thread that waits and the one that it waits for.
static WAITERS: AtomicUsize = AtomicUsize::new(0);

/// Those of one allocation. Each thread has one span for all its reads, and one for its writes.
#[derive(Default)]
pub(crate) struct Reservations(Mutex<Vec<(Holder, Span)>>);

/// A thread, which has one [`Reservation`] at most.
type Holder = usize;

fn this_thread() -> Holder {
    thread_local!(static MARKER: u8 = const { 0 });
    MARKER.with(|marker| ptr::from_ref(marker).addr())
}

impl Reservations {
    fn try_add(&self, holder: Holder, span: Span) -> bool {
        let mut all = self.0.lock();
        if all.iter().any(|&(other, theirs)| other != holder && theirs.conflicts_with(span)) {
            return false;
        }
        match all.iter_mut().find(|(other, own)| *other == holder && own.writes == span.writes) {
            Some((_, own)) => own.extend_to(span),
            None => all.push((holder, span)),
        }
        true
    }
}

/// The right to make some uses, until it is dropped.
pub(crate) struct Reservation<'a, Uses: Iterator<Item = Use<'a>> + Clone>(Uses);

impl<'a, Uses: Iterator<Item = Use<'a>> + Clone> Reservation<'a, Uses> {
    pub(crate) fn new(uses: Uses) -> Self {
        let this = Self(uses);
        if !this.try_add() {
            this.wait();
        }
        this
    }

    fn try_add(&self) -> bool {
        let holder = this_thread();
        self.0.clone().all(|used| used.allocation.reservations.try_add(holder, used.span))
    }

    fn withdraw(&self) {
        let holder = this_thread();
        for Use { allocation, .. } in self.0.clone() {
            allocation.reservations.0.lock().retain(|&(other, _)| other != holder);
        }
    }

    #[cold]
    fn wait(&self) {
        self.release();
        WAITERS.fetch_add(1, Relaxed);
        let mut turn = RETRYING.lock();
        while !self.try_add() {
            self.withdraw();
            turn = RELEASED.wait(turn);
        }
        WAITERS.fetch_sub(1, Relaxed);
    }

    fn release(&self) {
        self.withdraw();
        if WAITERS.load(Relaxed) > 0 {
            drop(RETRYING.lock());
            RELEASED.notify_all();
        }
    }
}

impl<'a, Uses: Iterator<Item = Use<'a>> + Clone> Drop for Reservation<'a, Uses> {
    fn drop(&mut self) {
        self.release();
    }
}
