//! Proves that a block will never finish, by finding it twice in the same state.
//!
//! A block runs in rounds, and is deterministic. Its threads are copied at rounds 4, 8, 16 and so
//! on, and compared with the copy after each round. Only if they match are writes journalled, to
//! learn whether memory too is the same at the next match.

use crate::detect::journal::Journal;
use crate::run::paused::Paused;

/// A block with few barriers has finished by this round, and is never copied.
const FIRST_COPY: u64 = 4;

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
