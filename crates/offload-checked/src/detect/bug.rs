//! A bug as the engine meets it, before it is put into words.

use crate::detect::memory::Region;

/// A thread, by its number in the grid, at a site.
#[derive(Clone, Copy, Debug)]
pub(crate) struct At {
    pub(crate) thread: u64,
    pub(crate) site: u32,
}

/// Bytes in or near a region.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub(crate) region: Option<Region>,
    pub(crate) address: u64,
    pub(crate) bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bug {
    pub(crate) at: At,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cause {
    Race {
        target: Target,
        other: At,
        /// Several threads of the block write the bytes at one site.
        is_contended: bool,
    },
    Unwritten(Target),
    OutOfBounds(Target),
    Misaligned(Target),
    ReadOnly(Target),
    /// The other thread is at another barrier.
    Barriers(At),
    /// The other thread, which may have returned, is not in this one's block-wide operation.
    Collective(At),
    /// The other thread is a lane that is waited for, and waits elsewhere.
    Lanes(At),
    Absent {
        lane: u64,
        why: Absence,
    },
    Livelock,
    Unreachable,
}

/// Why a lane has no value to give.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Absence {
    /// The group has only this many lanes.
    Missing(usize),
    Returned,
    /// It is not in this mask.
    Excluded(u64),
}

/// Why a block did not finish.
pub(crate) enum Stop {
    Bug(Bug),
    /// The machine's running thread has panicked.
    Panic,
    ClockExhausted,
    OutOfMemory,
}
