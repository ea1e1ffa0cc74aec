//! Those that wait, with no thread, for a stream to get to some command.
//!
//! A follower joins and then looks at how far the stream is. The runner counts a command complete
//! and then looks at `earliest`. All four steps are `SeqCst`, so one of the two releases it.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;

use crate::primitive::{AtomicU64, Mutex};

const NOBODY: u64 = u64::MAX;

pub(crate) struct Followers<T> {
    /// The lowest command that any waits for. It changes only under the lock.
    earliest: AtomicU64,
    line: Mutex<Line<T>>,
}

struct Line<T> {
    /// By the command that each waits for, and then in the order in which they joined.
    waiting: BTreeMap<(u64, u64), T>,
    joined: u64,
}

impl<T> Followers<T> {
    pub(crate) fn new() -> Self {
        let line = Mutex::new(Line { waiting: BTreeMap::new(), joined: 0 });
        Self { earliest: AtomicU64::new(NOBODY), line }
    }

    /// The caller must go on to [`release`](Self::release), as the command may be complete by now.
    pub(crate) fn join(&self, number: u64, follower: T) {
        let mut line = self.line.lock();
        line.joined += 1;
        let place = (number, line.joined);
        line.waiting.insert(place, follower);
        self.publish(&line);
    }

    /// Gives `resume` each that waits for a command up to `completed`.
    #[inline]
    pub(crate) fn release(&self, completed: u64, resume: impl Fn(T)) {
        while self.earliest.load(SeqCst) <= completed {
            self.take_first(completed).into_iter().for_each(&resume);
        }
    }

    #[cold]
    fn take_first(&self, completed: u64) -> Option<T> {
        let mut line = self.line.lock();
        let follower = line.waiting.first_entry().filter(|it| it.key().0 <= completed)?.remove();
        self.publish(&line);
        Some(follower)
    }

    fn publish(&self, line: &Line<T>) {
        let earliest = line.waiting.keys().next().map_or(NOBODY, |&(number, _)| number);
        self.earliest.store(earliest, SeqCst);
    }
}
