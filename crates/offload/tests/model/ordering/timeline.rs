//! Queues whose work is over only once it is waited for, and which note what they follow.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use offload_core::{Result, Submission};

use crate::support::primitive::{AtomicU64, Mutex};

pub(crate) struct Timeline {
    pub(crate) id: u64,
    pub(crate) completed: AtomicU64,
    pub(crate) followed: Mutex<Vec<(u64, u64)>>,
}

impl Timeline {
    pub(crate) fn new(id: u64) -> Arc<Self> {
        Arc::new(Self { id, completed: AtomicU64::new(0), followed: Mutex::default() })
    }

    pub(crate) fn is_closed(&self) -> bool {
        false
    }

    /// # Safety
    ///
    /// There is nothing to promise.
    pub(crate) unsafe fn follow(&self, work: &Work) -> Result<()> {
        if !work.is_on(self) {
            self.followed.lock().push((work.timeline.id, work.submission.0));
        }
        Ok(())
    }
}

#[derive(Clone)]
pub(crate) struct Work {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) submission: Submission,
}

impl Work {
    pub(crate) fn is_on(&self, timeline: &Timeline) -> bool {
        self.timeline.id == timeline.id
    }

    pub(crate) fn is_over(&self) -> bool {
        self.timeline.completed.load(Acquire) >= self.submission.0
    }

    pub(crate) fn outlast(&self) {
        self.timeline.completed.fetch_max(self.submission.0, AcqRel);
    }
}

/// No memory is unmanaged.
pub(crate) mod fence {
    #[derive(Clone, Copy)]
    pub(crate) enum Fence {}

    impl Fence {
        pub(crate) fn now() -> Option<Self> {
            None
        }

        pub(crate) fn is_over(self) -> bool {
            match self {}
        }

        pub(crate) fn outlast(self) {
            match self {}
        }
    }
}
