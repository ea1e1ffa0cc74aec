//! Making buffers, and filling them.

use std::any::type_name;
use std::iter;

use bytemuck::Pod;
use offload_core::{Error, ErrorKind, MemoryKind, Result};
use offload_kernel::Element;

use super::Queue;
use crate::handles::buffer::{Buffer, View, ViewMut};
use crate::memory::allocation::Use;
use crate::support::trace::operation;

impl Queue {
    /// Copies `data` into a new buffer. The copy is done when this returns, and has not waited for
    /// the queue's earlier work.
    ///
    /// ```
    /// let queue = offload::Device::best()?.queue()?;
    /// let buffer = queue.upload(&[1u32, 2, 3])?;
    /// assert_eq!(queue.download(&buffer)?, [1, 2, 3]);
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<Buffer<T>> {
        self.upload_in(MemoryKind::Device, data)
    }

    /// Like [`upload`](Self::upload), into memory of any kind that the device has.
    pub fn upload_in<T: Element>(&self, kind: MemoryKind, data: &[T]) -> Result<Buffer<T>> {
        operation!(
            "upload",
            [queue = self, kind = kind, element = type_name::<T>(), len = data.len()],
            || {
                // SAFETY: it is filled below.
                let buffer =
                    unsafe { Buffer::uninitialised(self.context, kind, data.len(), None) }?;
                let (uploads, bytes) = (&self.context.uploads, size_of_val(data));
                // SAFETY: the buffer is idle and as large as `data`, and the copy is waited for.
                unsafe { uploads.upload(buffer.allocation.address, data.as_ptr().cast(), bytes) }
                    .and_then(|copy| uploads.wait(copy))
                    .map_err(|error| error.context(format_args!("uploading {bytes} bytes")))?;
                Ok(buffer)
            }
        )
    }

    /// Creates a buffer of `len` elements whose bytes are all zero.
    pub fn zeroed<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        self.zeroed_in(MemoryKind::Device, len)
    }

    /// Like [`zeroed`](Self::zeroed), in memory of any kind that the device has.
    ///
    /// ```
    /// let queue = offload::Device::best()?.queue()?;
    /// let mut pinned = queue.zeroed_in::<u32>(offload::MemoryKind::Pinned, 3)?;
    /// pinned.map_mut()?[1] = 7;
    /// assert_eq!(queue.download(&pinned)?, [0, 7, 0]);
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn zeroed_in<T: Element>(&self, kind: MemoryKind, len: usize) -> Result<Buffer<T>> {
        operation!(
            "zeroed",
            [queue = self, kind = kind, element = type_name::<T>(), len = len],
            || {
                // SAFETY: it is filled below, on this queue.
                let mut buffer = unsafe {
                    Buffer::uninitialised(self.context, kind, len, Some(&self.timeline))
                }?;
                self.fill_bytes(buffer.view_mut().writing(), &[0])?;
                Ok(buffer)
            }
        )
    }

    /// Creates a buffer of `len` elements with unspecified values, for work that writes before it reads.
    ///
    /// It costs no fill, so it may hold what a dropped buffer did.
    #[doc(alias = "scratch", alias = "uninit", alias = "empty")]
    pub fn uncleared<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        if !self.context.info.features.initialised_memory {
            return self.zeroed(len);
        }
        // SAFETY: the memory has some bytes already, and any are a `T`.
        unsafe { self.filled_by(len, |_| Ok(())) }
    }

    /// Copies a buffer or a view into a new buffer on this queue's device. It waits as [`copy`](Self::copy) does.
    #[doc(alias = "clone")]
    pub fn copied<'a, T: Element>(&self, from: impl Into<View<'a, T>>) -> Result<Buffer<T>> {
        let from = from.into();
        // SAFETY: the copy fills it, on this queue.
        unsafe { self.filled_by(from.len(), |to| self.copy(to, from)) }
    }

    /// # Safety
    ///
    /// Unless it fails, `fill` must write every element, on this queue.
    pub(super) unsafe fn filled_by<T>(
        &self,
        len: usize,
        fill: impl FnOnce(ViewMut<'_, T>) -> Result<()>,
    ) -> Result<Buffer<T>> {
        operation!("allocate", [queue = self, element = type_name::<T>(), len = len], || {
            // SAFETY: the caller's promise.
            let mut buffer = unsafe {
                Buffer::uninitialised(self.context, MemoryKind::Device, len, Some(&self.timeline))
            }?;
            fill(buffer.view_mut()).map(|()| buffer)
        })
    }

    /// Sets every element to `value`, without waiting.
    pub fn fill<'a, T: Element>(&self, to: impl Into<ViewMut<'a, T>>, value: T) -> Result<()> {
        self.fill_pattern(to, &[value])
    }

    /// Repeats `pattern` over the elements, without waiting. It must have at least one byte, and
    /// fit a whole number of times.
    pub fn fill_pattern<'a, T: Element>(
        &self,
        to: impl Into<ViewMut<'a, T>>,
        pattern: &[T],
    ) -> Result<()> {
        let (to, bytes) = (to.into().writing(), size_of_val(pattern));
        operation!("fill", [queue = self, to = to, pattern_bytes = bytes], || {
            check_pattern(bytes, to.bytes())?;
            self.fill_bytes(to, bytemuck::cast_slice(pattern))
        })
    }

    /// `to` must be borrowed for writing, and hold a whole number of patterns.
    fn fill_bytes(&self, to: Use<'_>, pattern: &[u8]) -> Result<()> {
        self.context
            .check_owns("the buffer", to.allocation.context)
            // SAFETY: the buffer is this device's and is borrowed, and the pattern fits.
            .and_then(|()| unsafe {
                self.submit(iter::once(to), |queue| queue.fill(to.address(), pattern, to.bytes()))
            })
            .map(drop)
            .map_err(|error| error.context(format_args!("filling {} bytes", to.bytes())))
    }
}

pub(crate) fn check_pattern(pattern_bytes: usize, bytes: usize) -> Result<()> {
    if pattern_bytes > 0 && bytes.is_multiple_of(pattern_bytes) {
        return Ok(());
    }
    let message = format!("a pattern of {pattern_bytes} bytes cannot fill {bytes} bytes");
    Err(Error::new(ErrorKind::InvalidArgument, message))
}
