//! How a result reaches its caller: at once, or left on the device.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;

use offload::{Buffer, Pod, Queue, Result, View};

use crate::work::Work;

/// Whether a call waits for a result that the host needs, such as a sum or a length: [`Now`] or [`Later`].
pub trait Delivery: sealed::Sealed + Sized {
    /// What stands for the value `R`, which on the device is a `T`.
    type Value<T: Pod, R>;
    /// What stands for buffers `B` whose length the work decides.
    type Trimmed<B>;

    #[doc(hidden)]
    fn deliver<T: Pod, R>(value: Deferred<T, R>) -> Result<Self::Value<T, R>>;

    /// Has `make` give buffers with room for `len` elements, which is at most `most`.
    #[doc(hidden)]
    fn trimmed<B>(
        len: Deferred<usize>,
        most: usize,
        make: impl FnOnce(View<'_, usize>, usize) -> Result<B>,
    ) -> Result<Self::Trimmed<B>>;
}

/// The [`Delivery`] of a queue: a call waits for its value, and its buffers have just their elements.
#[derive(Debug)]
#[non_exhaustive]
pub enum Now {}

/// The [`Delivery`] of a [deferring](crate::Defer::deferred) queue and of a recorder: no call waits.
///
/// A value is a [`Deferred`]. Buffers whose length the work decides are as long as the input, and come with the
/// number of elements that count.
#[derive(Debug)]
#[non_exhaustive]
pub enum Later {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Now {}
    impl Sealed for super::Later {}
}

impl Delivery for Now {
    type Value<T: Pod, R> = R;
    type Trimmed<B> = B;

    fn deliver<T: Pod, R>(value: Deferred<T, R>) -> Result<R> {
        value.get()
    }

    fn trimmed<B>(
        len: Deferred<usize>,
        most: usize,
        make: impl FnOnce(View<'_, usize>, usize) -> Result<B>,
    ) -> Result<B> {
        make(len.view(), len.get()?.min(most))
    }
}

impl Delivery for Later {
    type Value<T: Pod, R> = Deferred<T, R>;
    type Trimmed<B> = (B, Deferred<usize>);

    fn deliver<T: Pod, R>(value: Deferred<T, R>) -> Result<Deferred<T, R>> {
        Ok(value)
    }

    fn trimmed<B>(
        len: Deferred<usize>,
        most: usize,
        make: impl FnOnce(View<'_, usize>, usize) -> Result<B>,
    ) -> Result<(B, Deferred<usize>)> {
        Ok((make(len.view(), most)?, len))
    }
}

/// A value on the device, which later work can read as a `T`, and the host can wait for as an `R`.
///
/// It can be awaited on any executor. If it was recorded in a graph, each replay writes it again, and before the first
/// it is unspecified.
#[must_use]
pub struct Deferred<T, R = T> {
    queue: Queue,
    /// They start with the `T`.
    bytes: Buffer<u8>,
    decode: fn(&[u8]) -> R,
    value: PhantomData<fn() -> T>,
}

impl<T: Pod> Deferred<T> {
    /// The first element of a new buffer.
    pub(crate) fn first_of(work: &Work<'_>, mut buffer: Buffer<T>) -> Result<Self> {
        buffer.truncate(1);
        let (queue, bytes) = (work.queue().clone(), buffer.cast()?);
        Ok(Self { queue, bytes, decode: bytemuck::pod_read_unaligned, value: PhantomData })
    }

    /// The same value, which starts with a `U`.
    pub(crate) fn decoded<U, R>(self, decode: fn(&[u8]) -> R) -> Deferred<U, R> {
        Deferred { queue: self.queue, bytes: self.bytes, decode, value: PhantomData }
    }
}

impl<T: Pod, R> Deferred<T, R> {
    /// Waits for the value. A panic in the work is an error, as for [`Queue::download`].
    pub fn get(&self) -> Result<R> {
        Ok((self.decode)(&self.queue.download(&self.bytes)?))
    }

    /// Its one element, for a kernel or a closure to read.
    pub fn view(&self) -> View<'_, T> {
        let bytes = self.bytes.slice(..size_of::<T>());
        bytes.and_then(View::cast).expect("a new buffer that starts with a `T` is aligned for it")
    }
}

impl<T: Pod, R: 'static> IntoFuture for &Deferred<T, R> {
    type Output = Result<R>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<R>> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        let (bytes, decode) = (self.queue.download_async(&self.bytes), self.decode);
        Box::pin(async move { Ok(decode(&bytes?.await?)) })
    }
}

impl<T: Pod, R: 'static> IntoFuture for Deferred<T, R> {
    type Output = Result<R>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<R>> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        (&self).into_future()
    }
}

impl<T, R> fmt::Debug for Deferred<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}` on {:?}", std::any::type_name::<T>(), self.queue)
    }
}
