//! The work that a queue has numbered and has not put in its stream.
//!
//! A stream that waits for a host function holds up much else: HIP's other streams on the same
//! hardware queue, and every call that waits for the whole device. So functions run on threads of
//! ours, and the work behind one waits here. So does a copy that the driver would make within the
//! call, and all that follows work in another queue's backlog. [`feed`](crate::feed) works it off.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::sync::{Arc, OnceLock, Weak};

use offload_core::{Error, HostFunction, Result, Submission};

use crate::progress::{Issue, Progress};

/// A queue with a backlog this long is full.
const MAX_LEN: usize = 1 << 16;

/// Work that calls the driver once it is first in the backlog, and does not block.
pub(crate) type NonBlocking = Box<dyn FnOnce(Issue<'_>) -> Result<()> + Send>;
/// Work whose calls block until the stream has reached them.
pub(crate) type Blocking = Box<dyn FnOnce(&Progress) -> Result<()> + Send>;

pub(crate) enum Held {
    NonBlocking(NonBlocking),
    Blocking(Blocking),
    Function(HostFunction),
    /// A wait for work that was in another queue's backlog. A queue that is gone has finished it.
    Follow(Weak<Progress>, Submission),
    /// A thread has taken the work, and is calling the driver. Only the first entry is ever this
    /// or one of those below.
    Issuing,
    /// A function that has been started, and what is set when it returns.
    Running(Arc<OnceLock<()>>),
    /// The work was abandoned, and so is all later work.
    Failed(Error),
}

pub(crate) struct Entry {
    pub(crate) number: Submission,
    pub(crate) work: Held,
    /// Whether a mark is to come straight after it.
    pub(crate) is_marked: bool,
}

#[derive(Default)]
pub(crate) struct Backlog {
    /// Their numbers are consecutive.
    entries: VecDeque<Entry>,
    /// The queues that are waiting for each entry to reach the stream, by their addresses.
    followers: BTreeMap<(Submission, usize), Weak<Progress>>,
}

impl Backlog {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.entries.len() >= MAX_LEN
    }

    /// The first entry, if it is no later than `through`.
    #[inline]
    pub(crate) fn first(&self, through: Submission) -> Option<&Entry> {
        self.entries.front().filter(|first| first.number <= through)
    }

    /// Why the work up to `through` will never be complete, if so.
    pub(crate) fn failure(&self, through: Submission) -> Option<&Error> {
        match &self.first(through)?.work {
            Held::Failed(error) => Some(error),
            _ => None,
        }
    }

    pub(crate) fn push(&mut self, number: Submission, work: Held) {
        self.entries.push_back(Entry { number, work, is_marked: false });
    }

    pub(crate) fn mark_last(&mut self) {
        self.entries.back_mut().into_iter().for_each(|last| last.is_marked = true);
    }

    pub(crate) fn add_follower(&mut self, number: Submission, follower: Weak<Progress>) {
        self.followers.insert((number, follower.as_ptr().addr()), follower);
    }

    /// Puts something in the place of the first entry's work.
    pub(crate) fn replace_first(&mut self, work: Held) -> Held {
        mem::replace(&mut self.entries[0].work, work)
    }

    /// Removes the first entry, and gives the queues that were waiting for it.
    pub(crate) fn pop(&mut self) -> Vec<Weak<Progress>> {
        let Some(Entry { number, .. }) = self.entries.pop_front() else { return Vec::new() };
        if self.entries.is_empty() {
            self.entries.shrink_to(16);
        }
        let due = self.followers.extract_if(..=(number, usize::MAX), |_, _| true);
        due.map(|(_, follower)| follower).collect()
    }

    /// Fails the first entry. Gives the work, which is to be dropped under no lock, and the followers.
    pub(crate) fn abandon(&mut self, error: Error) -> (VecDeque<Entry>, Vec<Weak<Progress>>) {
        let abandoned = mem::take(&mut self.entries);
        self.push(abandoned[0].number, Held::Failed(error));
        (abandoned, mem::take(&mut self.followers).into_values().collect())
    }
}
