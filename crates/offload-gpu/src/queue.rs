//! The [`Queue`] trait, on a stream.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crossbeam_utils::Backoff;
use offload_core::abi::PanicRecord;
use offload_core::sync::Mutex;
use offload_core::{
    Address, Destination, ErrorKind, Graph, HostFunction, Kernel, Launch, LogReader, Queue,
    RawHandle, Result, Rows, Step, Submission, Timestamp,
};
use offload_sys::{self as sys, DevicePointer};

use crate::backlog::Held;
use crate::fill::Filler;
use crate::graph::{GpuGraph, REPLAYED};
use crate::panic::Record;
use crate::params::OwnedLaunch;
use crate::program::GpuKernel;
use crate::progress::{Issue, Lead, Progress};
use crate::stream::{Event, Stream, Time};
use crate::{Driver, KernelCall, call, fill, log, rows};

pub(crate) struct GpuQueue {
    /// Other threads have it only while they feed the queue, or one that follows it.
    progress: ManuallyDrop<Arc<Progress>>,
    /// The latest to be issued.
    last_replay: Arc<AtomicU64>,
    /// The fill patterns that the stream may yet read, oldest first.
    patterns: Mutex<VecDeque<(Submission, Arc<[u8]>)>>,
}

/// When the driver's calls for a copy or a fill return.
#[derive(Clone, Copy)]
enum Returns {
    AtOnce,
    /// Perhaps only once the stream has reached the work, which the caller will wait for too.
    WhenDone,
    /// The same, but the caller must not be held up.
    TooLate,
}

impl GpuQueue {
    pub(crate) fn new(stream: Stream, has_host_atomics: bool) -> Result<Self> {
        let panic = Record::new(&stream.session, has_host_atomics)?;
        let (last_replay, patterns) = Default::default();
        Ok(Self {
            progress: ManuallyDrop::new(Progress::new(stream, panic)),
            last_replay,
            patterns,
        })
    }

    fn driver(&self) -> &Driver {
        self.progress.stream.session.driver()
    }

    /// Both drivers make a copy within the host's memory on the calling thread.
    fn copies_in_call(&self, to: Address, from: Address) -> bool {
        [to, from].into_iter().all(|side| self.driver().host_memory.holds(side))
    }

    fn copy_returns(&self, to: Address, from: Address) -> Returns {
        if self.copies_in_call(to, from) { Returns::TooLate } else { Returns::AtOnce }
    }

    fn fills_in_call(&self, to: Address) -> bool {
        self.driver().vendor.fills_host_memory_in_call() && self.driver().host_memory.holds(to)
    }

    /// Only a copy between pinned memory and the device's own is sure to leave the caller free.
    fn transfer_returns(&self, host: *const u8, device: Address, otherwise: Returns) -> Returns {
        let known = &self.driver().host_memory;
        let is_direct = known.holds(Address(host.addr() as u64)) && !known.holds(device);
        if is_direct { Returns::AtOnce } else { otherwise }
    }

    fn submit_bytes(
        &self,
        bytes: usize,
        returns: Returns,
        enqueue: impl FnOnce(&Driver, sys::Stream) -> Result<()> + Send + 'static,
    ) -> Result<Submission> {
        let will_wait = match returns {
            // The drivers disagree about a size of 0, so they never see one.
            _ if bytes == 0 => return self.progress.submit(|_| Ok(())),
            Returns::AtOnce => {
                return self.progress.submit(|it| enqueue(it.driver, it.queue.stream.handle));
            }
            Returns::WhenDone => true,
            Returns::TooLate => false,
        };
        self.progress.submit_blocking(will_wait, |Progress { stream, .. }| {
            stream.session.enter(|driver| enqueue(driver, stream.handle))
        })
    }

    /// # Safety
    ///
    /// As for [`Queue::upload`].
    unsafe fn submit_upload(
        &self,
        (to, from, bytes): (Address, *const u8, usize),
        if_pageable: Returns,
    ) -> Result<Submission> {
        let returns = self.transfer_returns(from, to, if_pageable);
        let (to, from) = (DevicePointer(to.0), from.expose_provenance());
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        self.submit_bytes(bytes, returns, move |driver, stream| unsafe {
            call!(driver, driver.api.upload(to, ptr::with_exposed_provenance(from), bytes, stream))
        })
    }

    /// # Safety
    ///
    /// As for [`Queue::download`].
    unsafe fn submit_download(
        &self,
        (to, from, bytes): (*mut u8, Address, usize),
        if_pageable: Returns,
    ) -> Result<Submission> {
        let returns = self.transfer_returns(to, from, if_pageable);
        let (to, from) = (to.expose_provenance(), DevicePointer(from.0));
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        self.submit_bytes(bytes, returns, move |driver, stream| unsafe {
            let to = ptr::with_exposed_provenance_mut(to);
            call!(driver, driver.api.download(to, from, bytes, stream))
        })
    }

    /// Keeps a pattern until its fill is complete, and lets go of earlier ones.
    fn keep_pattern(&self, fill: Submission, pattern: Arc<[u8]>) {
        let oldest = self.patterns.lock().front().map(|&(oldest, _)| oldest);
        oldest.inspect(|&oldest| _ = self.is_complete(oldest));
        let mut patterns = self.patterns.lock();
        while patterns.pop_front_if(|(fill, _)| self.progress.is_known_complete(*fill)).is_some() {}
        patterns.push_back((fill, pattern));
    }
}

/// # Safety
///
/// As for [`Queue::launch`].
#[inline]
unsafe fn issue_launch(mut it: Issue<'_>, launch: (&GpuKernel, &Launch<'_>)) -> Result<()> {
    let Issue { driver, queue: Progress { panic, stream, .. }, number, .. } = it;
    panic.prepare(stream, number)?;
    // SAFETY: the caller's promise.
    it.params().with(driver, launch, (panic.address(), number), |call| unsafe {
        self::launch(driver, call, stream.handle)
    })
}

/// # Safety
///
/// The kernel, the shape and the arguments must be valid. The driver only copies from the last.
#[inline]
unsafe fn launch(driver: &Driver, call: &KernelCall, stream: sys::Stream) -> Result<()> {
    let KernelCall { kernel, dynamic_shared_bytes: shared, params, extra, .. } = *call;
    let (api, [gx, gy, gz], [bx, by, bz]) = (&driver.api, call.grid, call.block);
    // SAFETY: the caller's promise.
    unsafe {
        call!(driver, api.launch(kernel, gx, gy, gz, bx, by, bz, shared, stream, params, extra))
    }
}

// SAFETY: work is issued in order, and a stream runs it in order. A number counts as complete only
// after the driver has said so of the stream or of an event, at a time when that work was already
// in the stream, or after a function that began in that way has returned.
unsafe impl Queue for GpuQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        // SAFETY: the kernel belongs to this device, and the caller vouches for the launch. It
        // keeps the kernel until that is complete.
        unsafe {
            let (kernel, mut state) = (GpuKernel::of(kernel), self.progress.lock());
            if state.backlog.is_empty() {
                return self
                    .progress
                    .submit_now(&mut state, |it| issue_launch(it, (kernel, launch)));
            }
            let owned = OwnedLaunch::new(kernel, launch);
            let later = move |it: Issue<'_>| owned.with(|launch| issue_launch(it, launch));
            self.progress.hold(state, Held::NonBlocking(Box::new(later)))
        }
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.submit_upload((to, from, bytes), Returns::WhenDone) }
    }

    unsafe fn upload_detached(
        &self,
        to: Address,
        from: *const u8,
        bytes: usize,
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.submit_upload((to, from, bytes), Returns::TooLate) }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.submit_download((to, from, bytes), Returns::WhenDone) }
    }

    unsafe fn download_detached(
        &self,
        to: *mut u8,
        from: Address,
        bytes: usize,
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.submit_download((to, from, bytes), Returns::TooLate) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<Submission> {
        let returns = self.copy_returns(to, from);
        let (to, from) = (DevicePointer(to.0), DevicePointer(from.0));
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        self.submit_bytes(bytes, returns, move |driver, stream| unsafe {
            driver.vendor.copy(driver, to, from, bytes, stream)
        })
    }

    unsafe fn copy_rows(&self, &rows: &Rows) -> Result<Submission> {
        // SAFETY: the caller keeps both sides valid until the copy is complete.
        self.submit_bytes(
            rows.bytes,
            self.copy_returns(rows.to, rows.from),
            move |driver, stream| unsafe { rows::enqueue(driver, stream, &rows) },
        )
    }

    unsafe fn fill(&self, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission> {
        let start = DevicePointer(to.0);
        if let Some(filler) = Filler::of(&self.progress.stream.session, start, pattern) {
            let pattern = pattern.to_vec();
            // SAFETY: the caller's promise.
            return self.submit_bytes(bytes, Returns::AtOnce, move |driver, stream| unsafe {
                filler.with(start, &pattern, bytes, |call| launch(driver, call, stream))
            });
        }
        let uploads = fill::uploads(start, pattern);
        let copies_in_call = fill::copies(start, pattern) && self.copies_in_call(to, to);
        let blocks = uploads || copies_in_call || self.fills_in_call(to);
        let returns = if blocks { Returns::TooLate } else { Returns::AtOnce };
        let pattern = Arc::<[u8]>::from(pattern);
        let kept = uploads.then(|| pattern.clone());
        // SAFETY: the caller keeps the range valid, and a pattern that is uploaded is kept below.
        let fill = self.submit_bytes(bytes, returns, move |driver, stream| unsafe {
            fill::enqueue(driver, stream, start, &pattern, bytes)
        })?;
        kept.into_iter().for_each(|pattern| self.keep_pattern(fill, pattern));
        Ok(fill)
    }

    unsafe fn prefetch(&self, start: Address, bytes: usize, to: Destination) -> Result<Submission> {
        let to = (to == Destination::Device).then(|| self.progress.stream.session.device());
        self.submit_bytes(bytes, Returns::AtOnce, move |driver, stream| {
            // SAFETY: the caller's promise.
            match unsafe {
                driver.vendor.prefetch(driver, DevicePointer(start.0), bytes, to, stream)
            } {
                Err(error) if error.kind() == ErrorKind::DeviceLost => Err(error),
                // A hint that the driver refuses must not fail the queue.
                _ => Ok(()),
            }
        })
    }

    fn call(&self, function: HostFunction) -> Result<Submission> {
        self.progress.hold(self.progress.lock(), Held::Function(function))
    }

    unsafe fn drain_log(&self, log: Address, bytes: usize, read: LogReader) -> Result<Submission> {
        self.progress.submit_blocking(false, move |Progress { stream, .. }| {
            // SAFETY: the caller's promise.
            unsafe { log::take(stream, log, bytes) }.map(|words| read(&words))
        })
    }

    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("a GPU queue");
        let (ours, leader) = (&self.progress, &other.progress);
        match leader.lead(submission, ours)? {
            Lead::Issued(event) => ours.submit(move |it| it.wait_for(event.as_deref())),
            Lead::Held => ours.hold(ours.lock(), Held::Follow(leader.this.clone(), submission)),
        }
    }

    fn submitted(&self) -> Submission {
        self.progress.submitted()
    }

    fn mark(&self) -> Result<Submission> {
        self.progress.mark()
    }

    fn timestamp(&self) -> Result<(Submission, Box<dyn Timestamp>)> {
        let event = Arc::new(Event::timed(&self.progress.stream.session)?);
        let time = Time(event.clone());
        self.progress.submit(move |it| event.record(&it.queue.stream))?;
        Ok((self.mark()?, Box::new(time)))
    }

    fn is_complete(&self, submission: Submission) -> Result<bool> {
        self.progress.is_complete(submission)
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        self.progress.wait(submission)
    }

    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        let progress = &self.progress;
        // A queue that followed this work learns here that it may have been abandoned.
        if !progress.is_known_complete(through) {
            progress.check(&progress.lock(), through)?;
            if progress.panic.is_copied() {
                self.wait(through)?;
            }
        }
        progress.panic.take(through, progress.completed(), |launch| match launch {
            // Under the lock, a replay that has reached the driver has its number stored.
            REPLAYED => self.wait({
                let _issuing = progress.lock();
                Submission(self.last_replay.load(SeqCst))
            }),
            launch => self.wait(launch),
        })
    }

    unsafe fn record(&self, steps: &[Step<'_>]) -> Result<Option<Box<dyn Graph>>> {
        let Progress { panic, stream, .. } = &**self.progress;
        let blocks = |step: &Step<'_>| match *step {
            Step::Copy { to, from, .. } => self.copies_in_call(to, from),
            Step::Zero { to, .. } | Step::Fill { to, .. } => self.fills_in_call(to),
            _ => false,
        };
        let api = self.driver().vendor.graphs().filter(|_| !steps.iter().any(blocks));
        let Some(api) = api else { return Ok(None) };
        // SAFETY: the caller's promise.
        Ok(Some(Box::new(unsafe { GpuGraph::new(&stream.session, api, panic.address(), steps) }?)))
    }

    unsafe fn replay(&self, graph: &dyn Graph) -> Result<Submission> {
        let graph: &GpuGraph = (graph as &dyn Any).downcast_ref().expect("a GPU graph");
        let (replay, last_replay) = (graph.replay(), self.last_replay.clone());
        self.progress.submit(move |it| {
            let Progress { panic, stream, .. } = it.queue;
            panic.prepare(stream, it.number)?;
            // SAFETY: the caller keeps the graph until the replay is complete.
            unsafe { replay.issue(it.driver, stream.handle) }?;
            last_replay.store(it.number.0, SeqCst);
            Ok(())
        })
    }

    fn raw(&self) -> Option<RawHandle> {
        self.progress.lock().is_exposed = true;
        // Like any failure of held work, this one comes from a wait.
        _ = self.progress.hand_over(self.submitted());
        Some(self.progress.stream.handle.0)
    }

    fn lend(&self, enqueue: &mut dyn FnMut()) -> Result<Submission> {
        self.lend_raw(&mut |_| enqueue())
    }

    fn lend_raw(&self, enqueue: &mut dyn FnMut(Option<RawHandle>)) -> Result<Submission> {
        let progress = &self.progress;
        progress.hand_over(self.submitted())?;
        progress.restore_mark(&mut progress.lock())?;
        progress.stream.session.enter(|_| {
            enqueue(Some(progress.stream.handle.0));
            Ok(())
        })?;
        progress.count()
    }
}

impl Drop for GpuQueue {
    fn drop(&mut self) {
        // No gate can be added now, so the wait needs no mark.
        self.progress.lock().is_exposed = false;
        // Destroying a stream does not wait, and its launches may still write the panic record.
        let _ = self.wait(self.submitted());
        // SAFETY: it is not used again.
        let mut progress = unsafe { ManuallyDrop::take(&mut self.progress) };
        // A thread that has just fed the queue must not be the one to release it, at some later time.
        let backoff = Backoff::new();
        while let Err(shared) = Arc::try_unwrap(progress) {
            progress = shared;
            backoff.snooze();
        }
    }
}
