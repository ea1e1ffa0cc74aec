//! A backend's queue, with a span around each piece of its work.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use offload_core::abi::PanicRecord;
use offload_core::{
    Address, Destination, Error, Graph, HostFunction, Kernel, Launch, LogReader, Queue, RawHandle,
    Result, Rows, Step, Submission, Timestamp,
};

use super::span::Activity;
use super::track::Track;

pub(super) struct Profiled {
    pub(super) track: Arc<Track>,
}

impl Profiled {
    fn inner(&self) -> &dyn Queue {
        &*self.track.queue
    }
}

// SAFETY: every call goes to the inner queue, and returns its submission or a later one.
#[deny(clippy::missing_trait_methods)]
unsafe impl Queue for Profiled {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        let name = self.track.device.kernels.name(launch.tag);
        let activity = Activity::Kernel { name, grid: launch.grid, block: launch.block };
        // SAFETY: the caller's promise.
        self.track.time(activity, || unsafe { self.inner().launch(kernel, launch) })
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        let upload = || unsafe { self.inner().upload(to, from, bytes) };
        self.track.time_shared(Activity::Upload { bytes }, upload)
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        let download = || unsafe { self.inner().download(to, from, bytes) };
        self.track.time_shared(Activity::Download { bytes }, download)
    }

    unsafe fn upload_detached(
        &self,
        to: Address,
        from: *const u8,
        bytes: usize,
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        let upload = || unsafe { self.inner().upload_detached(to, from, bytes) };
        self.track.time_shared(Activity::Upload { bytes }, upload)
    }

    unsafe fn download_detached(
        &self,
        to: *mut u8,
        from: Address,
        bytes: usize,
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        let download = || unsafe { self.inner().download_detached(to, from, bytes) };
        self.track.time_shared(Activity::Download { bytes }, download)
    }

    unsafe fn drain_log(&self, log: Address, bytes: usize, read: LogReader) -> Result<Submission> {
        // SAFETY: the caller's promise.
        let drain = || unsafe { self.inner().drain_log(log, bytes, read) };
        self.track.time_shared(Activity::HostFunction {}, drain)
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        self.track.time(Activity::Copy { bytes }, || unsafe { self.inner().copy(to, from, bytes) })
    }

    unsafe fn copy_rows(&self, rows: &Rows) -> Result<Submission> {
        let activity = Activity::Copy { bytes: rows.bytes * rows.count };
        // SAFETY: the caller's promise.
        self.track.time(activity, || unsafe { self.inner().copy_rows(rows) })
    }

    unsafe fn fill(&self, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        let fill = || unsafe { self.inner().fill(to, pattern, bytes) };
        self.track.time(Activity::Fill { bytes }, fill)
    }

    unsafe fn prefetch(&self, start: Address, bytes: usize, to: Destination) -> Result<Submission> {
        let _turn = self.track.take_turn();
        // SAFETY: the caller's promise.
        unsafe { self.inner().prefetch(start, bytes, to) }
    }

    fn call(&self, function: HostFunction) -> Result<Submission> {
        self.track.time(Activity::HostFunction {}, || self.inner().call(function))
    }

    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("every queue is profiled");
        let _turn = self.track.take_turn();
        // SAFETY: the caller's promise. A wrapper's submissions are those of its inner queue.
        unsafe { self.inner().follow(other.inner(), submission) }
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        let outcome = self.inner().wait(submission);
        self.track.collect();
        outcome
    }

    fn submitted(&self) -> Submission {
        self.inner().submitted()
    }

    fn mark(&self) -> Result<Submission> {
        self.inner().mark()
    }

    fn timestamp(&self) -> Result<(Submission, Box<dyn Timestamp>)> {
        self.inner().timestamp()
    }

    fn is_complete(&self, submission: Submission) -> Result<bool> {
        self.inner().is_complete(submission)
    }

    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        self.inner().take_panic(through)
    }

    fn take_error(&self, through: Submission) -> Option<Error> {
        self.inner().take_error(through)
    }

    unsafe fn record(&self, steps: &[Step<'_>]) -> Result<Option<Box<dyn Graph>>> {
        // SAFETY: the caller's promise.
        unsafe { self.inner().record(steps) }
    }

    // The callers of this and of `lend` make their spans, with `enclose`.
    unsafe fn replay(&self, graph: &dyn Graph) -> Result<Submission> {
        let _turn = self.track.take_turn();
        // SAFETY: the caller's promise.
        unsafe { self.inner().replay(graph) }
    }

    fn lend(&self, enqueue: &mut dyn FnMut()) -> Result<Submission> {
        self.inner().lend(enqueue)
    }

    fn lend_raw(&self, enqueue: &mut dyn FnMut(Option<RawHandle>)) -> Result<Submission> {
        self.inner().lend_raw(enqueue)
    }

    fn raw(&self) -> Option<RawHandle> {
        self.inner().raw()
    }
}
