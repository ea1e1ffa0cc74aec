//! The pointers that calls pass. Only C makes one, and it promises that each is null or valid until its call returns.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::slice;

use super::numbers::error::INVALID_NULL_POINTER;
use crate::error::Result;

/// A pointer that is not followed.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Unused(usize);

/// What a call reads.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct In<T>(*const T);

/// What a call writes.
#[repr(transparent)]
pub(crate) struct Out<T>(*mut T);

impl<T: Copy> In<T> {
    /// For a pointer to one value, which may be left out.
    pub(crate) fn get(self) -> Option<T> {
        // SAFETY: C's promise.
        unsafe { self.0.as_ref() }.copied()
    }

    /// # Safety
    ///
    /// `count` must be the length that came with it.
    pub(crate) unsafe fn slice(&self, count: usize) -> Result<&[T]> {
        match count {
            0 => Ok(&[]),
            _ if self.0.is_null() => Err(INVALID_NULL_POINTER.into()),
            // SAFETY: C's promise, and the caller's.
            _ => Ok(unsafe { slice::from_raw_parts(self.0, count) }),
        }
    }
}

impl In<u8> {
    /// # Safety
    ///
    /// It must have come as a string.
    pub(crate) unsafe fn text(self) -> Result<String> {
        self.get().ok_or(INVALID_NULL_POINTER)?;
        // SAFETY: C's promise, and the caller's.
        Ok(unsafe { CStr::from_ptr(self.0.cast()) }.to_string_lossy().into())
    }
}

impl<T> Out<T> {
    pub(crate) fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    /// `make` runs only if there is a place for its result.
    pub(crate) fn put_with(self, make: impl FnOnce() -> Result<T>) -> Result {
        if !self.is_wanted() {
            return Err(INVALID_NULL_POINTER.into());
        }
        // SAFETY: C's promise.
        make().map(|value| unsafe { self.0.write(value) })
    }

    pub(crate) fn put(self, value: T) -> Result {
        self.put_with(|| Ok(value))
    }

    /// For a result that may be left out.
    pub(crate) fn offer(self, value: T) {
        _ = self.put(value);
    }

    /// Writes as many as fit, unless they are not wanted.
    ///
    /// # Safety
    ///
    /// `room` must be the length that came with it.
    pub(super) unsafe fn offer_all(self, room: usize, values: &[T]) {
        if self.is_wanted() {
            // SAFETY: C's promise, and the caller's.
            unsafe { self.0.copy_from_nonoverlapping(values.as_ptr(), room.min(values.len())) };
        }
    }
}
