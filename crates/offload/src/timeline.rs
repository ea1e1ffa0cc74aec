//! A backend's queue, as the buffers and queues that depend on its work see it.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use offload_core::Submission;

use crate::context::Context;
use crate::guard::Guarded;
use crate::host_function::Failure;
use crate::wakers::Wakers;
use crate::{Error, Result, lock};

/// How many queues one remembers having followed, once it has collected their panics.
const MAX_REMEMBERED: usize = 64;

/// Every timeline of the process, and some that are gone.
static ALL: Mutex<Vec<Weak<Timeline>>> = Mutex::new(Vec::new());

/// It outlives its [`Queue`](crate::Queue) for as long as a buffer or an event remembers its work.
pub(crate) struct Timeline {
    /// Counted from 1, and never reused.
    pub(crate) id: u64,
    pub(crate) context: &'static Context,
    pub(crate) backend: Guarded<Box<dyn offload_core::Queue>>,
    pub(crate) failure: Arc<Failure>,
    pub(crate) wakers: Wakers,
    followed: Mutex<Vec<Followed>>,
    has_unchecked: AtomicBool,
    /// How the last wait went, once the queue has been dropped.
    closed: OnceLock<Result<()>>,
}

/// The latest work of another queue that this one has followed.
struct Followed {
    id: u64,
    theirs: Submission,
    /// That queue, and our submission that follows it, until its panics have been collected.
    unchecked: Option<(Arc<Timeline>, Submission)>,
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
        self.timeline.is_closed() || self.poll().unwrap_or(false)
    }

    /// Blocks until the work is complete, or abandoned by a failed device.
    pub(crate) fn outlast(&self) {
        let _ = self.timeline.block_on(self.submission);
    }
}

impl Timeline {
    pub(crate) fn new(
        context: &'static Context,
        mut backend: Box<dyn offload_core::Queue>,
    ) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let id = NEXT.fetch_add(1, SeqCst);
        if let Some(profile) = context.profile {
            backend = profile.wrap(format!("queue {id}"), backend);
        }
        let this = Arc::new(Self {
            id,
            context,
            backend: Guarded::new(backend),
            failure: Arc::default(),
            wakers: Wakers::default(),
            followed: Mutex::default(),
            has_unchecked: AtomicBool::new(false),
            closed: OnceLock::new(),
        });
        let mut all = lock(&ALL);
        all.retain(|known| known.strong_count() > 0);
        all.push(Arc::downgrade(&this));
        this
    }

    /// The latest work of every queue of the process that has not finished it.
    pub(crate) fn all_unfinished() -> impl Iterator<Item = Work> {
        let all = Vec::from_iter(lock(&ALL).iter().filter_map(Weak::upgrade));
        let latest =
            |timeline: Arc<Self>| Work { submission: timeline.backend.submitted(), timeline };
        all.into_iter().map(latest).filter(|work| !work.is_over())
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
        let (id, theirs) = (work.timeline.id, work.submission);
        let covers = |known: &Followed| known.id == id && known.theirs >= theirs;
        if id == self.id || lock(&self.followed).iter().any(covers) {
            return Ok(());
        }
        let ours = match work.timeline.closed.get() {
            Some(outcome) => outcome.clone().map(|()| self.backend.submitted()),
            // SAFETY: it is another queue that this one may follow, and it returned the submission.
            None => unsafe { self.backend.follow(&**work.timeline.backend, theirs) },
        }?;

        let new = Followed { id, theirs, unchecked: Some((work.timeline.clone(), ours)) };
        let mut followed = lock(&self.followed);
        match followed.iter().position(|known| known.id == id) {
            Some(at) if covers(&followed[at]) => {}
            Some(at) => followed[at] = new,
            None => {
                if followed.len() >= MAX_REMEMBERED {
                    followed.retain(Followed::may_matter);
                }
                followed.push(new);
            }
        }
        self.has_unchecked.store(true, SeqCst);
        Ok(())
    }

    /// Blocks until a submission is complete. An error means that the device has failed.
    #[inline]
    pub(crate) fn block_on(&self, submission: Submission) -> Result<()> {
        match self.closed.get() {
            Some(outcome) => outcome.clone(),
            None => self.backend.wait(submission),
        }
    }

    /// Waits for a submission, and reports the first panic in it or in what it waited for.
    #[inline]
    pub(crate) fn wait(&self, submission: Submission) -> Result<()> {
        self.block_on(submission).map_err(|error| self.explain(error))?;
        self.context.pool.collect();
        self.take_panic(submission).map_err(|error| self.explain(error))?.map_or(Ok(()), Err)
    }

    #[cold]
    pub(crate) fn explain(&self, error: Error) -> Error {
        error.context(format_args!("waiting for {}", self.context.info))
    }

    /// Takes the panics of the complete work up to `through`, and of all that it followed, and
    /// returns the one furthest upstream.
    fn take_panic(&self, through: Submission) -> Result<Option<Error>> {
        let mut upstream = None;
        while let Some(Work { timeline, submission }) = self.take_unchecked(through) {
            upstream = upstream.or(timeline.take_panic(submission)?);
        }
        let before_host = self.failure.position().filter(|&before| before < through);
        let through = before_host.unwrap_or(through);
        let own = match self.backend.take_panic(through)? {
            Some(record) => Some(self.context.kernels.explain(&record)),
            None => self
                .backend
                .take_error(through)
                .or_else(|| before_host.and_then(|_| self.failure.take())),
        };
        Ok(upstream.or(own))
    }

    fn take_unchecked(&self, through: Submission) -> Option<Work> {
        if !self.has_unchecked.load(SeqCst) {
            return None;
        }
        let mut followed = lock(&self.followed);
        let work = followed.iter_mut().find_map(|known| {
            let (timeline, _) = known.unchecked.take_if(|(_, ours)| *ours <= through)?;
            Some(Work { timeline, submission: known.theirs })
        });
        self.has_unchecked.store(followed.iter().any(Followed::may_matter), SeqCst);
        work
    }

    /// Waits for all work, and lets go of other queues, which may hold this one in turn.
    pub(crate) fn close(&self) {
        self.closed.get_or_init(|| self.backend.wait(self.backend.submitted()));
        let followed = std::mem::take(&mut *lock(&self.followed));
        drop(followed);
    }
}

impl Followed {
    fn may_matter(&self) -> bool {
        self.unchecked.is_some()
    }
}
