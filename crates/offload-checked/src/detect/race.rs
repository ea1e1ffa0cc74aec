//! Tells a race that a barrier can cure from one that only an atomic operation can.
//!
//! The two accesses alone do not say: in `c.set(c.get() + 1)`, one thread's read meets another's
//! write, just as where a barrier is missing. So the block runs on for a while, to show whether several
//! threads write those bytes at one site. No barrier can come between a statement and itself.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use offload_core::abi::checked::Action;

use crate::detect::bug::{At, Bug, Cause, Target};

/// How far a block runs on, if it meets no barrier. A race may have left it in an endless loop.
const MAX_ACCESSES: u32 = 1 << 18;
const MAX_ROUNDS: u32 = 64;

/// A race between two threads of one block, and what the block has done since.
pub(crate) struct OpenRace {
    at: At,
    target: Target,
    other: At,
    /// By site and thread.
    writers: HashMap<(u32, u64), Writer>,
    /// The site of each thread's latest write.
    latest: HashMap<u64, u32>,
    /// The thread that made the latest access, if that was a read of the bytes.
    reader: Option<u64>,
    accesses: u32,
    rounds: u32,
}

#[derive(Default)]
struct Writer {
    /// It wrote the bytes straight after reading them.
    updates_them: bool,
    writes_others: bool,
    writes: u32,
    /// How many writes it had made at the site before its first of the bytes.
    turn: Option<u32>,
    /// It wrote at another site between two of its writes at this one.
    alternates: bool,
}

impl Writer {
    /// A loop that gives its threads new elements on each turn, as a sorting network does, also has
    /// several of them write an element at one site. That needs a barrier between the turns.
    fn contends(&self) -> bool {
        self.updates_them || self.turn.is_some() && !self.writes_others
    }

    /// No barrier parts two threads that write on the same turn of a loop. A loop that exchanges
    /// elements skips turns, so its writes do not count them.
    fn known_turn(&self) -> Option<u32> {
        self.turn.filter(|_| !self.alternates)
    }
}

impl OpenRace {
    /// `earlier` is what the `other` thread did.
    pub(crate) fn new(at: At, target: Target, other: At, earlier: Action) -> Self {
        let (writers, latest) = Default::default();
        let mut race =
            Self { at, target, other, writers, latest, reader: None, accesses: 0, rounds: 0 };
        race.observe(other, earlier, target.address..target.address + 1);
        race
    }

    /// Notes an access of memory that threads share. Says whether the block may go on.
    pub(crate) fn observe(&mut self, at: At, action: Action, bytes: Range<u64>) -> bool {
        let is_raced = bytes.contains(&self.target.address);
        if let Action::Write | Action::Store = action {
            let writer = self.writers.entry((at.site, at.thread)).or_default();
            writer.turn = writer.turn.or(is_raced.then_some(writer.writes));
            writer.updates_them |= is_raced && self.reader == Some(at.thread);
            writer.writes_others |= !is_raced;
            let previous = self.latest.insert(at.thread, at.site);
            writer.alternates |= writer.writes > 0 && previous != Some(at.site);
            writer.writes += 1;
        }
        self.reader =
            (is_raced && matches!(action, Action::Read | Action::Load)).then_some(at.thread);
        self.accesses += 1;
        self.accesses < MAX_ACCESSES
    }

    /// Says whether the block may run another round.
    pub(crate) fn end_round(&mut self) -> bool {
        self.rounds += 1;
        self.rounds < MAX_ROUNDS
    }

    pub(crate) fn into_bug(self) -> Bug {
        let contenders = self.writers.iter().filter(|(_, writer)| writer.contends());
        let sites = contenders.map(|(&(site, _), _)| site);
        let turns = self.writers.iter().filter_map(|(&(site, thread), writer)| {
            // The two that raced had made writes that were not counted.
            let is_counted = thread != self.at.thread && thread != self.other.thread;
            writer.known_turn().filter(|_| is_counted).map(|turn| (site, turn))
        });
        let is_contended = repeats(sites) || repeats(turns);
        Bug {
            at: self.at,
            cause: Cause::Race { target: self.target, other: self.other, is_contended },
        }
    }
}

fn repeats<T: Eq + Hash>(mut items: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.any(|item| !seen.insert(item))
}
