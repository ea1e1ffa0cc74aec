//! The work of other queues that one queue has followed.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use offload_core::Submission;
use offload_core::sync::Mutex;

use crate::timeline::{Timeline, Work};

/// About how many queues are remembered once their panics have been collected.
const MAX_REMEMBERED: usize = 64;

#[derive(Default)]
pub(crate) struct Leaders {
    /// By the queue's id.
    all: Mutex<BTreeMap<u64, Followed>>,
    /// How many are unchecked. It changes under the lock.
    unchecked: AtomicUsize,
}

/// The latest work of one queue that has been followed.
struct Followed {
    theirs: Submission,
    /// That queue, and our submission that follows it, until its panics have been collected.
    unchecked: Option<(Arc<Timeline>, Submission)>,
}

impl Leaders {
    pub(crate) fn include(&self, work: &Work) -> bool {
        self.all.lock().get(&work.timeline.id).is_some_and(|it| it.theirs >= work.submission)
    }

    /// Notes that `ours` follows `work`.
    pub(crate) fn add(&self, work: &Work, ours: Submission) {
        let (mut all, theirs) = (self.all.lock(), work.submission);
        if all.len() >= MAX_REMEMBERED + 2 * self.unchecked.load(SeqCst) {
            all.retain(|_, known| known.unchecked.is_some());
        }
        let known = all.entry(work.timeline.id).or_insert(Followed { theirs, unchecked: None });
        if known.theirs <= theirs {
            known.theirs = theirs;
            if known.unchecked.replace((work.timeline.clone(), ours)).is_none() {
                self.unchecked.fetch_add(1, SeqCst);
            }
        }
    }

    #[inline]
    pub(crate) fn has_unchecked(&self) -> bool {
        self.unchecked.load(SeqCst) > 0
    }

    /// Takes work that our submissions up to `through` have followed, so that its panics can be
    /// collected. The search begins at the id `from`, which it moves on.
    pub(crate) fn take_unchecked(&self, through: Submission, from: &mut u64) -> Option<Work> {
        if !self.has_unchecked() {
            return None;
        }
        self.all.lock().range_mut(*from..).find_map(|(&id, known)| {
            let (timeline, _) = known.unchecked.take_if(|(_, ours)| *ours <= through)?;
            self.unchecked.fetch_sub(1, SeqCst);
            *from = id + 1;
            Some(Work { timeline, submission: known.theirs })
        })
    }

    /// Lets go of the other queues, which may hold this one in turn.
    pub(crate) fn clear(&self) {
        let mut all = self.all.lock();
        let forgotten = mem::take(&mut *all);
        self.unchecked.store(0, SeqCst);
        drop(all);
        drop(forgotten);
    }
}
