//! Handles. Each is the address of an `Arc`'s contents, which start as the loader expects.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr;
use std::sync::Arc;

use super::numbers::error::INVALID_NULL_HANDLE;
use crate::error::Result;
use crate::tables;

#[repr(C)]
pub(crate) struct Object<T> {
    tables: &'static usize,
    value: T,
}

/// A reference of the adapter's own.
pub(crate) type Shared<T> = Arc<Object<T>>;

/// One that C has passed is null, or is kept alive until its call returns.
#[repr(transparent)]
pub(crate) struct Handle<T>(*const Object<T>);

impl<T> Object<T> {
    pub(crate) fn new(value: T) -> Shared<T> {
        Arc::new(Self { tables: &tables::ADDRESSES[0], value })
    }

    /// Its handle, as a number to answer with.
    pub(crate) fn address(&self) -> usize {
        ptr::from_ref(self).expose_provenance()
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Handle<T> {
    /// Gives C a reference.
    pub(crate) fn give(object: Shared<T>) -> Self {
        Self(Arc::into_raw(object))
    }

    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn get(&self) -> Result<&Object<T>> {
        // SAFETY: C's promise.
        Ok(unsafe { self.0.as_ref() }.ok_or(INVALID_NULL_HANDLE)?)
    }

    fn borrow(self) -> Result<ManuallyDrop<Shared<T>>> {
        // SAFETY: it is an `Arc`'s, by C's promise, and the count stays as it is.
        self.get().map(|_| ManuallyDrop::new(unsafe { Arc::from_raw(self.0) }))
    }

    pub(crate) fn share(self) -> Result<Shared<T>> {
        Ok(Arc::clone(&*self.borrow()?))
    }

    /// It counts the adapter's own too.
    pub(crate) fn references(self) -> Result<u32> {
        Ok(Arc::strong_count(&*self.borrow()?) as u32)
    }

    /// # Safety
    ///
    /// C must be giving up a reference.
    pub(super) unsafe fn release(self) -> Result {
        self.borrow().map(ManuallyDrop::into_inner).map(drop)
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}
