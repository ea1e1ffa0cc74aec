//! Copies between a buffer and the host's own memory. One that borrows that memory is complete when
//! it returns, and one that is left in flight owns it.

use std::iter;
use std::sync::Arc;

use offload_core::{Address, Result, Submission};
use offload_kernel::Element;

use super::Queue;
use super::copy::check_lengths;
use crate::handles::buffer::{Buffer, View, ViewMut};
use crate::handles::pending::Pending;
use crate::memory::allocation::{Allocation, Use};
use crate::memory::staging::room_for;
use crate::ordering::history::Span;
use crate::support::trace::operation;

/// What the caller of a copy does next.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caller {
    Waits,
    GoesOn,
}

impl Caller {
    /// Other threads may be waiting to use a shared allocation.
    fn may_be_blocked(self, used: Use<'_>) -> bool {
        self == Self::Waits && !used.allocation.is_shared()
    }
}

/// The owner of an allocation that is a `Vec`'s memory.
struct HostVec<T>(Vec<T>);

// SAFETY: elements are plain bytes, which no thread owns.
unsafe impl<T: Element> Send for HostVec<T> {}
// SAFETY: as above.
unsafe impl<T: Element> Sync for HostVec<T> {}

impl Queue {
    /// Waits for the queue's work and for the last write of `from`, and returns its elements.
    ///
    /// A panic in that work is an error, as for [`sync`](Self::sync).
    pub fn download<'a, T: Element>(&self, from: impl Into<View<'a, T>>) -> Result<Vec<T>> {
        let from = from.into();
        operation!("download", [queue = self, from = from], || {
            let mut data = room_for::<T>(from.len())?;
            // SAFETY: `data` has room, and the copy is waited for. It fills every element with one of
            // the buffer's.
            unsafe {
                self.timeline.wait(self.start_download(
                    data.as_mut_ptr().cast(),
                    from.reading(),
                    Caller::Waits,
                )?)?;
                data.set_len(from.len());
            }
            Ok(data)
        })
    }

    /// Like [`download`](Self::download), into a slice of the same length.
    pub fn download_into<'a, T: Element>(
        &self,
        to: &mut [T],
        from: impl Into<View<'a, T>>,
    ) -> Result<()> {
        let from = from.into();
        operation!("download_into", [queue = self, from = from], || {
            check_lengths(to.len(), from.len())?;
            // SAFETY: `to` has room, and stays borrowed until the copy has been waited for.
            self.timeline.wait(unsafe {
                self.start_download(to.as_mut_ptr().cast(), from.reading(), Caller::Waits)
            }?)
        })
    }

    /// Like [`download`](Self::download), but returns before the copy is complete.
    pub fn download_async<'a, T: Element>(
        &self,
        from: impl Into<View<'a, T>>,
    ) -> Result<Pending<Vec<T>>> {
        let from = from.into();
        operation!("download_async", [queue = self, from = from], || {
            // SAFETY: the vector has room, and the copy fills that many elements.
            unsafe {
                self.in_flight(room_for(from.len())?, from.len(), |to| {
                    self.start_download(to, from.reading(), Caller::GoesOn)
                })
            }
        })
    }

    /// Copies a slice of the same length into `to`, after the queue's earlier work, and waits.
    ///
    /// A panic in that work is an error, as for [`sync`](Self::sync).
    pub fn upload_into<'a, T: Element>(
        &self,
        to: impl Into<ViewMut<'a, T>>,
        from: &[T],
    ) -> Result<()> {
        let to = to.into();
        let (len, to) = (to.len(), to.writing());
        operation!("upload_into", [queue = self, to = to], || {
            check_lengths(len, from.len())?;
            // SAFETY: `from` is as large as `to`, and stays borrowed until the copy has been waited for.
            self.timeline
                .wait(unsafe { self.start_upload(to, from.as_ptr().cast(), Caller::Waits) }?)
        })
    }

    /// Like [`upload_into`](Self::upload_into), but takes the vector and returns before the copy is
    /// complete. The result gives the vector back, and may be dropped.
    pub fn upload_async<'a, T: Element>(
        &self,
        to: impl Into<ViewMut<'a, T>>,
        from: Vec<T>,
    ) -> Result<Pending<Vec<T>>> {
        let to = to.into();
        let (len, to) = (to.len(), to.writing());
        operation!("upload_async", [queue = self, to = to], || {
            check_lengths(len, from.len())?;
            // SAFETY: the vector has that many elements, and is as large as `to`.
            unsafe { self.in_flight(from, len, |from| self.start_upload(to, from, Caller::GoesOn)) }
        })
    }

    /// Makes a buffer of a vector. On the host that is the vector's own memory, and nothing is copied.
    pub fn upload_vec<T: Element>(&self, data: Vec<T>) -> Result<Buffer<T>> {
        // An empty vector has no memory, and an address that suits only its own elements.
        if !self.context.info.features.host_memory || data.is_empty() {
            return self.upload(&data);
        }
        let len = data.len();
        // SAFETY: the device can use the vector's elements, which the allocation now owns.
        operation!("upload_vec", [queue = self, len = len], || unsafe {
            Ok(Buffer::new(Arc::new(self.adopt(data, len)), len))
        })
    }

    /// Like [`download`](Self::download), but consumes the buffer. If that is a vector's memory and
    /// no graph has it, the vector comes back and nothing is copied.
    pub fn download_vec<T: Element>(&self, mut buffer: Buffer<T>) -> Result<Vec<T>> {
        if buffer.allocation.is_shared() || !buffer.allocation.has_owner::<HostVec<T>>() {
            return self.download(&buffer);
        }
        let len = buffer.len();
        operation!("download_vec", [queue = self, len = len], || {
            self.context.check_owns("the buffer", buffer.allocation.context)?;
            let all = iter::once(buffer.view_mut().writing());
            // SAFETY: the buffer is this device's, and is borrowed.
            self.timeline.wait(unsafe { self.submit(all, |queue| Ok(queue.submitted())) }?)?;
            let allocation = Arc::into_inner(buffer.allocation).expect("the buffer is not shared");
            // SAFETY: all its work is over, and its length has not grown.
            Ok(unsafe { take_back(allocation, len) })
        })
    }

    /// An allocation of the room for a vector's first `len` elements.
    fn adopt<T: Element>(&self, mut data: Vec<T>, len: usize) -> Allocation {
        self.context.pool.throttle();
        let address = Address(data.as_mut_ptr().expose_provenance() as u64);
        Allocation::owned(self.context, address, len * size_of::<T>(), Box::new(HostVec(data)))
    }

    /// Keeps `data` until the copy that `start` submits is complete.
    ///
    /// # Safety
    ///
    /// The vector must have room for `len` elements, which are initialised once the copy is complete.
    unsafe fn in_flight<T: Element>(
        &self,
        data: Vec<T>,
        len: usize,
        start: impl FnOnce(*mut u8) -> Result<Submission>,
    ) -> Result<Pending<Vec<T>>> {
        let host = self.adopt(data, len);
        let copy = start(std::ptr::with_exposed_provenance_mut(host.address.0 as usize))?;
        host.history.after(&self.timeline, copy, Span { start: 0, end: host.bytes, writes: true });
        let work = self.work(self.backend().mark()?);
        // SAFETY: `Pending` calls this only once the copy is complete.
        Ok(Pending::new(vec![work], move || unsafe { take_back(host, len) }))
    }

    /// # Safety
    ///
    /// `to` must be borrowed for writing, and `from` be readable until the copy is complete.
    pub(super) unsafe fn start_upload(
        &self,
        to: Use<'_>,
        from: *const u8,
        caller: Caller,
    ) -> Result<Submission> {
        self.context
            .check_owns("the buffer", to.allocation.context)
            // SAFETY: the buffer is this device's. The rest is the caller's promise.
            .and_then(|()| unsafe {
                self.submit(iter::once(to), |queue| {
                    if caller.may_be_blocked(to) {
                        queue.upload(to.address(), from, to.bytes())
                    } else {
                        queue.upload_detached(to.address(), from, to.bytes())
                    }
                })
            })
            .map_err(|error| error.context(format_args!("uploading {} bytes", to.bytes())))
    }

    /// # Safety
    ///
    /// `from` must be borrowed, and `to` be writable and otherwise unused until the copy is complete.
    pub(super) unsafe fn start_download(
        &self,
        to: *mut u8,
        from: Use<'_>,
        caller: Caller,
    ) -> Result<Submission> {
        self.context
            .check_owns("the buffer", from.allocation.context)
            // SAFETY: the buffer is this device's. The rest is the caller's promise.
            .and_then(|()| unsafe {
                self.submit(iter::once(from), |queue| {
                    if caller.may_be_blocked(from) {
                        queue.download(to, from.address(), from.bytes())
                    } else {
                        queue.download_detached(to, from.address(), from.bytes())
                    }
                })
            })
            .map_err(|error| error.context(format_args!("downloading {} bytes", from.bytes())))
    }
}

/// # Safety
///
/// The allocation must be from [`Queue::adopt`], with `len` initialised elements and no work left.
unsafe fn take_back<T: Element>(allocation: Allocation, len: usize) -> Vec<T> {
    // SAFETY: the caller's promise.
    unsafe {
        let HostVec(mut data) = allocation.into_owner().expect("the owner is a vector");
        data.set_len(len);
        data
    }
}
