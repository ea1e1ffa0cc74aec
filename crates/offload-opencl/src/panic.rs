//! A queue's panic record.
//!
//! It is in pinned memory if the device has any, so that looking for a panic costs one load. Otherwise it
//! is in the device's memory, and each mark that follows a launch comes with a [`Snapshot`] of it.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use offload_core::abi::PanicRecord;
use offload_core::sync::Mutex;
use offload_core::{Address, MemoryKind, Result, Submission};

use crate::context::Context;
use crate::memory::{Allocation, pointer};
use crate::stream::Stream;

const BYTES: usize = size_of::<PanicRecord>();

/// It must outlive every launch that was given its address.
pub(crate) struct Record {
    memory: Allocation,
    /// There is one if the host cannot read `memory`.
    copying: Option<Copying>,
    /// In pinned memory, kernels own the record until it is ready, and the holder of this does from then on.
    reading: Mutex<Reading>,
}

#[derive(Default)]
struct Reading {
    /// The first panic in a snapshot that has not been taken.
    seen: Option<PanicRecord>,
    /// The launch whose panic was taken last. Snapshots repeat it until the record is cleared.
    taken: u64,
}

struct Copying {
    /// Whether there has been a launch since the last snapshot.
    is_due: AtomicBool,
    needs_clearing: AtomicBool,
}

/// The place for a copy of the record, which must be kept until the copy is complete.
pub(crate) struct Snapshot(Vec<PanicRecord>);

impl Record {
    pub(crate) fn new(context: &Arc<Context>) -> Result<Self> {
        let is_pinned = context.hardware.info.features.pinned_memory;
        let kind = if is_pinned { MemoryKind::Pinned } else { MemoryKind::Device };
        let memory = Allocation::new(context, kind, BYTES)?;
        if is_pinned {
            // SAFETY: the memory is the host's, has a record's size and alignment, and is unused.
            unsafe { pointer(memory.address).cast::<PanicRecord>().write(PanicRecord::default()) };
        }
        let copying = Copying { is_due: false.into(), needs_clearing: true.into() };
        Ok(Self { memory, copying: (!is_pinned).then_some(copying), reading: Mutex::default() })
    }

    /// Whether a panic is found only through a snapshot.
    #[inline]
    pub(crate) fn is_copied(&self) -> bool {
        self.copying.is_some()
    }

    /// Gives the address for a launch that comes next in the stream. The queue is locked.
    #[inline]
    pub(crate) fn prepare(&self, stream: &Stream) -> Result<Address> {
        if let Some(Copying { is_due, needs_clearing }) = &self.copying {
            if needs_clearing.swap(false, AcqRel) {
                let free = PanicRecord::FREE.to_le_bytes();
                // SAFETY: the record outlives the stream's work, and starts with its state.
                unsafe { stream.fill(pointer(self.memory.address), &free, free.len()) }
                    .inspect_err(|_| needs_clearing.store(true, Release))?;
            }
            is_due.store(true, Relaxed);
        }
        Ok(self.memory.address)
    }

    /// Starts a snapshot, if one is due. The queue is locked.
    ///
    /// # Safety
    ///
    /// The result must be kept until the stream's work so far is complete.
    pub(crate) unsafe fn publish(&self, stream: &Stream) -> Result<Option<Snapshot>> {
        let Some(copying) = self.copying.as_ref().filter(|it| it.is_due.load(Relaxed)) else {
            return Ok(None);
        };
        let mut place = vec![PanicRecord::default()];
        // SAFETY: the record outlives the stream's work, and the caller keeps the place.
        unsafe { stream.copy(place.as_mut_ptr().cast(), pointer(self.memory.address), BYTES) }?;
        copying.is_due.store(false, Relaxed);
        Ok(Some(Snapshot(place)))
    }

    /// Looks at a snapshot that is complete.
    pub(crate) fn receive(&self, Snapshot(place): Snapshot) {
        let reading = &mut *self.reading.lock();
        if place[0].state == PanicRecord::READY && place[0].submission > reading.taken {
            reading.seen.get_or_insert(place[0]);
        }
    }

    /// The state of a record in pinned memory.
    #[inline]
    fn state(&self) -> Option<&AtomicU32> {
        let state = pointer(self.memory.address).cast();
        // SAFETY: the record starts with its state, which lives as long as `self` and is written only atomically.
        (!self.is_copied()).then(|| unsafe { AtomicU32::from_ptr(state) })
    }

    fn read(&self, reading: &Reading) -> Option<PanicRecord> {
        let Some(state) = self.state() else { return reading.seen };
        let record = pointer(self.memory.address).cast::<PanicRecord>();
        // SAFETY: no kernel changes a record that is ready, and with `reading` no other thread frees it.
        (state.load(Acquire) == PanicRecord::READY).then(|| unsafe { record.read_volatile() })
    }

    /// Takes the record if a launch no later than `through` has filled it. `finish` waits for that
    /// launch, whose other threads would fill the record again.
    #[inline]
    pub(crate) fn take(
        &self,
        through: Submission,
        finish: impl Fn(Submission) -> Result<()>,
    ) -> Result<Option<PanicRecord>> {
        while self.state().is_none_or(|state| state.load(Acquire) == PanicRecord::READY) {
            let found = self.read(&self.reading.lock());
            let Some(record) = found.filter(|record| record.submission <= through.0) else { break };
            finish(Submission(record.submission))?;

            let mut reading = self.reading.lock();
            if self.read(&reading) == Some(record) {
                *reading = Reading { seen: None, taken: record.submission };
                self.state().inspect(|state| state.store(PanicRecord::FREE, Release));
                self.copying.iter().for_each(|it| it.needs_clearing.store(true, Release));
                return Ok(Some(record));
            }
        }
        Ok(None)
    }
}
