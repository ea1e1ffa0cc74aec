//! A wait that can block or be awaited.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use offload_core::{Error, ErrorKind, Result};

use crate::ordering::timeline::Work;
use crate::ordering::timeline::wakers::{Ticket, Wakers};
use crate::support::guard;
use crate::support::trace::operation;

/// Work in flight, and the value that comes of it. [`wait`](Self::wait) for it, or `.await` it on
/// any executor.
///
/// The work goes on whether or not this is polled, and it is safe to drop or forget it. The result
/// is an error if the work panicked or the device failed, as for [`Queue::sync`](crate::Queue::sync).
pub struct Pending<T> {
    work: Vec<Work>,
    /// Called only once all the work is complete.
    value: Option<Box<dyn FnOnce() -> T + Send + Sync>>,
    /// The index of the work that a waker is waiting for, and the waker's place.
    waiting: Option<(usize, Ticket)>,
}

impl<T> Pending<T> {
    pub(crate) fn new(work: Vec<Work>, value: impl FnOnce() -> T + Send + Sync + 'static) -> Self {
        Self { work, value: Some(Box::new(value)), waiting: None }
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_complete(&self) -> Result<bool> {
        operation!("is_complete", [work = self], || Ok(self.first_incomplete()?.is_none()))
    }

    /// Blocks until the work is complete.
    pub fn wait(mut self) -> Result<T> {
        operation!("wait", [work = self], || self.finish())
    }

    pub(crate) fn finish(&mut self) -> Result<T> {
        let waits = self.work.iter().map(|work| work.timeline.wait(work.submission));
        waits.fold(Ok(()), Result::and)?;
        let polled_again = || Error::new(ErrorKind::InvalidArgument, "the value has been taken");
        self.value.take().map(|value| value()).ok_or_else(polled_again)
    }

    fn first_incomplete(&self) -> Result<Option<usize>> {
        for (at, work) in self.work.iter().enumerate() {
            if !work.poll().map_err(|error| work.timeline.explain(error))? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    fn withdraw(&mut self) {
        if let Some((at, ticket)) = self.waiting.take() {
            let timeline = self.work[at].timeline.clone();
            guard::clean_up(move || timeline.wakers.remove(ticket));
        }
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        guard::check()?;
        self.withdraw();
        match self.first_incomplete() {
            Ok(Some(at)) => {
                self.waiting = Some((at, Wakers::add(&self.work[at], context.waker())));
                Poll::Pending
            }
            ended => {
                let outcome =
                    operation!("await", [work = self], || ended.and_then(|_| self.finish()));
                Poll::Ready(outcome)
            }
        }
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.withdraw();
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.work).finish()
    }
}
