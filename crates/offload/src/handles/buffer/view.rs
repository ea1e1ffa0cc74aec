//! Borrowed parts of a buffer.
#![allow(unsafe_code)]

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;
use std::{fmt, ptr};

use offload_core::{Error, ErrorKind, Result};

use crate::handles::buffer::Buffer;
use crate::memory::allocation::{Allocation, Use};
use crate::ordering::history::Span;

/// Elements of a [`Buffer`] that may be read. It goes wherever `&Buffer<T>` does.
pub struct View<'a, T> {
    allocation: &'a Arc<Allocation>,
    /// In bytes.
    start: usize,
    len: usize,
    element: PhantomData<fn(T) -> T>,
}

/// Elements of a [`Buffer`] that may be written. It goes wherever `&mut Buffer<T>` does, by value
/// or as `&mut view`.
pub struct ViewMut<'a, T>(View<'a, T>);

impl<'a, T> View<'a, T> {
    #[inline]
    pub(crate) fn whole(buffer: &'a Buffer<T>) -> Self {
        Self { allocation: &buffer.allocation, start: 0, len: buffer.len(), element: PhantomData }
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

    /// Some of these elements. A range out of bounds is an error.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&at) => at as u128,
            Bound::Excluded(&at) => at as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&at) => at as u128 + 1,
            Bound::Excluded(&at) => at as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            let message = format!("the range {start}..{end} is not within {} elements", self.len);
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(self.part(start as usize, (end - start) as usize))
    }

    /// These elements in runs of `len`, which must not be 0. The last may be shorter.
    pub fn chunks(self, len: usize) -> Result<impl ExactSizeIterator<Item = Self>> {
        if len == 0 {
            return Err(Error::new(
                ErrorKind::InvalidArgument,
                "a chunk needs at least one element",
            ));
        }
        Ok((0..self.len).step_by(len).map(move |start| self.part(start, len.min(self.len - start))))
    }

    fn part(self, start: usize, len: usize) -> Self {
        Self { start: self.start + start * size_of::<T>(), len, ..self }
    }

    /// # Safety
    ///
    /// Its bytes must be `len` valid and aligned elements of `U`.
    pub(super) unsafe fn retyped<U>(self, len: usize) -> View<'a, U> {
        View { allocation: self.allocation, start: self.start, len, element: PhantomData }
    }

    /// The device's address of the first element. See [`Queue::with_raw`](crate::Queue::with_raw).
    #[inline]
    pub fn as_ptr(&self) -> *const T {
        ptr::with_exposed_provenance(self.reading().address().0 as usize)
    }

    #[inline]
    pub(crate) fn reading(self) -> Use<'a> {
        let (start, end) = (self.start, self.start + self.len * size_of::<T>());
        Use { allocation: self.allocation, span: Span { start, end, writes: false } }
    }
}

impl<'a, T> ViewMut<'a, T> {
    #[inline]
    pub(crate) fn whole(buffer: &'a mut Buffer<T>) -> Self {
        Self(View::whole(buffer))
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Some of these elements, to be read. A range out of bounds is an error.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.0.slice(range)
    }

    /// Some of these elements, to be written. A range out of bounds is an error.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.0.slice(range).map(ViewMut)
    }

    /// The elements before `middle`, and the rest.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        ViewMut(self.0).split_at(middle)
    }

    /// Like [`split_at_mut`](Self::split_at_mut), for as long as the buffer is borrowed.
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        Ok((Self(self.0.slice(..middle)?), Self(self.0.slice(middle..)?)))
    }

    /// The device's address of the first element. See [`Queue::with_raw`](crate::Queue::with_raw).
    #[inline]
    pub fn as_ptr(&self) -> *mut T {
        self.0.as_ptr().cast_mut()
    }

    /// These elements in runs of `len`, as for [`View::chunks`]. To keep the view, call this on
    /// `view.slice_mut(..)?`.
    pub fn chunks(self, len: usize) -> Result<impl ExactSizeIterator<Item = Self>> {
        Ok(self.0.chunks(len)?.map(Self))
    }

    /// # Safety
    ///
    /// As for [`View::retyped`], and the bytes of any `U`s must be valid for `T`.
    pub(super) unsafe fn retyped<U>(self, len: usize) -> ViewMut<'a, U> {
        // SAFETY: the caller's promise.
        ViewMut(unsafe { self.0.retyped(len) })
    }

    pub(crate) fn into_slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.0.slice(range).map(Self)
    }

    #[inline]
    pub(crate) fn writing(self) -> Use<'a> {
        let Use { allocation, span } = self.0.reading();
        Use { allocation, span: Span { writes: true, ..span } }
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

macro_rules! conversions {
    ($($from:ty => $to:ident: |$source:ident| $body:expr;)*) => {$(
        impl<'a, T> From<$from> for $to<'a, T> {
            #[inline]
            fn from($source: $from) -> Self {
                $body
            }
        }
    )*};
}

conversions! {
    &'a Buffer<T> => View: |buffer| buffer.view();
    &'a mut Buffer<T> => View: |buffer| View::whole(buffer);
    &'a View<'_, T> => View: |view| *view;
    &'a ViewMut<'_, T> => View: |view| view.0;
    &'a mut Buffer<T> => ViewMut: |buffer| buffer.view_mut();
    &'a mut ViewMut<'_, T> => ViewMut: |view| ViewMut(view.0);
}

/// Shows the elements as `[f32; 1000] at 0x7f00 on cuda:0`.
impl<T> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, id) = (type_name::<T>(), self.allocation.context.info.id());
        write!(f, "[{element}; {}] at {:p} on {id}", self.len, self.as_ptr())
    }
}

impl<T> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A borrow of some elements for work that the runtime cannot see into. See [`Queue::with_raw`] and
/// [`Queue::launch_raw`].
///
/// [`Queue::with_raw`]: crate::Queue::with_raw
/// [`Queue::launch_raw`]: crate::Queue::launch_raw
pub struct Access<'a>(pub(crate) Use<'a>);

impl<'a> Access<'a> {
    /// The work reads these elements.
    pub fn read<T: 'a>(elements: impl Into<View<'a, T>>) -> Self {
        Self(elements.into().reading())
    }

    /// The work writes these elements, and may read them.
    pub fn write<T: 'a>(elements: impl Into<ViewMut<'a, T>>) -> Self {
        Self(elements.into().writing())
    }
}

impl fmt::Debug for Access<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
