//! The [`Queue`] trait, on a stream.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use offload_core::abi::PanicRecord;
use offload_core::{
    Address, Graph, HostFunction, Kernel, Launch, Queue, RawHandle, Result, Step, Submission,
    Timestamp,
};
use offload_sys::{self as sys, DevicePointer};

use crate::graph::{GpuGraph, REPLAYED};
use crate::panic::MappedRecord;
use crate::program::GpuKernel;
use crate::progress::Progress;
use crate::stream::{Event, Stream};
use crate::{Driver, KernelCall, call, callback, fill, lock};

pub(crate) struct GpuQueue {
    progress: Progress,
    panic: MappedRecord,
    last_replay: AtomicU64,
    /// The fill patterns that the stream may yet read, oldest first.
    patterns: Mutex<VecDeque<(Submission, Vec<u8>)>>,
}

impl GpuQueue {
    pub(crate) fn new(stream: Stream) -> Result<Self> {
        Ok(Self {
            panic: MappedRecord::new(&stream.session)?,
            progress: Progress::new(stream),
            last_replay: AtomicU64::new(0),
            patterns: Mutex::default(),
        })
    }

    fn stream(&self) -> sys::Stream {
        self.progress.stream.handle
    }

    /// The drivers disagree about a size of 0, so they never see one.
    fn submit_bytes(
        &self,
        bytes: usize,
        enqueue: impl FnOnce(&Driver) -> Result<()>,
    ) -> Result<Submission> {
        self.progress.submit(|driver, _, _| if bytes == 0 { Ok(()) } else { enqueue(driver) })
    }

    /// A copy of pageable memory may block until the stream reaches it, so it holds no lock.
    fn submit_pageable(
        &self,
        bytes: usize,
        enqueue: impl FnOnce(&Driver) -> Result<()>,
    ) -> Result<Submission> {
        if bytes > 0 {
            self.progress.stream.session.enter(enqueue)?;
        }
        Ok(self.progress.count())
    }
}

// SAFETY: a stream runs its work in order. A number counts as complete only after the driver has
// said so of the stream or of an event, at a time when that work was already in the stream.
unsafe impl Queue for GpuQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        // SAFETY: the kernel belongs to this device.
        let (launch, stream) = ((unsafe { GpuKernel::of(kernel) }, launch), self.stream());
        self.progress.submit(|driver, state, number| {
            state.params.with(driver, launch, (self.panic.address(), number), |call| {
                let KernelCall { kernel, dynamic_shared_bytes: shared, params, extra, .. } = *call;
                let ([gx, gy, gz], [bx, by, bz], api) = (call.grid, call.block, &driver.api);
                // SAFETY: the caller vouches for the kernel, the shape and the arguments, from
                // which the driver only copies.
                unsafe {
                    call!(
                        driver,
                        api.launch(kernel, gx, gy, gz, bx, by, bz, shared, stream, params, extra)
                    )
                }
            })
        })
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        self.submit_pageable(bytes, |driver| unsafe {
            call!(driver, driver.api.upload(DevicePointer(to.0), from.cast(), bytes, self.stream()))
        })
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> {
        let from = DevicePointer(from.0);
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        self.submit_pageable(bytes, |driver| unsafe {
            call!(driver, driver.api.download(to.cast(), from, bytes, self.stream()))
        })
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<Submission> {
        let (to, from) = (DevicePointer(to.0), DevicePointer(from.0));
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        self.submit_bytes(bytes, |driver| unsafe {
            driver.vendor.copy(driver, to, from, bytes, self.stream())
        })
    }

    unsafe fn fill(&self, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission> {
        let to = DevicePointer(to.0);
        // SAFETY: the caller keeps the range valid, and a long pattern is kept below.
        let submit = |pattern: &[u8]| unsafe {
            self.submit_bytes(bytes, |driver| {
                fill::enqueue(driver, self.stream(), to, pattern, bytes)
            })
        };
        if !fill::uploads(to, pattern) {
            return submit(pattern);
        }
        let (mut patterns, pattern) = (lock(&self.patterns), pattern.to_vec());
        while let Some(&(oldest, _)) = patterns.front()
            && self.is_complete(oldest)?
        {
            patterns.pop_front();
        }
        submit(&pattern).inspect(|&submission| patterns.push_back((submission, pattern)))
    }

    fn call(&self, function: HostFunction) -> Result<Submission> {
        self.progress.submit(|driver, state, _| {
            self.progress.mark(state)?;
            // SAFETY: the stream is live, and its device is current.
            unsafe { callback::add(driver, self.stream(), function) }
        })
    }

    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("a GPU queue");
        // This may take in later work too, but only work that exists, so there is no cycle.
        let event = other.progress.event_after(submission)?;
        self.progress.submit(|driver, state, _| {
            let Some(event) = &event else { return Ok(()) };
            if callback::any_pending() {
                self.progress.mark(state)?;
            }
            // SAFETY: the stream and the event are live. They may belong to different devices.
            unsafe { call!(driver, driver.api.stream_wait_event(self.stream(), event.handle, 0)) }
        })
    }

    fn submitted(&self) -> Submission {
        self.progress.submitted()
    }

    fn mark(&self) -> Result<Submission> {
        self.progress.mark(&mut self.progress.lock())
    }

    fn timestamp(&self) -> Result<(Submission, Box<dyn Timestamp>)> {
        let stream = &self.progress.stream;
        let event = Event::timed(&stream.session)?;
        self.progress.submit(|_, _, _| event.record(stream))?;
        Ok((self.mark()?, Box::new(event)))
    }

    fn is_complete(&self, submission: Submission) -> Result<bool> {
        self.progress.is_complete(submission)
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        self.progress.wait(submission)
    }

    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        // Another device that followed this work learns here that it may have been abandoned.
        if !self.progress.is_known_complete(through) {
            self.progress.stream.session.check()?;
        }
        self.panic.take(through, |launch| match launch {
            // Under the lock, a replay that has reached the driver has its number stored.
            REPLAYED => self.wait({
                let _submitting = self.progress.lock();
                Submission(self.last_replay.load(SeqCst))
            }),
            launch => self.wait(launch),
        })
    }

    unsafe fn record(&self, steps: &[Step<'_>]) -> Result<Option<Box<dyn Graph>>> {
        let session = &self.progress.stream.session;
        let Some(api) = session.driver().vendor.graphs() else { return Ok(None) };
        // SAFETY: the caller's promise.
        Ok(Some(Box::new(unsafe { GpuGraph::new(session, api, self.panic.address(), steps) }?)))
    }

    unsafe fn replay(&self, graph: &dyn Graph) -> Result<Submission> {
        self.progress.submit(|driver, _, number| {
            // SAFETY: the caller's promise.
            unsafe { GpuGraph::replay(graph, driver, self.stream()) }?;
            self.last_replay.store(number.0, SeqCst);
            Ok(())
        })
    }

    fn raw(&self) -> Option<RawHandle> {
        Some(self.stream().0)
    }

    fn lend(&self, enqueue: &mut dyn FnMut()) -> Result<Submission> {
        self.progress.stream.session.enter(|_| {
            enqueue();
            Ok(self.progress.count())
        })
    }
}

impl Drop for GpuQueue {
    fn drop(&mut self) {
        // Destroying a stream does not wait, and its launches may still write the panic record.
        let _ = self.wait(self.submitted());
    }
}
