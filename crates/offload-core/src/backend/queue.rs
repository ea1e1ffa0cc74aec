//! Queues, and what they make.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::time::Duration;

use super::{
    Address, HostFunction, Kernel, Launch, LogReader, RawHandle, Rows, Step, Submission,
    unsupported,
};
use crate::abi::PanicRecord;
use crate::image::Log;
use crate::{Error, Result};

/// Work that runs in order, and makes progress whether or not anything waits for it.
///
/// Any number of threads may use a queue at once. A method that submits work returns its number,
/// or an error if it submitted nothing. It may block while the queue is full. A size of 0 bytes
/// is allowed: it touches no memory, and takes its place in the order like any other work.
///
/// Dropping a queue waits for its work.
///
/// # Safety
///
/// Each submission must see the effects of all earlier ones. A submission may be reported complete
/// only when it and all earlier ones have finished with their memory, and their writes are visible
/// to the calling thread and to every queue of the device.
pub unsafe trait Queue: Any + Send + Sync {
    /// Submits a kernel. The arguments are copied before this returns.
    ///
    /// # Safety
    ///
    /// - `kernel` must belong to this queue's device, and live until the launch is complete.
    /// - The shape must have no zero, be within the limits of the device and of the kernel, and
    ///   have the kernel's declared block if there is one.
    /// - The arguments must be valid for the kernel. Until the launch is complete, the memory that
    ///   they name must stay allocated, and other queues must leave alone what it may write and
    ///   only read what it reads.
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission>;

    /// Submits a copy from the host to the device. It may block until the queue has reached it.
    ///
    /// # Safety
    ///
    /// Until the copy is complete, `from` must be readable and `to` must be memory of this device
    /// that no other queue uses. The two must not overlap.
    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission>;

    /// Like [`upload`](Self::upload), for a caller that will not wait and so must not be blocked.
    ///
    /// # Safety
    ///
    /// As for [`upload`](Self::upload).
    unsafe fn upload_detached(
        &self,
        to: Address,
        from: *const u8,
        bytes: usize,
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.upload(to, from, bytes) }
    }

    /// Submits a copy from the device to the host. It may block until the queue has reached it.
    ///
    /// # Safety
    ///
    /// Until the copy is complete, `to` must be writable and otherwise unused, and `from` must be
    /// memory of this device that no other queue writes. The two must not overlap.
    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission>;

    /// Like [`download`](Self::download), for a caller that will not wait and so must not be blocked.
    ///
    /// # Safety
    ///
    /// As for [`download`](Self::download).
    unsafe fn download_detached(
        &self,
        to: *mut u8,
        from: Address,
        bytes: usize,
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.download(to, from, bytes) }
    }

    /// Submits a copy between memory of any kind. With [`peer_copies`], either side may belong to
    /// another device of the platform that has them too.
    ///
    /// # Safety
    ///
    /// Until the copy is complete, no other queue may use `to` or write `from`. The two must not
    /// overlap.
    ///
    /// [`peer_copies`]: crate::Features::peer_copies
    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<Submission>;

    /// Submits a copy of rows within the device. The default makes one copy for each.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy), for all from the first row to the last on each side. One side's rows
    /// may lie between the other's.
    unsafe fn copy_rows(&self, rows: &Rows) -> Result<Submission> {
        // SAFETY: the caller's promise.
        let copy = |_, (to, from)| unsafe { self.copy(to, from, rows.bytes) };
        let last = (0..rows.count).map(|index| rows.row(index)).try_fold(Submission::NONE, copy);
        // A failure must leave nothing in flight.
        last.inspect_err(|_| _ = self.wait(self.submitted()))
    }

    /// Submits the filling of memory with repeats of `pattern`, which is copied before this returns.
    ///
    /// # Safety
    ///
    /// Until that is complete, `to` must be memory of this device that no other queue uses.
    /// `pattern` must not be empty, and its length must divide `bytes`.
    unsafe fn fill(&self, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission>;

    /// Submits a hint that managed memory is about to be used at `to`. Its contents do not change, and
    /// other queues may use it meanwhile. The default submits nothing, and gives the latest submission.
    ///
    /// # Safety
    ///
    /// Until that is complete, the range must be managed memory that this device can use.
    unsafe fn prefetch(
        &self,
        _start: Address,
        _bytes: usize,
        _to: Destination,
    ) -> Result<Submission> {
        Ok(self.submitted())
    }

    /// Submits a function, which holds back this queue's later work and no other until it returns.
    /// If the device fails first, the function is dropped.
    fn call(&self, function: HostFunction) -> Result<Submission>;

    /// Submits work that gives a program's [`Log`] to `read`, and empties it. The default copies
    /// all of it to the host.
    ///
    /// # Safety
    ///
    /// Until that is complete, `log` must be a log of `bytes` on this device that no other queue uses.
    unsafe fn drain_log(&self, log: Address, bytes: usize, read: LogReader) -> Result<Submission> {
        let mut words = vec![0u64; bytes / 8];
        // SAFETY: the words move into a function that comes after the copy. If that cannot be
        // submitted they are leaked, since the copy may still run.
        let submitted = unsafe {
            self.download_detached(words.as_mut_ptr().cast(), log, bytes).and_then(|_| {
                let words = ManuallyDrop::new(words);
                self.call(Box::new(move || read(&ManuallyDrop::into_inner(words))))?;
                self.fill(log, &[0], 8 * Log::HEADER)
            })
        };
        // A failure must leave nothing in flight.
        submitted.inspect_err(|_| _ = self.wait(self.submitted()))
    }

    /// Holds back later work until `submission` of `other` is complete, without blocking the
    /// caller. The result is complete no sooner than `submission` is.
    ///
    /// # Safety
    ///
    /// `other` must be another queue of this device, or of one that it may [`copy`](Self::copy)
    /// from, and must have returned `submission`.
    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission>;

    /// The latest submission.
    fn submitted(&self) -> Submission;

    /// The latest submission, such that waiting for it or following it takes in no later work.
    fn mark(&self) -> Result<Submission> {
        Ok(self.submitted())
    }

    /// Submits a reading of the device's clock. The submission is as one from [`mark`](Self::mark).
    fn timestamp(&self) -> Result<(Submission, Box<dyn Timestamp>)> {
        unsupported("clock")
    }

    /// Whether a submission of this queue is complete. It does not block.
    fn is_complete(&self, submission: Submission) -> Result<bool>;

    /// Blocks until a submission of this queue is complete, and perhaps some later ones, though
    /// never a later [function](Self::call).
    ///
    /// An error means that the device or the queue has failed, and abandoned the work. A kernel's
    /// panic is not such an error: see [`take_panic`](Self::take_panic).
    fn wait(&self, submission: Submission) -> Result<()>;

    /// Takes the queue's panic record, if a launch no later than `through` has filled it.
    ///
    /// A queue has one record, so panics are lost while it is full. A launch that is not complete
    /// may be overlooked or waited for. A panic in a [`replay`](Self::replay) may be taken early.
    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>>;

    /// Like [`take_panic`](Self::take_panic), for a launch that the backend itself has stopped, as
    /// with a [`Finding`](crate::Finding). The queue holds one panic or one such error.
    fn take_error(&self, _through: Submission) -> Option<Error> {
        None
    }

    /// Prepares steps to be replayed on this queue, one after another. With `None`, or the error
    /// [`Unsupported`](crate::ErrorKind::Unsupported), the caller submits them one by one at each replay.
    ///
    /// # Safety
    ///
    /// Each step must be valid for this device. Its kernel and memory must outlive the graph.
    unsafe fn record(&self, _steps: &[Step<'_>]) -> Result<Option<Box<dyn Graph>>> {
        Ok(None)
    }

    /// Submits a graph.
    ///
    /// # Safety
    ///
    /// This queue must have recorded the graph, which must live until the replay is complete and be
    /// in no other call. The promises for each step's own method must hold.
    unsafe fn replay(&self, _graph: &dyn Graph) -> Result<Submission> {
        unsupported("graphs")
    }

    /// The driver's queue, if it has such a thing. From then on, others may add work to it at any time.
    fn raw(&self) -> Option<RawHandle> {
        None
    }

    /// Calls `enqueue`, which does not unwind, and numbers all that others have put in the
    /// [`raw`](Self::raw) queue by the time it returns. The device's context is current meanwhile.
    ///
    /// A backend with no raw queue completes its work first, and `enqueue` does its own at once.
    fn lend(&self, enqueue: &mut dyn FnMut()) -> Result<Submission> {
        let latest = self.submitted();
        self.wait(latest)?;
        enqueue();
        Ok(latest)
    }

    /// Like [`lend`](Self::lend), but gives `enqueue` the raw queue for the length of the call. A
    /// backend may keep work out of a raw queue that nobody else can add to.
    fn lend_raw(&self, enqueue: &mut dyn FnMut(Option<RawHandle>)) -> Result<Submission> {
        let raw = self.raw();
        self.lend(&mut || enqueue(raw))
    }
}

/// Where [`Queue::prefetch`] moves memory to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// The queue's device.
    Device,
    /// The host.
    Host,
}

/// Work that a driver has prepared. See [`Queue::record`].
///
/// # Safety
///
/// A replay must have the effects of the steps as they stood when it was submitted.
pub unsafe trait Graph: Any + Send + Sync {
    /// Gives the launch that is step `index` new arguments, for later replays.
    ///
    /// # Safety
    ///
    /// `kernel` and `launch` must be valid, and differ from the recorded ones only in arguments
    /// that name no buffer. The graph must be in no other call.
    unsafe fn update(&self, index: usize, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<()>;
}

/// A reading of a device's clock. See [`Queue::timestamp`].
pub trait Timestamp: Any + Send + Sync {
    /// The time from `earlier` to this, or zero if `earlier` is later.
    ///
    /// Both are of the same device, and their submissions are complete.
    fn since(&self, earlier: &dyn Timestamp) -> Result<Duration>;
}
