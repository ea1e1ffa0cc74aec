//! A host queue, on which each launch is a job.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use offload_core::abi::PanicRecord;
use offload_core::{
    Address, Error, HostFunction, Kernel, Launch, Queue, Result, Rows, Submission, Timestamp,
};
use offload_host::__private::submit_job;

use crate::detect::memory::Allocations;
use crate::launch::Job;
use crate::program::CheckedKernel;

pub(crate) struct CheckedQueue {
    host: Box<dyn Queue>,
    allocations: Arc<Allocations>,
}

impl CheckedQueue {
    pub(crate) fn new(host: Box<dyn Queue>, allocations: Arc<Allocations>) -> Self {
        Self { host, allocations }
    }
}

// SAFETY: the host's queue orders all work, and a launch is over when its job returns.
unsafe impl Queue for CheckedQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        let kernel: &CheckedKernel = (kernel as &dyn Any).downcast_ref().expect("a checked kernel");
        // SAFETY: the caller's promise.
        let job = unsafe { Job::new(kernel.0.clone(), launch, self.allocations.live()) }?;
        submit_job(&*self.host, launch.tag, Box::new(move || job.run()))
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.host.upload(to, from, bytes) }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.host.download(to, from, bytes) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.host.copy(to, from, bytes) }
    }

    unsafe fn copy_rows(&self, rows: &Rows) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.host.copy_rows(rows) }
    }

    unsafe fn fill(&self, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.host.fill(to, pattern, bytes) }
    }

    fn call(&self, function: HostFunction) -> Result<Submission> {
        self.host.call(function)
    }

    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("a checked queue");
        // SAFETY: the caller's promise. The two queues' numbers are those of their host queues.
        unsafe { self.host.follow(&*other.host, submission) }
    }

    fn submitted(&self) -> Submission {
        self.host.submitted()
    }

    fn timestamp(&self) -> Result<(Submission, Box<dyn Timestamp>)> {
        self.host.timestamp()
    }

    fn is_complete(&self, submission: Submission) -> Result<bool> {
        self.host.is_complete(submission)
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        self.host.wait(submission)
    }

    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        self.host.take_panic(through)
    }

    fn take_error(&self, through: Submission) -> Option<Error> {
        self.host.take_error(through)
    }
}
