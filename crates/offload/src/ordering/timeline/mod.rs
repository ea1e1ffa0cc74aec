//! A backend's queue, as the buffers and queues that depend on its work see it.
#![allow(unsafe_code)]

pub(crate) mod fence;
mod leaders;
pub(crate) mod wakers;

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use offload_core::sync::may_block;
use offload_core::{DeviceInfo, Error, Result, Submission};

use crate::ordering::host_function::Failure;
use crate::ordering::panics::Registry;
use crate::ordering::timeline::fence::Listing;
use crate::ordering::timeline::leaders::Leaders;
use crate::ordering::timeline::wakers::Wakers;
use crate::support::guard::Guarded;

/// What a timeline needs of its device.
pub(crate) trait OnDevice: Sync {
    fn info(&self) -> &DeviceInfo;

    fn kernels(&self) -> &Registry;

    /// Comes after each wait, when some memory may have no more work.
    fn note_progress(&self);
}

/// It outlives its [`Queue`](crate::Queue) for as long as a buffer or an event remembers its work.
pub(crate) struct Timeline {
    /// Counted from 1, and never reused.
    pub(crate) id: u64,
    pub(crate) device: &'static dyn OnDevice,
    pub(crate) backend: Guarded<Box<dyn offload_core::Queue>>,
    pub(crate) failure: Arc<Failure>,
    pub(crate) wakers: Wakers,
    pub(crate) listing: Listing,
    leaders: Leaders,
    /// All work up to here is over, even if it was abandoned.
    outlasted: AtomicU64,
    /// How the last wait went, once the queue has been dropped.
    closed: OnceLock<Result<()>>,
}

/// One submission of one queue.
#[derive(Clone)]
pub(crate) struct Work {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) submission: Submission,
}

impl Work {
    #[inline]
    pub(crate) fn is_on(&self, timeline: &Timeline) -> bool {
        std::ptr::eq(&*self.timeline, timeline)
    }

    pub(crate) fn poll(&self) -> Result<bool> {
        match self.timeline.closed.get() {
            Some(outcome) => outcome.clone().map(|()| true),
            None => self.timeline.backend.is_complete(self.submission),
        }
    }

    /// Whether the work has finished with its memory.
    pub(crate) fn is_over(&self) -> bool {
        let is_outlasted = self.timeline.outlasted.load(SeqCst) >= self.submission.0;
        is_outlasted || self.timeline.is_closed() || self.poll().unwrap_or(false)
    }

    /// Blocks until the work is complete, or abandoned by a failed device.
    pub(crate) fn outlast(&self) {
        let _ = self.timeline.block_on(self.submission);
        self.timeline.outlasted.fetch_max(self.submission.0, SeqCst);
    }
}

impl Timeline {
    pub(crate) fn next_id() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        NEXT.fetch_add(1, SeqCst)
    }

    pub(crate) fn new(
        id: u64,
        device: &'static dyn OnDevice,
        backend: Box<dyn offload_core::Queue>,
    ) -> Arc<Self> {
        let this = Arc::new(Self {
            id,
            device,
            backend: Guarded::new(backend),
            failure: Arc::default(),
            wakers: Wakers::default(),
            listing: Listing::new(),
            leaders: Leaders::default(),
            outlasted: AtomicU64::new(0),
            closed: OnceLock::new(),
        });
        this.join_list();
        this
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.get().is_some()
    }

    /// Puts later submissions after `work`.
    ///
    /// # Safety
    ///
    /// `work` must have been submitted to a queue of this device or of a peer.
    pub(crate) unsafe fn follow(&self, work: &Work) -> Result<()> {
        if work.is_on(self) || self.leaders.include(work) {
            return Ok(());
        }
        may_block();
        let ours = match work.timeline.closed.get() {
            Some(outcome) => outcome.clone().map(|()| self.backend.submitted()),
            // SAFETY: it is another queue that this one may follow, and it returned the submission.
            None => unsafe { self.backend.follow(&**work.timeline.backend, work.submission) },
        }?;
        self.leaders.add(work, ours);
        Ok(())
    }

    /// Blocks until a submission is complete. An error means that the device has failed.
    #[inline]
    pub(crate) fn block_on(&self, submission: Submission) -> Result<()> {
        may_block();
        match self.closed.get() {
            Some(outcome) => outcome.clone(),
            None => self.backend.wait(submission),
        }
    }

    /// Waits for a submission, and reports the first panic in it or in what it waited for.
    #[inline]
    pub(crate) fn wait(&self, submission: Submission) -> Result<()> {
        self.block_on(submission).map_err(|error| self.explain(error))?;
        self.device.note_progress();
        self.take_panic(submission).map_err(|error| self.explain(error))?.map_or(Ok(()), Err)
    }

    #[cold]
    pub(crate) fn explain(&self, error: Error) -> Error {
        error.context(format_args!("waiting for {}", self.device.info()))
    }

    /// Takes the panics of the complete work up to `through`, and of all that it followed, and
    /// returns the one furthest upstream.
    fn take_panic(&self, through: Submission) -> Result<Option<Error>> {
        let upstream =
            if self.leaders.has_unchecked() { self.take_upstream_panic(through)? } else { None };
        Ok(upstream.or(self.take_own_panic(through)?))
    }

    /// A chain of queues may be too long for recursion.
    fn take_upstream_panic(&self, through: Submission) -> Result<Option<Error>> {
        thread_local!(static SPARE_LIST: Cell<Vec<Work>> = const { Cell::new(Vec::new()) });
        // Each leads the one before.
        let (mut path, mut first) = (SPARE_LIST.try_with(Cell::take).unwrap_or_default(), None);
        loop {
            let leader = match path.last() {
                Some(work) => work.timeline.leaders.take_unchecked(work.submission),
                None => self.leaders.take_unchecked(through),
            };
            if let Some(leader) = leader {
                path.push(leader);
            } else if let Some(work) = path.pop() {
                first = first.or(work.timeline.take_own_panic(work.submission)?);
            } else {
                _ = SPARE_LIST.try_with(|room| room.set(path));
                return Ok(first);
            }
        }
    }

    #[inline]
    fn take_own_panic(&self, through: Submission) -> Result<Option<Error>> {
        let before_host = self.failure.position().filter(|&before| before < through);
        let through = before_host.unwrap_or(through);
        Ok(match self.backend.take_panic(through)? {
            Some(record) => Some(self.device.kernels().explain(&record)),
            None => self
                .backend
                .take_error(through)
                .or_else(|| before_host.and_then(|_| self.failure.take())),
        })
    }

    /// Waits for all work, and lets go of other queues.
    pub(crate) fn close(&self) {
        self.closed.get_or_init(|| self.block_on(self.backend.submitted()));
        self.leaders.clear();
        self.leave_list();
    }
}

impl fmt::Debug for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "submission {} of queue {}", self.submission.0, self.timeline.id)
    }
}
