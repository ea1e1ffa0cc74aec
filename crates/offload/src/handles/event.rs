//! A point in a queue's work.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use offload_core::{Error, ErrorKind, Result, Timestamp};

use crate::device::context::Context;
use crate::handles::pending::Pending;
use crate::ordering::timeline::Work;
use crate::support::guard::Guarded;
use crate::support::trace::operation;

/// The point in a queue at which [`Queue::event`] was called. It is complete once the work before
/// it is.
///
/// The host can [`wait`](Self::wait) for it or `.await` it, and another queue can
/// [`wait_for`](crate::Queue::wait_for) it.
///
/// [`Queue::event`]: crate::Queue::event
#[derive(Clone)]
pub struct Event {
    pub(crate) context: &'static Context,
    pub(crate) work: Work,
    pub(crate) time: Option<Arc<Guarded<Box<dyn Timestamp>>>>,
}

impl Event {
    /// Whether the work before the event is complete. This does not block, or report a panic.
    pub fn is_complete(&self) -> Result<bool> {
        operation!("is_complete", [event = self], || {
            self.work.poll().map_err(|error| self.work.timeline.explain(error))
        })
    }

    /// Waits for the work before the event, and reports its panics as [`Queue::sync`] does.
    ///
    /// [`Queue::sync`]: crate::Queue::sync
    pub fn wait(&self) -> Result<()> {
        operation!("wait", [event = self], || self.work.timeline.wait(self.work.submission))
    }

    /// Waits for two [timed](crate::Queue::timed_event) events of one device, and gives the time
    /// from `earlier` to this one by the device's clock. It is zero if `earlier` came later.
    pub fn elapsed_since(&self, earlier: &Self) -> Result<Duration> {
        operation!("elapsed_since", [event = self, earlier = earlier], || {
            self.context.check_owns("the earlier event", earlier.context)?;
            let (Some(end), Some(start)) = (self.timestamp(), earlier.timestamp()) else {
                let message = "only events from `timed_event` have a time";
                return Err(Error::new(ErrorKind::InvalidArgument, message));
            };
            [earlier, self]
                .iter()
                .try_for_each(|event| event.work.timeline.wait(event.work.submission))?;
            end.since(start)
        })
    }

    fn timestamp(&self) -> Option<&dyn Timestamp> {
        self.time.as_deref().map(|time| time.as_ref())
    }
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = Pending<()>;

    fn into_future(self) -> Pending<()> {
        Pending::new(vec![self.work], || ())
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = Pending<()>;

    fn into_future(self) -> Pending<()> {
        Pending::new(vec![self.work.clone()], || ())
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Event").field(&self.work).finish()
    }
}
