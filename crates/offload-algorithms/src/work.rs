//! Where an algorithm's launches go: onto a queue, or into a graph.

use offload::{
    Arguments, Buffer, Device, Error, ErrorKind, Grid, KernelDescriptor, Pod, Queue, Recorder,
    Result, Signature, View, ViewMut,
};

use crate::results::{Delivery, Later, Now};

/// What takes an algorithm's work: a `&Queue` or a [`Deferring`] one runs it, and a `&mut Recorder` adds it to a graph.
pub trait Submit<'q>: Sized {
    /// Whether its calls wait for their results.
    type Delivery: Delivery;

    /// Seals the trait, since only this crate can name the result.
    #[doc(hidden)]
    fn into_work(self) -> Work<'q>;
}

/// A queue whose algorithms never wait. See [`Later`].
#[derive(Clone, Copy, Debug)]
pub struct Deferring<'q>(&'q Queue);

/// Leaves the results of a queue's algorithms on the device.
pub trait Defer: sealed::Sealed {
    /// The same queue, but that no algorithm waits: `queue.deferred().iter(&x).sum()?` is a [`Deferred`](crate::Deferred).
    fn deferred(&self) -> Deferring<'_>;
}

impl Defer for Queue {
    fn deferred(&self) -> Deferring<'_> {
        Deferring(self)
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for offload::Queue {}
}

macro_rules! submitters {
    ($($Submitter:ty: $Delivery:ty, |$it:ident| $work:expr;)*) => {$(
        impl<'q> Submit<'q> for $Submitter {
            type Delivery = $Delivery;

            fn into_work(self) -> Work<'q> {
                let $it = self;
                $work
            }
        }
    )*};
}

submitters! {
    &'q Queue: Now, |queue| Work::Now(queue);
    Deferring<'q>: Later, |queue| Work::Now(queue.0);
    &'q mut Recorder: Later, |recorder| Work::Recorded(recorder);
    &'q mut Work<'_>: Later, |work| work.reborrow();
}

#[derive(Debug)]
pub enum Work<'q> {
    Now(&'q Queue),
    Recorded(&'q mut Recorder),
}

impl Work<'_> {
    pub(crate) fn reborrow(&mut self) -> Work<'_> {
        match self {
            Self::Now(queue) => Work::Now(queue),
            Self::Recorded(recorder) => Work::Recorded(recorder),
        }
    }

    pub(crate) fn queue(&self) -> &Queue {
        match self {
            Self::Now(queue) => queue,
            Self::Recorded(recorder) => recorder.queue(),
        }
    }

    pub(crate) fn device(&self) -> &Device {
        self.queue().device()
    }

    /// A buffer from the pool, which is not cleared. A graph keeps it for its replays.
    pub(crate) fn scratch<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.queue().uncleared(len)
    }

    /// A buffer that is cleared as part of the work, and so at each replay.
    pub(crate) fn zeroed<T: Pod>(&mut self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.scratch(len)?;
        if len > 0 {
            self.fill(buffer.view_mut(), T::zeroed())?;
        }
        Ok(buffer)
    }

    /// The first `len` elements. They are copied if that frees most of a large buffer.
    pub(crate) fn shortened<T: Pod>(
        &mut self,
        mut buffer: Buffer<T>,
        len: usize,
    ) -> Result<Buffer<T>> {
        const SMALL_BYTES: usize = 4 << 10;
        let is_mostly_unused =
            len < buffer.len() / 4 && buffer.len() * size_of::<T>() > SMALL_BYTES;
        buffer.truncate(len);
        if !is_mostly_unused {
            return Ok(buffer);
        }
        let mut short = self.scratch(len)?;
        self.copy(short.view_mut(), buffer.view()).map(|()| short)
    }

    pub(crate) fn launch<S: Signature>(
        &mut self,
        kernel: impl FnOnce() -> KernelDescriptor<S>,
        grid: Grid,
        arguments: impl Arguments<S>,
    ) -> Result<()> {
        let kernel = self.device().kernel(kernel)?;
        match self {
            Self::Now(queue) => queue.launch(&kernel, grid, arguments),
            Self::Recorded(recorder) => recorder.launch(&kernel, grid, arguments).map(drop),
        }
    }

    pub(crate) fn fill<T: Pod>(&mut self, to: ViewMut<'_, T>, value: T) -> Result<()> {
        match self {
            Self::Now(queue) => queue.fill(to, value),
            Self::Recorded(recorder) => recorder.fill(to, value),
        }
    }

    pub(crate) fn copy<T: Pod>(&mut self, to: ViewMut<'_, T>, from: View<'_, T>) -> Result<()> {
        match self {
            Self::Now(queue) => queue.copy(to, from),
            Self::Recorded(recorder) => recorder.copy(to, from),
        }
    }
}

/// The error for arguments that do not fit together.
pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}
