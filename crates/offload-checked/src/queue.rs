//! A host queue, on which each launch is a function.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use offload_core::abi::PanicRecord;
use offload_core::{
    Address, Error, HostFunction, Kernel, Launch, Queue, Result, Submission, Timestamp,
};

use crate::launch::{Failure, Job};
use crate::memory::Allocations;
use crate::program::CheckedKernel;

pub(crate) struct CheckedQueue {
    host: Box<dyn Queue>,
    allocations: Arc<Allocations>,
    first_failure: Arc<FirstFailure>,
}

/// The earliest that has yet to be taken, and its launch.
#[derive(Default)]
struct FirstFailure(Mutex<Option<(Submission, Failure)>>);

impl FirstFailure {
    fn lock(&self) -> MutexGuard<'_, Option<(Submission, Failure)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, through: Submission, is_panic: bool) -> Option<(Submission, Failure)> {
        self.lock()
            .take_if(|(at, it)| *at <= through && matches!(it, Failure::Panic(_)) == is_panic)
    }
}

impl CheckedQueue {
    pub(crate) fn new(host: Box<dyn Queue>, allocations: Arc<Allocations>) -> Self {
        Self { host, allocations, first_failure: Arc::default() }
    }
}

// SAFETY: the host's queue orders all work, and a launch is over when its function returns.
unsafe impl Queue for CheckedQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        let kernel: &CheckedKernel = (kernel as &dyn Any).downcast_ref().expect("a checked kernel");
        // SAFETY: the caller's promise.
        let job = unsafe { Job::new(kernel.0.clone(), launch, self.allocations.live()) };
        let number = Arc::new(OnceLock::new());
        let (own_number, first_failure) = (number.clone(), self.first_failure.clone());
        let submission = self.host.call(Box::new(move || {
            if let Err(failure) = job.run() {
                let number = *own_number.wait();
                first_failure.lock().get_or_insert((number, failure));
            }
        }))?;
        Ok(*number.get_or_init(|| submission))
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
        Ok(match self.first_failure.take(through, true) {
            Some((at, Failure::Panic(record))) => Some(PanicRecord { submission: at.0, ..*record }),
            _ => None,
        })
    }

    fn take_error(&self, through: Submission) -> Option<Error> {
        match self.first_failure.take(through, false)? {
            (_, Failure::Error(error)) => Some(error),
            _ => None,
        }
    }
}
