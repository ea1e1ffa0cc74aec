//! The order of all locks, from the first to be taken to the last.

use std::cell::Cell;

/// Something that is made once: a started device, or a loaded program. Only those who want the same
/// thing wait for it, so its holder may block, and may make something else that this needs.
pub const SETUP: u8 = 0;
/// The right to submit to one profiled queue. Its holder blocks if that queue is full.
pub const TURN: u8 = 1;
/// The symbols of one program of the C API.
pub const SYMBOLS: u8 = 2;
/// The threads that wait for a shared allocation.
pub const RESERVATIONS: u8 = 3;
/// A device's cached memory.
pub const POOL: u8 = 4;
/// The work that uses one allocation.
pub const HISTORY: u8 = 5;
/// The unfinished work of the process.
pub const FENCES: u8 = 6;
/// The spans of one profiled queue.
pub const SPANS: u8 = 7;
/// The clock of a profiled device.
pub const CLOCK: u8 = 8;
/// One queue of a backend.
pub const QUEUE: u8 = 9;
/// The events in one GPU queue's stream.
pub const MARKS: u8 = 10;
/// The tasks that await one queue.
pub const WAKERS: u8 = 11;
/// Jobs that are waiting for a thread.
pub const JOBS: u8 = 12;
/// Any lock under which no other is taken.
pub const LEAF: u8 = 31;

const MAY_BLOCK: u32 = 1 << SETUP | 1 << TURN;

thread_local! {
    /// A bit for each rank that this thread holds.
    static HELD: Cell<u32> = const { Cell::new(0) };
}

/// Checks, in a debug build, that this thread holds no lock that must not be held while it waits.
#[inline]
#[track_caller]
pub fn may_block() {
    check_waiting_with(0);
}

#[inline]
#[track_caller]
fn check_waiting_with(released: u32) {
    if cfg!(debug_assertions) {
        let held = HELD.get() & !(MAY_BLOCK | released);
        assert!(held == 0, "a call that can block is under a lock of rank {}", held.ilog2());
    }
}

/// A thread's hold on a rank.
pub(super) struct Held {
    /// What to clear at the end, which is nothing if an outer lock has the same rank.
    bit: u32,
}

impl Held {
    #[inline]
    #[track_caller]
    pub(super) fn new(rank: u8) -> Self {
        if !cfg!(debug_assertions) {
            return Self { bit: 0 };
        }
        let (held, bit) = (HELD.get(), 1 << rank);
        let is_in_order = held < bit || (rank == SETUP && held == bit);
        assert!(is_in_order, "a lock of rank {rank} is taken under one of rank {}", held.ilog2());
        HELD.set(held | bit);
        Self { bit: bit & !held }
    }

    /// Like [`may_block`], for a wait that gives up this lock meanwhile.
    #[track_caller]
    pub(super) fn may_block(&self) {
        check_waiting_with(self.bit);
    }
}

impl Drop for Held {
    #[inline]
    fn drop(&mut self) {
        if cfg!(debug_assertions) {
            HELD.set(HELD.get() & !self.bit);
        }
    }
}
