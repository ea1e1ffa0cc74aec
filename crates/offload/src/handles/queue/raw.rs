//! Shares a queue and its buffers with other libraries.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;
use offload_core::{DeviceKind, RawHandle, Result};

use super::{Caller, Queue};
use crate::device::Device;
use crate::handles::buffer::{Access, View, ViewMut};
use crate::memory::allocation::Use;
use crate::profile::{self, Activity};
use crate::support::guard;
use crate::support::trace::operation;

impl Queue {
    /// Lets another library add work that uses `buffers`, in order with all other uses of them.
    ///
    /// `enqueue` is given the [`raw`](Self::raw) queue, with the device's context current. If there
    /// is none, as on the host, the queue's work is complete and `enqueue` does its own before it
    /// returns. It cannot call this crate.
    ///
    /// ```
    /// use offload::Access;
    ///
    /// let queue = offload::Device::host()?.queue()?;
    /// let mut y = queue.zeroed::<u32>(4)?;
    /// let pointer = y.as_ptr();
    /// // On a GPU, pass `stream` and `pointer` to cuBLAS or NCCL.
    /// queue.with_raw([Access::write(&mut y)], |_stream| unsafe { pointer.write(7) })?;
    /// assert_eq!(queue.download(&y)?, [7, 0, 0, 0]);
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn with_raw<'a, R>(
        &self,
        mut buffers: impl AsMut<[Access<'a>]>,
        enqueue: impl FnOnce(Option<RawHandle>) -> R,
    ) -> Result<R> {
        let buffers = &*buffers.as_mut();
        let outcome = operation!("with_raw", [queue = self, buffers = buffers], || {
            let uses = buffers.iter().map(|access| access.0);
            self.check_buffers(uses.clone())?;
            if self.context.info.kind == DeviceKind::Cpu && self.backend().raw().is_none() {
                self.wait_before_reserving(uses.clone());
            }
            let (mut enqueue, mut outcome) = (Some(enqueue), None);
            // What it queued before a panic must still be recorded.
            let mut run = |raw| {
                outcome = enqueue.take().map(|enqueue| {
                    guard::call_back(|| panic::catch_unwind(AssertUnwindSafe(|| enqueue(raw))))
                });
            };
            let lend = |queue: &dyn offload_core::Queue| {
                profile::enclose(queue, || Activity::WithRaw {}, || queue.lend_raw(&mut run))
            };
            // SAFETY: the buffers are this device's, and are borrowed.
            unsafe { self.submit(uses, lend) }?;
            Ok(outcome.expect("a backend that lends its queue makes the call"))
        })?;
        Ok(outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }

    /// A queue with no stream is lent only once it is idle. Other users of a shared buffer would
    /// wait for that too, if it were reserved by then.
    fn wait_before_reserving<'a>(&self, uses: impl Iterator<Item = Use<'a>> + Clone) {
        /// More work may come meanwhile, but other threads must not put this one off for ever.
        const ROUNDS: usize = 4;
        let has_shared = uses.clone().any(|used| used.allocation.is_shared());
        for _ in (0..ROUNDS).filter(|_| has_shared) {
            let others = uses.clone().flat_map(|used| used.allocation.history.conflicts(used.span));
            others.chain([self.work(self.backend().submitted())]).for_each(|work| work.outlast());
        }
    }

    /// The driver's `CUstream`, `hipStream_t` or `cl_command_queue`, which lives as long as the queue.
    ///
    /// Work that is added to it is in the queue's order, and waits and events take it in. For its
    /// buffers to be ordered against other queues and kept alive, use [`with_raw`](Self::with_raw).
    ///
    /// With CUDA and HIP, the queue's [host functions](Self::call) are then the driver's to run, and one that
    /// blocks may hold up other queues. `with_raw` does that only to those that are unfinished.
    pub fn raw(&self) -> Option<RawHandle> {
        let raw = (!guard::is_forked()).then(|| self.backend().raw())?;
        raw.inspect(|_| self.open.is_exposed.store(true, Relaxed))
    }

    /// Makes a queue of another library's `CUstream`, `hipStream_t` or in-order `cl_command_queue`, which it does
    /// not destroy.
    ///
    /// # Safety
    ///
    /// `raw` must be a stream of the device's [context](Device::raw_context), and outlive the queue.
    pub unsafe fn from_raw(device: &Device, raw: RawHandle) -> Result<Self> {
        operation!("queue_from_raw", [device = device, raw = raw], || {
            let context = device.context()?;
            // SAFETY: the caller's promise. Once the queue is dropped, its timeline makes no call.
            let queue = Self::new(context, unsafe { context.backend.queue_from_raw(raw) }?);
            queue.open.is_exposed.store(true, Relaxed);
            Ok(queue)
        })
    }

    /// Submits a copy from host memory that the caller keeps, and does not wait.
    ///
    /// # Safety
    ///
    /// `from` must have `to.len()` elements, which nothing writes until the copy is complete.
    pub unsafe fn upload_raw<'a, T: Pod>(
        &self,
        to: impl Into<ViewMut<'a, T>>,
        from: *const T,
    ) -> Result<()> {
        let to = to.into().writing();
        // SAFETY: the caller's promise.
        operation!("upload_raw", [queue = self, to = to, from = from], || unsafe {
            self.start_upload(to, from.cast(), Caller::GoesOn).map(drop)
        })
    }

    /// Submits a copy to host memory that the caller keeps, and does not wait.
    ///
    /// # Safety
    ///
    /// `to` must have room for `from.len()` elements, and be left alone until the copy is complete.
    pub unsafe fn download_raw<'a, T: Pod>(
        &self,
        to: *mut T,
        from: impl Into<View<'a, T>>,
    ) -> Result<()> {
        let from = from.into().reading();
        // SAFETY: the caller's promise.
        operation!("download_raw", [queue = self, to = to, from = from], || unsafe {
            self.start_download(to.cast(), from, Caller::GoesOn).map(drop)
        })
    }
}
