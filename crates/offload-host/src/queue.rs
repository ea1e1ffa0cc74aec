//! The [`Queue`] trait, on a stream.
#![allow(unsafe_code)]

use std::any::Any;
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{hint, slice};

use offload_core::abi::{HostShape, PanicRecord};
use offload_core::{
    Address, Error, HostFunction, Kernel, Launch, Queue, Result, Rows, Submission, Timestamp,
};

use crate::command::{self, Command, Job, Shared};
use crate::memory::{out_of_memory, pointer};
use crate::pool::Workers;
use crate::program::LoadedKernel;
use crate::stream::Stream;

/// A new queue is refused unless this much memory is left. The small allocations that it and its
/// work go on to make cannot fail without ending the process.
const HEADROOM_BYTES: usize = 2 << 20;

pub(crate) struct HostQueue {
    stream: Arc<Stream>,
    workers: Arc<Workers>,
}

impl HostQueue {
    pub(crate) fn new(workers: Arc<Workers>) -> Result<Self> {
        let mut headroom = Vec::<u8>::new();
        headroom.try_reserve_exact(HEADROOM_BYTES).map_err(|_| out_of_memory())?;
        drop(hint::black_box(headroom));
        Ok(Self { stream: Stream::new(workers.pool().clone()), workers })
    }

    /// # Safety
    ///
    /// As for [`Stream::submit`].
    #[inline]
    unsafe fn submit_with(
        &self,
        command: impl FnOnce() -> Command,
        bytes: &[MaybeUninit<u8>],
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.stream.submit(command, bytes) }.map(Submission).map_err(|_| out_of_memory())
    }

    /// # Safety
    ///
    /// As for [`Stream::submit`].
    unsafe fn submit(&self, command: Command) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.submit_with(|| command, &[]) }
    }
}

/// Submits a job to a queue of the host, to run as one block of a kernel with this
/// [tag](Launch::tag) would: on a worker, or on a thread that waits.
///
/// # Panics
///
/// If the queue is another backend's.
pub fn submit_job(queue: &dyn Queue, tag: u64, job: Job) -> Result<Submission> {
    let queue: &HostQueue = (queue as &dyn Any).downcast_ref().expect("a host queue");
    // SAFETY: the command owns all that it uses.
    unsafe { queue.submit(Command::Job { job: Some(job), tag }) }
}

// SAFETY: a stream runs one command at a time, and counts it complete, with release ordering, only
// after every helper has left it.
unsafe impl Queue for HostQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        let kernel: &LoadedKernel = (kernel as &dyn Any).downcast_ref().expect("a host kernel");
        let command = || {
            let Launch { grid, block, dynamic_shared_bytes, tag, .. } = *launch;
            let shape = HostShape { grid, block, dynamic_shared_bytes };
            let (kernel, is_foreign) = (kernel.code(), kernel.is_foreign());
            Command::Launch(command::Launch { kernel, is_foreign, shape, tag })
        };
        // SAFETY: the caller keeps the kernel and its arguments valid until the launch is complete.
        unsafe { self.submit_with(command, launch.arguments) }
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        unsafe { self.submit(Command::Copy { to: Shared(pointer(to)), from: Shared(from), bytes }) }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> {
        let from = Shared(pointer(from).cast_const());
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        unsafe { self.submit(Command::Copy { to: Shared(to), from, bytes }) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise. An address is a pointer.
        unsafe { self.upload(to, pointer(from), bytes) }
    }

    unsafe fn copy_rows(&self, rows: &Rows) -> Result<Submission> {
        // SAFETY: the caller keeps both sides valid until the copy is complete.
        unsafe { self.submit(Command::CopyRows(*rows)) }
    }

    unsafe fn fill(&self, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission> {
        let command = || Command::Fill { to: Shared(pointer(to)), bytes };
        // SAFETY: bytes are valid as `MaybeUninit`. The caller keeps the range valid until the fill
        // is complete, and vouches for the pattern's length.
        unsafe {
            let start = pattern.as_ptr().cast::<MaybeUninit<u8>>();
            self.submit_with(command, slice::from_raw_parts(start, pattern.len()))
        }
    }

    fn call(&self, function: HostFunction) -> Result<Submission> {
        // SAFETY: the command owns all that it uses.
        unsafe { self.submit(Command::Call(Some(function))) }
    }

    fn timestamp(&self) -> Result<(Submission, Box<dyn Timestamp>)> {
        let time = Arc::new(OnceLock::new());
        // SAFETY: the command owns all that it uses.
        Ok((unsafe { self.submit(Command::Stamp(time.clone())) }?, Box::new(Stamp(time))))
    }

    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("a host queue");
        let command = Command::Follow { other: other.stream.clone(), submission: submission.0 };
        // SAFETY: the command owns all that it uses. It waits for earlier work, so never for itself.
        unsafe { self.submit(command) }
    }

    fn submitted(&self) -> Submission {
        Submission(self.stream.submitted())
    }

    fn is_complete(&self, submission: Submission) -> Result<bool> {
        Ok(self.stream.completed() >= submission.0)
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        self.stream.wait(submission.0.min(self.stream.submitted()));
        Ok(())
    }

    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        match self.stream.failed.take_if(|it| it.submission <= through.0 && it.is_panic()) {
            Some(failed) => Ok(failed.into_panic()),
            None => Ok(None),
        }
    }

    fn take_error(&self, through: Submission) -> Option<Error> {
        self.stream.failed.take_if(|it| it.submission <= through.0 && !it.is_panic())?.into_error()
    }
}

impl Drop for HostQueue {
    fn drop(&mut self) {
        self.stream.wait(self.stream.submitted());
        self.workers.pool().release(&self.stream);
    }
}

struct Stamp(Arc<OnceLock<Instant>>);

impl Timestamp for Stamp {
    fn since(&self, earlier: &dyn Timestamp) -> Result<Duration> {
        let earlier: &Self = (earlier as &dyn Any).downcast_ref().expect("a host timestamp");
        Ok(self.0.wait().saturating_duration_since(*earlier.0.wait()))
    }
}
