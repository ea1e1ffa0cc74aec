//! A lock that nobody queues for, and whose state can be read without taking it.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::SeqCst;

use crate::primitive::AtomicBool;

/// Only the thread that changed `locked` to true may touch `value`, until it stores false.
pub(crate) struct TryLock<T> {
    locked: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time has the value, and `locked` orders each after the last.
unsafe impl<T: Send> Sync for TryLock<T> {}

impl<T> TryLock<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { locked: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.locked.load(SeqCst)
    }

    pub(crate) fn try_lock(&self) -> Option<Guard<'_, T>> {
        let taken = !self.is_locked() && !self.locked.swap(true, SeqCst);
        taken.then(|| Guard { lock: self, value: PhantomData })
    }
}

pub(crate) struct Guard<'a, T> {
    lock: &'a TryLock<T>,
    value: PhantomData<&'a mut T>,
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the guard holds the lock, and is itself borrowed mutably.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.lock.locked.store(false, SeqCst);
    }
}
