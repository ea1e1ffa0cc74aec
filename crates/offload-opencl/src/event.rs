//! The driver's events.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use offload_core::sync::may_block;
use offload_core::{ErrorKind, Result, Timestamp};
use offload_sys::opencl::{self as cl, Status};

use crate::context::Context;
use crate::driver::{self, call, properties};

pub(crate) struct Event {
    pub(crate) handle: cl::Event,
    pub(crate) context: Arc<Context>,
}

impl Event {
    /// # Safety
    ///
    /// If `make` succeeds, it must have put a new reference to an event of `context` in the place that it is given.
    #[inline]
    pub(crate) unsafe fn new(
        context: &Arc<Context>,
        make: impl FnOnce(&mut cl::Event) -> Result<()>,
    ) -> Result<Self> {
        let mut handle = cl::Event::default();
        make(&mut handle).map(|()| Self { handle, context: context.clone() })
    }

    /// Whether its command is complete. If that has failed, the device is lost.
    pub(crate) fn is_reached(&self) -> Result<bool> {
        let function = self.context.api().event_info;
        // SAFETY: the event is live.
        let facts = unsafe { properties(function, self.handle) };
        match facts.get::<i32>(cl::EVENT_COMMAND_EXECUTION_STATUS)? {
            0 => Ok(true),
            1.. => Ok(false),
            failure => Err(self.context.lose(command_failure(Status(failure)))),
        }
    }

    /// Waits for its command. A device that cannot be waited for is lost, so the work is over even after an error.
    pub(crate) fn wait(&self) -> Result<()> {
        may_block();
        let api = self.context.api();
        // SAFETY: the event is live.
        let wait = || unsafe { call!(api.event_wait(1, &self.handle)) };
        wait().or_else(|_| {
            // This has the command's own error, if that is the cause.
            _ = self.is_reached();
            self.context.check()?;
            wait().map_err(|error| self.context.lose(error))
        })
    }

    /// The device's clock at the end of its command, in nanoseconds.
    fn time(&self) -> Result<u64> {
        // SAFETY: the event is live.
        unsafe { properties(self.context.api().event_time, self.handle) }
            .get(cl::PROFILING_COMMAND_END)
    }
}

pub(crate) fn command_failure(status: Status) -> offload_core::Error {
    driver::error(ErrorKind::DeviceLost, "a command", status)
}

/// The driver counts the references, so that a wait allocates nothing.
impl Clone for Event {
    #[inline]
    fn clone(&self) -> Self {
        let api = self.context.api();
        // SAFETY: the event is live, and nothing else can make the call fail.
        _ = unsafe { call!(api.event_retain(self.handle)) };
        Self { handle: self.handle, context: self.context.clone() }
    }
}

impl Drop for Event {
    #[inline]
    fn drop(&mut self) {
        let api = self.context.api();
        // SAFETY: this holds one reference.
        _ = unsafe { call!(api.event_release(self.handle)) };
    }
}

/// An event of a queue that is profiled.
pub(crate) struct Time(pub(crate) Event);

impl Timestamp for Time {
    fn since(&self, earlier: &dyn Timestamp) -> Result<Duration> {
        let earlier: &Self = (earlier as &dyn Any).downcast_ref().expect("an OpenCL timestamp");
        Ok(Duration::from_nanos(self.0.time()?.saturating_sub(earlier.0.time()?)))
    }
}
