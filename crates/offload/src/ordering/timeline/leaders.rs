//! The work of other queues that one queue has followed.

use std::collections::BTreeMap;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use offload_core::Submission;
use offload_core::sync::Mutex;

use crate::ordering::timeline::Work;

/// About how many queues are remembered once their panics have been collected.
const MAX_REMEMBERED: usize = 64;

#[derive(Default)]
pub(crate) struct Leaders {
    state: Mutex<State>,
    /// It changes under the lock.
    has_unchecked: AtomicBool,
}

#[derive(Default)]
struct State {
    /// By the queue's id.
    all: BTreeMap<u64, Followed>,
    /// The work whose panics have not been collected, by our submission that follows it and by id.
    unchecked: BTreeMap<(Submission, u64), Work>,
}

/// The latest work of one queue that has been followed, and our submission that does so.
struct Followed {
    theirs: Submission,
    ours: Submission,
}

impl Leaders {
    pub(crate) fn include(&self, work: &Work) -> bool {
        self.state.lock().all.get(&work.timeline.id).is_some_and(|it| it.theirs >= work.submission)
    }

    /// Notes that `ours` follows `work`.
    pub(crate) fn add(&self, work: &Work, ours: Submission) {
        let State { all, unchecked } = &mut *self.state.lock();
        if all.len() >= MAX_REMEMBERED + 2 * unchecked.len() {
            all.retain(|&id, known| unchecked.contains_key(&(known.ours, id)));
        }
        let (id, theirs) = (work.timeline.id, work.submission);
        let known = all.entry(id).or_insert(Followed { theirs, ours });
        if known.theirs <= theirs {
            unchecked.remove(&(known.ours, id));
            unchecked.insert((ours, id), work.clone());
            *known = Followed { theirs, ours };
            self.has_unchecked.store(true, SeqCst);
        }
    }

    #[inline]
    pub(crate) fn has_unchecked(&self) -> bool {
        self.has_unchecked.load(SeqCst)
    }

    /// Takes work that our submissions up to `through` have followed, so that its panics can be
    /// collected.
    pub(crate) fn take_unchecked(&self, through: Submission) -> Option<Work> {
        if !self.has_unchecked() {
            return None;
        }
        let State { unchecked, .. } = &mut *self.state.lock();
        let work = unchecked.first_entry().filter(|first| first.key().0 <= through)?.remove();
        self.has_unchecked.store(!unchecked.is_empty(), SeqCst);
        Some(work)
    }

    /// Lets go of the other queues, which may hold this one in turn.
    pub(crate) fn clear(&self) {
        let mut state = self.state.lock();
        let forgotten = mem::take(&mut *state);
        self.has_unchecked.store(false, SeqCst);
        drop(state);
        drop(forgotten);
    }
}
