//! The host's direct access to pinned and managed memory.
//!
//! A guard borrows its buffer, which keeps out all conflicting work except a graph's. So a guard on
//! a shared allocation is also counted there, under a reservation that keeps out such a replay.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::SeqCst;
use std::{fmt, iter, ptr, slice};

use offload_core::{Error, ErrorKind, MemoryKind, Result};
use offload_kernel::Element;

use crate::handles::buffer::Buffer;
use crate::handles::pending::Pending;
use crate::memory::allocation::reservation::Reservation;
use crate::memory::allocation::{Allocation, Use};
use crate::ordering::history::Span;
use crate::support::trace::operation;

/// The count of an allocation whose one guard writes.
const WRITER: usize = usize::MAX;

/// A buffer's elements, for the host to read. See [`Buffer::map`].
pub struct Mapped<'a, T> {
    elements: &'a [T],
    _claim: Claim<'a>,
}

/// A buffer's elements, for the host to write. See [`Buffer::map_mut`].
pub struct MappedMut<'a, T> {
    elements: &'a mut [T],
    _claim: Claim<'a>,
}

impl<T: Element> Buffer<T> {
    /// Waits for the work that writes a pinned or managed buffer, and gives the host its elements.
    ///
    /// A panic in that work is an error, as for [`Queue::sync`](crate::Queue::sync).
    pub fn map(&self) -> Result<Mapped<'_, T>> {
        operation!("map", [buffer = self.view()], || {
            let claim = Claim::wait_for(self.view().reading())?;
            // SAFETY: the memory is initialised and the host's to use, no work writes it, and the
            // borrow and the claim keep it so.
            let elements = unsafe { slice::from_raw_parts(self.as_ptr(), self.len()) };
            Ok(Mapped { elements, _claim: claim })
        })
    }

    /// Like [`map`](Self::map), but waits for all work that uses the buffer, and allows writes.
    pub fn map_mut(&mut self) -> Result<MappedMut<'_, T>> {
        let elements = ptr::slice_from_raw_parts_mut(self.as_ptr(), self.len());
        let used = self.view_mut().writing();
        operation!("map_mut", [buffer = used], || {
            let claim = Claim::wait_for(used)?;
            // SAFETY: the memory is initialised and the host's to use, no work uses it, and the
            // borrow and the claim keep it so.
            Ok(MappedMut { elements: unsafe { &mut *elements }, _claim: claim })
        })
    }

    /// The end of all work so far that uses the buffer. Await it to map without blocking.
    pub fn idle(&self) -> Result<Pending<()>> {
        operation!("idle", [buffer = self.view()], || {
            let span = Span { writes: true, ..self.view().reading().span };
            Ok(Pending::new(self.allocation.history.conflicts(span), || ()))
        })
    }
}

/// One guard's share of [`Allocation::guards`], if the allocation is shared.
struct Claim<'a>(Option<&'a Allocation>);

impl<'a> Claim<'a> {
    fn wait_for(used @ Use { allocation, span }: Use<'a>) -> Result<Self> {
        if allocation.kind == MemoryKind::Device {
            let message = "only a pinned or managed buffer can be mapped";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let claim = Self(allocation.is_shared().then(|| {
            let _reservation = Reservation::new(iter::once(used));
            // The borrow shows that any conflicting guard in the count was leaked.
            allocation.guards.update(SeqCst, SeqCst, |count| match count {
                _ if span.writes => WRITER,
                WRITER => 1,
                _ => count + 1,
            });
            &**allocation
        }));
        Pending::new(allocation.history.conflicts(span), || ()).finish()?;
        Ok(claim)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        if let Some(Allocation { guards, .. }) = self.0 {
            guards.update(SeqCst, SeqCst, |count| if count == WRITER { 0 } else { count - 1 });
        }
    }
}

/// Checks that no guard conflicts with a use of a shared allocation, which must be reserved.
pub(crate) fn check_unmapped(used: Use<'_>) -> Result<()> {
    match used.allocation.guards.load(SeqCst) {
        0 => Ok(()),
        1..WRITER if !used.span.writes => Ok(()),
        _ => Err(Error::new(ErrorKind::Mapped, format!("the host has {used:?} mapped"))),
    }
}

impl<T> Deref for Mapped<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.elements
    }
}

impl<T> Deref for MappedMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.elements
    }
}

impl<T> DerefMut for MappedMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.elements
    }
}

impl<T: fmt::Debug> fmt::Debug for Mapped<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.elements.fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for MappedMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.elements.fmt(f)
    }
}
