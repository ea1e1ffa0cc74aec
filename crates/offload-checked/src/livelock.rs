//! Proves that a block will never finish, by finding it twice in the same state.
//!
//! A block runs in rounds, and is deterministic. Its threads are copied at rounds 4, 8, 16 and so
//! on, and compared with the copy after each round. Only if they match are writes journalled, to
//! learn whether memory too is the same at the next match.
#![allow(unsafe_code)]

use std::collections::HashMap;

use crate::block::Paused;
use crate::memory::Region;

const FIRST_COPY: u64 = 4;
/// The most bytes to journal. A block that writes more is taken to be getting somewhere.
const MAX_JOURNAL: usize = 64 << 10;

/// What each byte held before it was first written.
#[derive(Default)]
pub(crate) struct Journal {
    old: HashMap<u64, u8>,
    has_overflowed: bool,
}

/// # Safety
///
/// The address must be in a [`Region`] of the running launch.
unsafe fn peek(address: u64) -> u8 {
    // SAFETY: the launch's memory stays allocated until it is complete.
    unsafe { std::ptr::with_exposed_provenance::<u8>(address as usize).read_volatile() }
}

impl Journal {
    /// Comes before a write.
    pub(crate) fn keep(&mut self, region: &Region, address: u64, bytes: u64) {
        self.has_overflowed |= self.old.len() + bytes as usize > MAX_JOURNAL;
        if !self.has_overflowed {
            for address in address.max(region.start)..region.end.min(address + bytes) {
                // SAFETY: the address is in the region.
                self.old.entry(address).or_insert_with(|| unsafe { peek(address) });
            }
        }
    }

    fn is_unchanged(&self) -> bool {
        // SAFETY: each address was in a region when it was kept.
        !self.has_overflowed && self.old.iter().all(|(&at, &old)| unsafe { peek(at) } == old)
    }
}

#[derive(Default)]
pub(crate) struct Watch {
    round: u64,
    threads: Vec<Paused>,
    frames: Vec<u8>,
}

impl Watch {
    /// Ends a round, and says whether the block has been in this state before.
    pub(crate) fn repeats(
        &mut self,
        threads: &[Paused],
        frames: &[u8],
        journal: &mut Option<Journal>,
    ) -> bool {
        self.round += 1;
        if self.round > FIRST_COPY && self.frames == frames && self.threads == threads {
            match journal {
                Some(journal) if journal.is_unchanged() => return true,
                Some(_) => {}
                None => *journal = Some(Journal::default()),
            }
        }
        if self.round >= FIRST_COPY && self.round.is_power_of_two() {
            (self.threads, *journal) = (threads.into(), None);
            self.frames.clear();
            // With no room for a copy, no state is found twice.
            if self.frames.try_reserve_exact(frames.len()).is_ok() {
                self.frames.extend_from_slice(frames);
            }
        }
        false
    }
}
