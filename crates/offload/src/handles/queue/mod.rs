//! Submits work and waits for it. Each method checks, orders, submits and records, in that order.
#![allow(unsafe_code)]

#[cfg(feature = "ndarray")]
mod arrays;
mod copy;
mod launch;
mod memory;
mod raw;
mod strided;
mod transfer;

pub(crate) use copy::check_lengths;
pub(crate) use memory::check_pattern;
use transfer::Caller;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use offload_core::sync::may_block;
use offload_core::{Error, Result, Submission};

use crate::device::Device;
use crate::device::context::Context;
use crate::handles::event::Event;
use crate::memory::allocation::Use;
use crate::memory::allocation::reservation::Reservation;
use crate::ordering::timeline::{Timeline, Work};
use crate::support::guard::{self, Guarded};
use crate::support::trace::operation;

/// Work for one device, which runs in order and without being waited for.
///
/// Any number of threads may share a queue, and a clone is the same queue. Queues run
/// independently, except that work waits for earlier work on another queue that it shares elements
/// of a buffer with, if either writes them.
///
/// Dropping the last handle waits for the queue's work, and reports no errors: call
/// [`sync`](Self::sync) for those.
#[doc(alias = "stream")]
#[derive(Clone)]
pub struct Queue {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) context: &'static Context,
    open: Arc<Open>,
}

/// Closes the timeline when the last handle is dropped.
struct Open {
    timeline: Arc<Timeline>,
    context: &'static Context,
    /// Whether another library has the raw queue, and may have added work that has no number.
    is_exposed: AtomicBool,
}

impl Device {
    /// Creates a queue.
    pub fn queue(&self) -> Result<Queue> {
        operation!("queue", [device = self], || {
            let context = self.context()?;
            let explain = |error: Error| error.context(format!("creating a queue on {self}"));
            Ok(Queue::new(context, context.backend.queue().map_err(explain)?))
        })
    }
}

impl Queue {
    pub(crate) fn new(context: &'static Context, backend: Box<dyn offload_core::Queue>) -> Self {
        let timeline = context.timeline(backend);
        let open = Open { timeline: timeline.clone(), context, is_exposed: AtomicBool::new(false) };
        Self { timeline, context, open: Arc::new(open) }
    }

    /// The device that runs the work.
    pub fn device(&self) -> &Device {
        &self.context.device
    }

    /// Waits for all work submitted so far. To await that instead, use an [`event`](Self::event).
    ///
    /// If a kernel or a host function panicked in that work, or in work of another queue that it
    /// waited for, the error has the [details](crate::Error::kernel_panic) of the first panic. A
    /// panic is reported once. The kernel's outputs are then unspecified, and the queue and the
    /// device stay usable.
    pub fn sync(&self) -> Result<()> {
        operation!("sync", [queue = self], || {
            self.open.count_foreign_work()?;
            self.timeline.wait(self.backend().submitted())
        })
    }

    /// Whether all work submitted so far is complete. This does not block, or report a panic.
    pub fn is_idle(&self) -> Result<bool> {
        operation!("is_idle", [queue = self], || {
            let is_complete = || self.backend().is_complete(self.backend().submitted());
            // Counting waits for any work that another thread is still handing to the driver.
            if self.open.is_exposed.load(Relaxed) && !is_complete()? {
                return Ok(false);
            }
            self.open.count_foreign_work()?;
            is_complete()
        })
    }

    /// Marks the end of the work submitted so far.
    ///
    /// ```
    /// # async fn run(queue: &offload::Queue) -> offload::Result<()> {
    /// queue.event()?.await?; // `sync`, without blocking
    /// # Ok(()) }
    /// ```
    pub fn event(&self) -> Result<Event> {
        operation!("event", [queue = self], || {
            self.open.count_foreign_work()?;
            Ok(Event { context: self.context, work: self.work(self.backend().mark()?), time: None })
        })
    }

    /// Like [`event`](Self::event), and reads the device's clock for [`Event::elapsed_since`].
    pub fn timed_event(&self) -> Result<Event> {
        operation!("timed_event", [queue = self], || {
            let (submission, time) = self.backend().timestamp()?;
            let time = Some(Guarded::new(time).into());
            Ok(Event { context: self.context, work: self.work(submission), time })
        })
    }

    /// Holds back later work until `event` is complete, without blocking the caller.
    ///
    /// The event must be of this device, or of one that it has
    /// [`peer_copies`](crate::Features::peer_copies) with.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        operation!("wait_for", [queue = self, event = event], || {
            let theirs = event.context;
            if !self.context.reaches(theirs) {
                return Err(self.context.wrong_device("the event", theirs));
            }
            // SAFETY: the work is this device's or a peer's.
            unsafe { self.timeline.follow(&event.work) }
        })
    }

    /// Runs `function` on another thread after the queue's earlier work, and before its later work.
    ///
    /// The function may block and may drop handles. Any other call that it makes to this crate is
    /// an error. If it panics, the next wait is an error and the queue goes on. If the device fails
    /// first, it is dropped without running.
    #[doc(alias = "callback", alias = "cuLaunchHostFunc")]
    pub fn call(&self, function: impl FnOnce() + Send + 'static) -> Result<()> {
        operation!("call", [queue = self], || {
            let function =
                self.timeline.failure.wrap(self.backend().submitted(), Box::new(function));
            self.backend().call(function).map(|_| self.timeline.note_work())
        })
    }

    #[inline]
    pub(crate) fn backend(&self) -> &dyn offload_core::Queue {
        &**self.timeline.backend
    }

    fn work(&self, submission: Submission) -> Work {
        Work { timeline: self.timeline.clone(), submission }
    }

    /// Calls `enqueue` once the queue follows all work that conflicts with `uses`, and records its
    /// submission for all work that comes later.
    ///
    /// # Safety
    ///
    /// Each allocation must be of this device or of one other that it reaches. Each use must be of
    /// a shared allocation, or have a borrow that keeps out conflicting uses until this returns.
    #[inline]
    pub(crate) unsafe fn submit<'a>(
        &self,
        uses: impl Iterator<Item = Use<'a>> + Clone,
        enqueue: impl FnOnce(&dyn offload_core::Queue) -> Result<Submission>,
    ) -> Result<Submission> {
        let shared = uses.clone().filter(|used| used.allocation.is_shared());
        let _reservation = shared.clone().next().map(|_| Reservation::new(shared));
        for Use { allocation, span } in uses.clone() {
            // SAFETY: the caller's promise, which held for all recorded work too.
            unsafe { allocation.history.before(&self.timeline, span) }?;
        }
        may_block();
        let submission = enqueue(self.backend())?;
        self.timeline.note_work();
        for Use { allocation, span } in uses {
            allocation.history.after(&self.timeline, submission, span);
        }
        Ok(submission)
    }
}

impl Open {
    #[inline]
    fn count_foreign_work(&self) -> Result<()> {
        if self.is_exposed.load(Relaxed) {
            self.timeline.backend.lend(&mut || {})?;
            self.timeline.note_work();
        }
        Ok(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let (timeline, is_exposed) = (self.timeline.clone(), *self.is_exposed.get_mut());
        let pool = &self.context.pool;
        guard::clean_up(move || {
            if is_exposed {
                let _ = timeline.backend.lend(&mut || {});
            }
            timeline.close();
            pool.note_closed_queue();
            pool.collect();
        });
    }
}

/// Shows the queue as `queue 3 of cuda:0`.
impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "queue {} of {}", self.timeline.id, self.context.info.id())
    }
}
