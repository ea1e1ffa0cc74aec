//! The [`Queue`] trait, on a stream.

use std::any::Any;
use std::ffi::c_void;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use offload_core::abi::PanicRecord;
use offload_core::{
    Address, HostFunction, Kernel, Launch, LogReader, Queue, RawHandle, Result, Submission,
    Timestamp,
};

use crate::event::Time;
use crate::gate::Gate;
use crate::kernel::ClKernel;
use crate::memory::pointer;
use crate::progress::Progress;
use crate::stream::Stream;
use crate::{fill, log};

pub(crate) struct ClQueue {
    progress: Progress,
    /// Takes the timestamps of a stream that is not profiled.
    clock: OnceLock<Arc<Stream>>,
    /// Fetches logs while the queue's own stream waits for that.
    reader: OnceLock<Arc<Stream>>,
}

impl ClQueue {
    pub(crate) fn new(stream: Stream) -> Result<Self> {
        Ok(Self {
            progress: Progress::new(stream)?,
            clock: OnceLock::new(),
            reader: OnceLock::new(),
        })
    }

    /// # Safety
    ///
    /// As for [`Queue::copy`], where either side may be the host's memory.
    unsafe fn transfer(
        &self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
    ) -> Result<Submission> {
        let mut turn = self.progress.lock_with_room()?;
        if bytes > 0 {
            // SAFETY: the caller's promise.
            unsafe { self.progress.stream.copy(to, from, bytes) }?;
        }
        Ok(turn.submit(None))
    }

    /// One of the streams that are made when they are first needed.
    fn spare_stream<'a>(
        &self,
        place: &'a OnceLock<Arc<Stream>>,
        is_profiled: bool,
    ) -> Result<&'a Arc<Stream>> {
        if let Some(known) = place.get() {
            return Ok(known);
        }
        let new = Stream::create(&self.progress.stream.context, is_profiled)?;
        Ok(place.get_or_init(|| Arc::new(new)))
    }
}

// SAFETY: work is added in the order of its numbers to a stream that runs it in order. A number counts as
// complete only once the driver has said so of an event that comes after that work.
unsafe impl Queue for ClQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        let Progress { panic, stream, .. } = &self.progress;
        let mut turn = self.progress.lock_with_room()?;
        let sink = (panic.prepare(stream)?, turn.next());
        let wants_event = self.progress.expects_wait();
        // SAFETY: the kernel is this device's, and the caller vouches for the launch.
        let event = unsafe { ClKernel::of(kernel).enqueue(stream, launch, sink, wants_event) };
        if event.is_err() && panic.is_copied() {
            // The clearing of the record must have a number, for a wait to take it in.
            turn.submit(None);
        }
        Ok(turn.submit(event?))
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(pointer(to), from.cast(), bytes) }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(to.cast(), pointer(from), bytes) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(pointer(to), pointer(from), bytes) }
    }

    unsafe fn fill(&self, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission> {
        let (stream, mut turn) = (&self.progress.stream, self.progress.lock_with_room()?);
        if bytes == 0 {
            return Ok(turn.submit(None));
        }
        if let Some(period) = fill::period(to, pattern) {
            // SAFETY: the caller vouches for the memory, and the period suits the driver.
            unsafe { stream.fill(pointer(to), period, bytes) }?;
            return Ok(turn.submit(None));
        }
        let seed = fill::seed(pattern, bytes);
        // SAFETY: the caller vouches for the memory, and the seed is kept.
        let spread = unsafe { fill::spread(stream, to, &seed, bytes) };
        turn.keep(seed);
        if let Err(error) = spread {
            drop(turn);
            // A failure must leave nothing in flight.
            _ = stream.finish();
            return Err(error);
        }
        let number = turn.submit(None);
        // The mark lets go of the seed. If there can be none, a later one does.
        _ = turn.mark();
        Ok(number)
    }

    fn call(&self, function: HostFunction) -> Result<Submission> {
        let (stream, mut turn) = (&self.progress.stream, self.progress.lock_with_room()?);
        let (earlier, gate) = (turn.mark()?, Gate::new(&stream.context)?);
        let opened = stream.wait_for(gate.event())?;
        gate.open_after(&earlier, function)?;
        Ok(turn.submit(Some(opened)))
    }

    unsafe fn drain_log(&self, log: Address, bytes: usize, read: LogReader) -> Result<Submission> {
        let reader = self.spare_stream(&self.reader, false)?.clone();
        // SAFETY: the queue is held back while the function runs, and the caller keeps others away.
        self.call(Box::new(move || match unsafe { log::take(&reader, log, bytes) } {
            Ok(words) => read(&words),
            Err(error) => _ = reader.context.lose(error),
        }))
    }

    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("an OpenCL queue");
        let lead = other.progress.lock().mark_after(submission)?;
        let (stream, mut turn) = (&self.progress.stream, self.progress.lock_with_room()?);
        if let Some((_, event)) = lead {
            if stream.context.closed_gates.load(SeqCst) > 0 {
                turn.mark_after(self.submitted())?;
            }
            stream.wait_for(&event)?;
        }
        Ok(turn.submit(None))
    }

    #[inline]
    fn submitted(&self) -> Submission {
        self.progress.submitted()
    }

    fn mark(&self) -> Result<Submission> {
        let (mut turn, latest) = (self.progress.lock(), self.submitted());
        turn.mark_after(latest).map(|_| latest)
    }

    fn timestamp(&self) -> Result<(Submission, Box<dyn Timestamp>)> {
        let stream = &self.progress.stream;
        let clock =
            (!stream.is_profiled).then(|| self.spare_stream(&self.clock, true)).transpose()?;
        let mut turn = self.progress.lock_with_room()?;
        let mut time = turn.mark()?;
        if let Some(clock) = clock {
            time = clock.wait_for(&time)?;
            clock.flush()?;
            stream.wait_for(&time)?;
        }
        Ok((turn.submit(Some(time.clone())), Box::new(Time(time))))
    }

    fn is_complete(&self, submission: Submission) -> Result<bool> {
        self.progress.is_complete(submission)
    }

    fn wait(&self, submission: Submission) -> Result<()> {
        self.progress.wait(submission)
    }

    fn take_panic(&self, through: Submission) -> Result<Option<PanicRecord>> {
        let progress = &self.progress;
        // The caller may know of the work's end from a queue that followed it. The mark for that has the snapshot.
        if !progress.is_known_complete(through) {
            progress.poll()?;
        }
        progress.panic.take(through, |launch| progress.wait(launch))
    }

    fn raw(&self) -> Option<RawHandle> {
        Some(self.progress.stream.handle.0)
    }

    fn lend(&self, enqueue: &mut dyn FnMut()) -> Result<Submission> {
        self.progress.stream.context.check()?;
        enqueue();
        Ok(self.progress.lock_with_room()?.submit(None))
    }
}
