//! The [`Queue`] trait, on a stream.
//!
//! Submitting records no event. The queue learns how far the device has got only when it is asked:
//! from the whole stream if that is idle, and otherwise from one event that it leaves behind, so
//! that a stream which is never idle still shows progress.
#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Arc, Mutex};

use offload_core::abi::{PanicRecord, PanicSink};
use offload_core::{Address, Kernel, Launch, Queue, Result, Submission};
use offload_sys::DevicePointer;

use crate::panic::MappedRecord;
use crate::program::GpuKernel;
use crate::session::Session;
use crate::stream::{Event, Stream};
use crate::{Driver, call, lock};

pub(crate) struct GpuQueue {
    /// Held while work is submitted, so that the numbers are in the stream's order.
    submitting: Mutex<Params>,
    /// All work up to this number is in the stream.
    submitted: AtomicU64,
    /// All work up to this number is known to be complete.
    completed: AtomicU64,
    /// An event that comes after a submission.
    marker: Mutex<Option<(Event, Submission)>>,
    stream: Stream,
    panic: MappedRecord,
}

/// Room for the pointers to a launch's parameters, which is reused.
struct Params(Vec<*const c_void>);

// SAFETY: the pointers are used only by the call that stores them.
unsafe impl Send for Params {}

impl GpuQueue {
    pub(crate) fn new(session: &Arc<Session>) -> Result<Self> {
        Ok(Self {
            submitting: Mutex::new(Params(Vec::new())),
            submitted: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            marker: Mutex::default(),
            stream: Stream::new(session)?,
            panic: MappedRecord::new(session)?,
        })
    }

    /// Gives the next number to the work that `enqueue` puts in the stream.
    #[inline]
    fn submit(
        &self,
        enqueue: impl FnOnce(&Driver, &mut Params, u64) -> Result<()>,
    ) -> Result<Submission> {
        let mut params = lock(&self.submitting);
        let number = self.submitted().0 + 1;
        self.stream.session.enter(|driver| enqueue(driver, &mut params, number))?;
        self.submitted.store(number, Release);
        Ok(Submission(number))
    }

    /// The drivers disagree about a size of 0, so they never see one.
    fn submit_bytes(
        &self,
        bytes: usize,
        enqueue: impl FnOnce(&Driver) -> Result<()>,
    ) -> Result<Submission> {
        self.submit(|driver, _, _| if bytes == 0 { Ok(()) } else { enqueue(driver) })
    }

    fn is_known_complete(&self, submission: Submission) -> bool {
        self.completed.load(Acquire) >= submission.0
    }

    fn note_complete(&self, submission: Submission) {
        self.completed.fetch_max(submission.0, AcqRel);
    }
}

// SAFETY: a stream runs its work in order. A number counts as complete only after the driver has
// said so of the stream or of an event, at a time when that work was already in the stream.
unsafe impl Queue for GpuQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        let kernel: &GpuKernel = (kernel as &dyn Any).downcast_ref().expect("a GPU kernel");
        self.submit(|driver, Params(params), submission| {
            let sink = PanicSink {
                record: self.panic.address(),
                submission,
                kernel: launch.tag,
                dynamic_shared_bytes: 0,
            };
            let argument = |&offset| launch.arguments.as_ptr().wrapping_add(offset).cast();
            let last = [&sink.record, &sink.submission, &sink.kernel, &sink.dynamic_shared_bytes];
            params.clear();
            params.extend(kernel.offsets.iter().map(argument));
            params.extend(last.map(|field| ptr::from_ref(field).cast()));

            let ([gx, gy, gz], [bx, by, bz]) = (launch.grid, launch.block);
            let (code, stream) = (kernel.handle, self.stream.handle);
            let (params, extra) = (params.as_mut_ptr().cast(), ptr::null_mut());
            // SAFETY: the caller vouches for the kernel, the shape and the arguments. There is one
            // pointer for each parameter, and the driver only copies from them.
            unsafe {
                call!(
                    driver,
                    driver.api.launch(code, gx, gy, gz, bx, by, bz, 0, stream, params, extra)
                )
            }
        })
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission> {
        let (to, stream) = (DevicePointer(to.0), self.stream.handle);
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        self.submit_bytes(bytes, |driver| unsafe {
            call!(driver, driver.api.upload(to, from.cast(), bytes, stream))
        })
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> {
        let (from, stream) = (DevicePointer(from.0), self.stream.handle);
        // SAFETY: the caller keeps both ranges valid until the copy is complete.
        self.submit_bytes(bytes, |driver| unsafe {
            call!(driver, driver.api.download(to.cast(), from, bytes, stream))
        })
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<Submission> {
        let (to, stream) = (DevicePointer(to.0), self.stream.handle);
        // SAFETY: the caller keeps the range valid until the clearing is complete.
        self.submit_bytes(bytes, |driver| unsafe {
            call!(driver, driver.api.set_bytes(to, 0, bytes, stream))
        })
    }

    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("a GPU queue");
        self.submit(|driver, _, _| {
            if other.is_known_complete(submission) {
                return Ok(());
            }
            // This may take in later work too, but only work that exists, so there is no cycle.
            let event = other.stream.mark()?;
            // SAFETY: the stream and the event are live.
            unsafe {
                call!(driver, driver.api.stream_wait_event(self.stream.handle, event.handle, 0))
            }
        })
    }

    fn submitted(&self) -> Submission {
        Submission(self.submitted.load(Acquire))
    }

    fn is_complete(&self, submission: Submission) -> Result<bool> {
        if self.is_known_complete(submission) {
            return Ok(true);
        }
        let mut marker = lock(&self.marker);
        if let Some((event, reached)) = &*marker {
            if !self.is_known_complete(*reached) && !event.is_reached()? {
                return Ok(false);
            }
            self.note_complete(*reached);
            *marker = None;
        }
        if !self.is_known_complete(submission) {
            let latest = self.submitted();
            if self.stream.is_idle()? {
                self.note_complete(latest);
            } else {
                *marker = Some((self.stream.mark()?, latest));
            }
        }
        Ok(self.is_known_complete(submission))
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        if !self.is_known_complete(submission) {
            let latest = self.submitted();
            self.stream.synchronize()?;
            self.note_complete(latest);
        }
        Ok(())
    }

    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        self.panic.take(through, |launch| self.wait(launch))
    }
}

impl Drop for GpuQueue {
    fn drop(&mut self) {
        // Destroying a stream does not wait, and its launches may still write the panic record.
        let _ = self.wait(self.submitted());
    }
}
