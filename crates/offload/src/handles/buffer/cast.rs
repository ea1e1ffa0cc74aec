//! Taking a buffer's bytes as elements of another type.
#![allow(unsafe_code)]

use std::any::type_name;
use std::{error, fmt};

use bytemuck::Pod;
use offload_core::{Error, ErrorKind, Result};
use offload_kernel::Element;

use super::{Buffer, View, ViewMut};

/// Why a buffer could not be converted, and that buffer. `?` makes it an [`Error`].
pub struct ConversionError<T> {
    buffer: Buffer<T>,
    error: Error,
}

impl<T> ConversionError<T> {
    pub(super) fn new(buffer: Buffer<T>, error: Error) -> Self {
        Self { buffer, error }
    }

    /// The buffer, as it was.
    pub fn into_buffer(self) -> Buffer<T> {
        self.buffer
    }
}

impl<T: Pod> Buffer<T> {
    /// The same memory, as elements of another type. See [`View::cast`].
    pub fn cast<U: Pod>(self) -> Result<Buffer<U>, ConversionError<T>> {
        match len_as::<T, U>(self.view()) {
            // SAFETY: it is that many elements, aligned, and any bytes are valid for both types.
            Ok(len) => Ok(unsafe { Buffer::new(self.allocation, len) }),
            Err(error) => Err(ConversionError::new(self, error)),
        }
    }
}

impl<'a, T: Element> View<'a, T> {
    /// The same bytes, as elements of another type. They must be a whole number of those, and be aligned for
    /// them. A new buffer is aligned for any type, unless it is [a vector's memory](crate::Queue::upload_vec).
    ///
    /// ```
    /// let queue = offload::Device::best()?.queue()?;
    /// let numbers = queue.upload(&[1u32, 2, 3, 4])?;
    /// assert_eq!(queue.download(numbers.view().cast::<[u32; 2]>()?)?, [[1, 2], [3, 4]]);
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn cast<U: Pod>(self) -> Result<View<'a, U>> {
        // SAFETY: they are the same bytes, aligned, and any bytes are a valid `U`.
        len_as::<T, U>(self).map(|len| unsafe { self.retyped(len) })
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// The same bytes, as elements of another type. See [`View::cast`].
    pub fn cast<U: Pod>(self) -> Result<ViewMut<'a, U>> {
        // SAFETY: they are the same bytes, aligned, and any bytes are valid for both types.
        len_as::<T, U>(View::from(&self)).map(|len| unsafe { self.retyped(len) })
    }
}

fn len_as<T, U>(view: View<'_, T>) -> Result<usize> {
    let (bytes, size, align) = (view.reading().bytes(), size_of::<U>(), align_of::<U>());
    let why = if size == 0 {
        "that has no size".into()
    } else if !bytes.is_multiple_of(size) {
        format!("{bytes} bytes are no multiple of {size}")
    } else if !view.as_ptr().addr().is_multiple_of(align) {
        format!("the address is not aligned to {align} bytes")
    } else {
        return Ok(bytes / size);
    };
    let message = format!("cannot cast {view:?} to `{}`: {why}", type_name::<U>());
    Err(Error::new(ErrorKind::InvalidArgument, message))
}

impl<T> From<ConversionError<T>> for Error {
    fn from(refused: ConversionError<T>) -> Self {
        refused.error
    }
}

impl<T> fmt::Debug for ConversionError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> fmt::Display for ConversionError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> error::Error for ConversionError<T> {}
