//! The driver's in-order queue, and the commands that go in it. None of them waits.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use offload_core::sync::may_block;
use offload_core::{DeviceKind, Error, ErrorKind, Result};
use offload_sys::opencl as cl;

use crate::context::Context;
use crate::driver::{call, create, properties};
use crate::event::Event;
use crate::gate::Gate;
use crate::hardware::Family;

pub(crate) struct Stream {
    pub(crate) handle: cl::Queue,
    /// Whether its events have times.
    pub(crate) is_profiled: bool,
    /// What each copy waits for, though it is reached. Given nothing to wait for, Intel's GPU driver makes a copy of the
    /// host's memory within the call, even behind a gate.
    before_copies: Option<Event>,
    pub(crate) context: Arc<Context>,
}

impl Stream {
    /// A GPU's driver times only commands that have an event. Intel's CPU runtime times all, which
    /// takes a launch from 1.4 to 2.5 µs.
    pub(crate) fn new(context: &Arc<Context>) -> Result<Self> {
        Self::create(context, context.hardware.info.kind == DeviceKind::Gpu)
    }

    pub(crate) fn create(context: &Arc<Context>, is_profiled: bool) -> Result<Self> {
        context.check()?;
        let (api, device) = (context.api(), context.hardware.device);
        let flags = if is_profiled { cl::QUEUE_PROFILING_ENABLE } else { 0 };
        let list = [cl::QUEUE_PROPERTIES.into(), flags, 0];
        // SAFETY: the handles are live, and the list ends in 0.
        let handle = unsafe { create!(api.queue_create(context.handle, device, list.as_ptr())) }?;
        Self::holding(context, handle, is_profiled)
    }

    /// # Safety
    ///
    /// `handle` must be a live queue.
    pub(crate) unsafe fn borrow(context: &Arc<Context>, handle: cl::Queue) -> Result<Self> {
        let api = context.api();
        // SAFETY: the caller's promise.
        let facts = unsafe { properties(api.queue_info, handle) };
        let owners: [usize; 2] = [facts.get(cl::QUEUE_CONTEXT)?, facts.get(cl::QUEUE_DEVICE)?];
        if owners != [context.handle.0.addr(), context.hardware.device.0.addr()] {
            let message = "the command queue belongs to another context or device";
            return Err(Error::new(ErrorKind::WrongDevice, message));
        }
        let flags: u64 = facts.get(cl::QUEUE_PROPERTIES)?;
        if flags & cl::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            let message = "the command queue runs its commands out of order";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        // SAFETY: the caller's promise.
        unsafe { call!(api.queue_retain(handle)) }?;
        let is_profiled = flags & cl::QUEUE_PROFILING_ENABLE != 0;
        Self::holding(context, handle, is_profiled)
    }

    fn holding(context: &Arc<Context>, handle: cl::Queue, is_profiled: bool) -> Result<Self> {
        let mut this = Self { handle, is_profiled, before_copies: None, context: context.clone() };
        if context.hardware.family == Family::IntelGpu {
            this.before_copies = Some(Gate::new(context)?.event().clone());
        }
        Ok(this)
    }

    /// Has the device start on the commands so far. If that fails they may run at any time, so it is lost.
    #[inline]
    pub(crate) fn flush(&self) -> Result<()> {
        let api = self.context.api();
        // SAFETY: the queue is live.
        unsafe { call!(api.flush(self.handle)) }.map_err(|error| self.context.lose(error))
    }

    /// Waits for all its commands. The work is over even after an error, with which the device is lost.
    pub(crate) fn finish(&self) -> Result<()> {
        may_block();
        let api = self.context.api();
        // SAFETY: the queue is live.
        unsafe { call!(api.finish(self.handle)) }.map_err(|error| self.context.lose(error))
    }

    /// An event that is reached after all the commands so far.
    pub(crate) fn marker(&self) -> Result<Event> {
        let api = self.context.api();
        // SAFETY: the queue is live, and the call makes an event.
        unsafe {
            Event::new(&self.context, |event| call!(api.marker(self.handle, 0, null(), event)))
        }
    }

    /// Holds back later commands until an event of this context is reached, and gives one that is reached then.
    pub(crate) fn wait_for(&self, other: &Event) -> Result<Event> {
        let (api, after) = (self.context.api(), &other.handle);
        // SAFETY: the queue and the event are live, and the call makes an event.
        unsafe {
            Event::new(&self.context, |event| call!(api.barrier(self.handle, 1, after, event)))
        }
    }

    /// # Safety
    ///
    /// Until the copy is complete, each side must be memory of the host or of this context. They must
    /// not overlap or be empty.
    pub(crate) unsafe fn copy(
        &self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
    ) -> Result<()> {
        let transfers = &self.context.hardware.transfers;
        let (count, after) =
            self.before_copies.as_ref().map_or((0, null()), |event| (1, &raw const event.handle));
        // SAFETY: the caller's promise.
        unsafe { call!(transfers.copy(self.handle, 0, to, from, bytes, count, after, null_mut())) }
    }

    /// The pattern is copied at once.
    ///
    /// # Safety
    ///
    /// Until the fill is complete, `to` must be memory of this context. The pattern's length must be a
    /// power of two up to 128, and divide the address and `bytes`, which is not 0.
    pub(crate) unsafe fn fill(&self, to: *mut c_void, pattern: &[u8], bytes: usize) -> Result<()> {
        let (transfers, queue) = (&self.context.hardware.transfers, self.handle);
        let (start, len) = (pattern.as_ptr().cast(), pattern.len());
        // SAFETY: the caller's promise.
        unsafe { call!(transfers.fill(queue, to, start, len, bytes, 0, null(), null_mut())) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let api = self.context.api();
        // SAFETY: this holds one reference.
        _ = unsafe { call!(api.queue_release(self.handle)) };
    }
}
