//! The work that all queues of the process have at some moment, at a cost that does not grow with
//! their number.
//!
//! A fence adds to a ledger the latest work of each queue that has had any since the last fence. It
//! is over once the ledger is, up to there. To be found, a queue must be on a list. The first few
//! stay on it, so that their launches pay nothing, and any other joins it when it gets work.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};

use offload_core::Submission;
use offload_core::sync::{Mutex, rank};

use crate::ordering::timeline::{Timeline, Work};

/// The queues that stay on the list. Few programs have more, and each costs every fence one load.
const MAX_RESIDENTS: usize = 16;

static LEDGER: Mutex<Ledger, { rank::FENCES }> =
    Mutex::new(Ledger { listed: BTreeMap::new(), residents: 0, work: VecDeque::new(), start: 0 });

struct Ledger {
    /// By id.
    listed: BTreeMap<u64, Weak<Timeline>>,
    residents: usize,
    work: VecDeque<Entry>,
    /// How many entries are over, and have been removed.
    start: usize,
}

/// It may stand behind blocked work for a long time, so it does not keep its queue.
struct Entry(Weak<Timeline>, Submission);

impl Entry {
    /// A queue that is gone has finished its work.
    fn work(&self) -> Option<Work> {
        Some(Work { timeline: self.0.upgrade()?, submission: self.1 })
    }
}

impl Ledger {
    fn advance(&mut self) {
        while self.work.pop_front_if(|entry| entry.work().is_none_or(|it| it.is_over())).is_some() {
            self.start += 1;
        }
    }
}

/// A position in the ledger.
#[derive(Clone, Copy)]
pub(crate) struct Fence(usize);

impl Fence {
    /// All work so far, unless that is over.
    pub(crate) fn now() -> Option<Self> {
        let ledger = &mut *LEDGER.lock();
        ledger.listed.retain(|_, timeline| {
            let Some(timeline) = timeline.upgrade() else { return false };
            let Listing { is_resident, ref is_listed, ref entered } = timeline.listing;
            // Either this sees a submission, or its thread sees that the queue is off the list.
            is_listed.swap(false, AcqRel);
            let submission = timeline.backend.submitted();
            if entered.swap(submission.0, Relaxed) < submission.0 {
                ledger.work.push_back(Entry(Arc::downgrade(&timeline), submission));
            }
            is_resident
        });
        ledger.advance();
        (!ledger.work.is_empty()).then(|| Self(ledger.start + ledger.work.len()))
    }

    pub(crate) fn is_over(self) -> bool {
        let mut ledger = LEDGER.lock();
        if ledger.start < self.0 {
            ledger.advance();
        }
        ledger.start >= self.0
    }

    /// Its work that may not be over.
    pub(crate) fn work(self) -> Vec<Work> {
        let ledger = LEDGER.lock();
        ledger
            .work
            .iter()
            .take(self.0.saturating_sub(ledger.start))
            .filter_map(Entry::work)
            .collect()
    }

    /// Blocks until it is over.
    pub(crate) fn outlast(self) {
        if !self.is_over() {
            self.work().iter().for_each(Work::outlast);
        }
    }
}

/// One queue's place on the list.
pub(crate) struct Listing {
    is_resident: bool,
    /// It changes only under the ledger's lock.
    is_listed: AtomicBool,
    /// Its latest submission to have been entered in the ledger.
    entered: AtomicU64,
}

impl Listing {
    /// A new queue must then [join the list](Timeline::join_list).
    pub(crate) fn new() -> Self {
        let mut ledger = LEDGER.lock();
        let is_resident = ledger.residents < MAX_RESIDENTS;
        ledger.residents += usize::from(is_resident);
        Self { is_resident, is_listed: AtomicBool::new(false), entered: AtomicU64::new(0) }
    }
}

impl Timeline {
    /// Must come after each submission that may use memory or code, and before its caller returns.
    #[inline]
    pub(crate) fn note_work(self: &Arc<Self>) {
        let Listing { is_resident, is_listed, .. } = &self.listing;
        if !is_resident && is_listed.compare_exchange(true, true, AcqRel, Acquire).is_err() {
            self.join_list();
        }
    }

    #[cold]
    pub(crate) fn join_list(self: &Arc<Self>) {
        let mut ledger = LEDGER.lock();
        ledger.listed.insert(self.id, Arc::downgrade(self));
        self.listing.is_listed.store(true, Relaxed);
    }

    /// Comes once, when all the queue's work is over for good.
    pub(crate) fn leave_list(&self) {
        let mut ledger = LEDGER.lock();
        ledger.listed.remove(&self.id);
        ledger.residents -= usize::from(self.listing.is_resident);
        ledger.advance();
    }
}
