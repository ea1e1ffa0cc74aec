//! The [`Queue`] trait, on a stream.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use offload_core::abi::{HostShape, PanicRecord};
use offload_core::{Address, Kernel, Launch, Queue, Result, Submission};

use crate::command::{Command, Shared};
use crate::memory::pointer;
use crate::pool::Workers;
use crate::program::LoadedKernel;
use crate::stream::Stream;

pub(crate) struct HostQueue {
    stream: Arc<Stream>,
    workers: Arc<Workers>,
}

impl HostQueue {
    pub(crate) fn new(workers: Arc<Workers>) -> Self {
        Self { stream: Stream::new(workers.pool().clone()), workers }
    }

    /// # Safety
    ///
    /// As for [`Stream::submit`].
    unsafe fn submit(&self, command: Command) -> Result<Submission> {
        // SAFETY: the caller's promise.
        Ok(Submission(unsafe { self.stream.submit(command, &[]) }))
    }
}

// SAFETY: a stream runs one command at a time, and counts it complete, with release ordering, only
// after every helper has left it.
unsafe impl Queue for HostQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        let kernel: &LoadedKernel = (kernel as &dyn Any).downcast_ref().expect("a host kernel");
        let shape = HostShape { grid: launch.grid, block: launch.block, dynamic_shared_bytes: 0 };
        let command = Command::Launch { kernel: kernel.code(), shape, tag: launch.tag };
        // SAFETY: the caller keeps the kernel and its arguments valid until the launch is complete.
        Ok(Submission(unsafe { self.stream.submit(command, launch.arguments) }))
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

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller keeps the range valid until the clearing is complete.
        unsafe { self.submit(Command::Zero { to: Shared(pointer(to)), bytes }) }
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
        Ok(self.stream.take_panic(through.0))
    }
}

impl Drop for HostQueue {
    fn drop(&mut self) {
        self.stream.wait(self.stream.submitted());
        self.workers.pool().release(&self.stream);
    }
}
