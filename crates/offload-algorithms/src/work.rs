//! Where an algorithm's launches go: onto a queue, or into a graph.

use offload::{
    Arguments, Buffer, Device, Error, ErrorKind, Grid, KernelDescriptor, Pod, Queue, Recorder,
    Result, Signature, View, ViewMut,
};

/// What takes an algorithm's work: a `&Queue` runs it, and a `&mut Recorder` adds it to a graph.
pub trait Submit<'q>: Sized {
    /// Seals the trait, since only this crate can name the result.
    #[doc(hidden)]
    fn into_work(self) -> Work<'q>;
}

impl<'q> Submit<'q> for &'q Queue {
    fn into_work(self) -> Work<'q> {
        Work::Now(self)
    }
}

impl<'q> Submit<'q> for &'q mut Recorder {
    fn into_work(self) -> Work<'q> {
        Work::Recorded(self)
    }
}

#[derive(Debug)]
pub enum Work<'q> {
    Now(&'q Queue),
    Recorded(&'q mut Recorder),
}

impl Work<'_> {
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
