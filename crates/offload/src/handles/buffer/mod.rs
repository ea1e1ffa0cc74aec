//! Typed device memory.
#![allow(unsafe_code)]

mod cast;
pub(crate) mod holder;
pub(crate) mod mapped;
pub(crate) mod shaped;
mod view;

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use bytemuck::Pod;
use offload_core::abi::MAX_ALIGN;
use offload_core::{Address, Error, ErrorKind, MemoryKind, Result};

pub use cast::ConversionError;
pub use view::{Access, View, ViewMut};

use crate::device::Device;
use crate::device::context::Context;
use crate::memory::allocation::Allocation;
use crate::ordering::timeline::Timeline;
use crate::support::guard::Guarded;

/// An array that a device's kernels can use, made by [`Queue::upload`] or [`Queue::zeroed`].
///
/// A kernel reads it through `&Buffer<T>` and writes it through `&mut Buffer<T>`. It may be used on
/// any queue of its device, and its uses take effect in the order in which they were submitted.
///
/// Dropping a buffer does not wait. Its memory is used again only after the work that uses it.
///
/// [`Queue::upload`]: crate::Queue::upload
/// [`Queue::zeroed`]: crate::Queue::zeroed
pub struct Buffer<T> {
    pub(crate) allocation: Arc<Allocation>,
    len: usize,
    element: PhantomData<fn(T) -> T>,
}

impl<T> Buffer<T> {
    /// # Safety
    ///
    /// The allocation must be `len` elements, aligned, and be written before anything reads it.
    pub(crate) unsafe fn new(allocation: Arc<Allocation>, len: usize) -> Self {
        Self { allocation, len, element: PhantomData }
    }

    /// # Safety
    ///
    /// The buffer must be filled before a user is given it, by `timeline` if there is one.
    pub(crate) unsafe fn uninitialised(
        context: &'static Context,
        kind: MemoryKind,
        len: usize,
        timeline: Option<&Timeline>,
    ) -> Result<Self> {
        let allocation = byte_size::<T>(len)
            .and_then(|bytes| Allocation::pooled(context, kind, bytes, timeline))
            .map_err(|error| {
                let (element, id) = (type_name::<T>(), context.info.id());
                error.context(format!("allocating {len} of `{element}` on {id}"))
            })?;
        // SAFETY: the size and the alignment are checked, and the caller fills it.
        Ok(unsafe { Self::new(Arc::new(allocation), len) })
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Keeps at most the first `len` elements. The memory of the rest is freed with the buffer.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The device whose kernels can use it.
    pub fn device(&self) -> &Device {
        &self.allocation.context.device
    }

    /// Where its memory is.
    pub fn kind(&self) -> MemoryKind {
        self.allocation.kind
    }

    /// The whole buffer, to be read.
    #[inline]
    pub fn view(&self) -> View<'_, T> {
        View::whole(self)
    }

    /// The whole buffer, to be written.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::whole(self)
    }

    /// Some elements, to be read. A range out of bounds is an error.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.view().slice(range)
    }

    /// Some elements, to be written. A range out of bounds is an error.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.view_mut().into_slice(range)
    }

    /// The elements before `middle`, and the rest. Work on one does not wait for work on the other.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        self.view_mut().split_at(middle)
    }

    /// The elements in runs of `len`, to be read. See [`View::chunks`].
    pub fn chunks(&self, len: usize) -> Result<impl ExactSizeIterator<Item = View<'_, T>>> {
        self.view().chunks(len)
    }

    /// The elements in runs of `len`, to be written. Work on one does not wait for work on another.
    pub fn chunks_mut(
        &mut self,
        len: usize,
    ) -> Result<impl ExactSizeIterator<Item = ViewMut<'_, T>>> {
        self.view_mut().chunks(len)
    }

    /// The device's address of the first element. See [`Queue::with_raw`](crate::Queue::with_raw).
    pub fn as_ptr(&self) -> *mut T {
        self.view().as_ptr().cast_mut()
    }
}

impl<T: Pod> Buffer<T> {
    /// Makes a buffer of another library's device memory. `owner` is dropped after the buffer is,
    /// once no work uses the memory, and perhaps on another thread.
    ///
    /// # Safety
    ///
    /// `start` must be the aligned address of `len` initialised elements on `device`, which stay
    /// allocated until `owner` is dropped. Nothing else may write them, or read what this buffer's
    /// work writes, except as ordered by [`Queue::with_raw`](crate::Queue::with_raw) or by waiting.
    pub unsafe fn from_raw(
        device: &Device,
        start: *mut T,
        len: usize,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        let (context, bytes) = (device.context()?, byte_size::<T>(len)?);
        let address = if bytes == 0 { MAX_ALIGN } else { start.expose_provenance() };
        if address == 0 || !address.is_multiple_of(align_of::<T>()) {
            let message = format!("{start:p} is not an address of `{}`", type_name::<T>());
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        context.pool.throttle();
        let owner = Box::new(Guarded::disposed_by(&context.pool, owner));
        let allocation = Allocation::owned(context, Address(address as u64), bytes, owner);
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::new(Arc::new(allocation), len) })
    }
}

fn byte_size<T>(len: usize) -> Result<usize> {
    if align_of::<T>() > MAX_ALIGN {
        let message = format!("elements may be aligned to at most {MAX_ALIGN} bytes");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let overflow = || Error::new(ErrorKind::OutOfMemory, "the size in bytes overflows");
    len.checked_mul(size_of::<T>()).ok_or_else(overflow)
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("device", &self.allocation.context.info.id())
            .field("kind", &self.kind())
            .field("element", &type_name::<T>())
            .field("len", &self.len)
            .finish()
    }
}
