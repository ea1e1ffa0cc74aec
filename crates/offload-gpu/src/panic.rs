//! A queue's panic record. It is in host memory that the device maps, so that looking for a panic
//! costs one load and no copy.
//!
//! A thread claims the record with an atomic operation, which some cards drop if it is on the host's
//! memory. Their kernels get a record in device memory, which the stream copies to the host's before
//! anything that can show a launch to be complete.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use offload_core::abi::PanicRecord;
use offload_core::sync::Mutex;
use offload_core::{Result, Submission};
use offload_sys::DevicePointer;

use crate::session::Session;
use crate::stream::Stream;
use crate::{Driver, call};

const BYTES: usize = size_of::<PanicRecord>();
/// The record starts with its state.
const STATE_BYTES: usize = offset_of!(PanicRecord, site);

/// Kernels own the record until its state is `READY`, and the holder of `takes` does from then on.
/// It must outlive every launch that was given its address.
pub(crate) struct Record {
    on_host: *mut PanicRecord,
    on_device: DevicePointer,
    /// There is one if `on_device` is device memory.
    copying: Option<Copying>,
    /// How often it has been taken.
    takes: Mutex<u64>,
    session: Arc<Session>,
}

struct Copying {
    /// Whether a launch has been issued since the last copy.
    is_due: AtomicBool,
    /// The launch before which the device's record was cleared. The host's is stale until that is
    /// complete.
    cleared_for: AtomicU64,
}

/// Stands for the next launch.
const UNCLEARED: u64 = u64::MAX;

// SAFETY: the memory belongs to no thread, and the rule above orders every access.
unsafe impl Send for Record {}
// SAFETY: as above.
unsafe impl Sync for Record {}

/// The memory of records that no queue has. Freeing it may wait for every other queue.
#[derive(Default)]
pub(crate) struct Spares {
    pub(crate) on_host: Vec<usize>,
    pub(crate) on_device: Vec<DevicePointer>,
}

impl Record {
    pub(crate) fn new(session: &Arc<Session>, has_host_atomics: bool) -> Result<Self> {
        session.enter(|driver| {
            let (api, flags) = (&driver.api, driver.vendor.mapped_memory_flags());
            let spare = session.spare_records.lock().on_host.pop();
            let mut memory = ptr::with_exposed_provenance_mut(spare.unwrap_or(0));
            if spare.is_none() {
                // SAFETY: the pointer is valid for writes.
                unsafe { call!(driver, api.host_allocate(&mut memory, BYTES, flags)) }?;
            }
            let (on_device, copying, takes) = Default::default();
            let (on_host, session) = (memory.cast::<PanicRecord>(), session.clone());
            let mut this = Self { on_host, on_device, copying, takes, session };
            // SAFETY: the memory is unused and mapped, and has the size and alignment of a record.
            unsafe {
                on_host.write(PanicRecord::default());
                if has_host_atomics {
                    call!(driver, api.host_device_pointer(&mut this.on_device, memory, 0))?;
                } else {
                    this.move_to_device(driver)?;
                }
            }
            Ok(this)
        })
    }

    fn move_to_device(&mut self, driver: &Driver) -> Result<()> {
        let spare = self.session.spare_records.lock().on_device.pop();
        match spare {
            Some(spare) => self.on_device = spare,
            // SAFETY: the pointer is valid for writes.
            None => unsafe { call!(driver, driver.api.allocate(&mut self.on_device, BYTES)) }?,
        }
        self.copying = Some(Copying { is_due: false.into(), cleared_for: UNCLEARED.into() });
        Ok(())
    }

    /// The address that kernels use.
    #[inline]
    pub(crate) fn address(&self) -> u64 {
        self.on_device.0
    }

    /// Whether a panic can be found only in work that is known to be complete.
    pub(crate) fn is_copied(&self) -> bool {
        self.copying.is_some()
    }

    /// Comes before each launch or replay is issued. The queue is locked, and its device is current.
    #[inline]
    pub(crate) fn prepare(&self, stream: &Stream, launch: Submission) -> Result<()> {
        let Some(Copying { is_due, cleared_for }) = &self.copying else { return Ok(()) };
        if cleared_for.load(Acquire) == UNCLEARED {
            let (driver, record) = (self.session.driver(), self.on_device);
            // SAFETY: the record outlives the stream's work.
            unsafe {
                call!(driver, driver.api.set_words(record, PanicRecord::FREE, 1, stream.handle))
            }?;
            cleared_for.store(launch.0, Release);
        }
        is_due.store(true, Relaxed);
        Ok(())
    }

    /// Comes before anything that can show the stream's work to be complete. The queue is locked.
    #[inline]
    pub(crate) fn publish(&self, stream: &Stream) -> Result<()> {
        let Some(copying) = self.copying.as_ref().filter(|it| it.is_due.load(Relaxed)) else {
            return Ok(());
        };
        // The state goes last, so that a record that is ready is whole.
        for part in [STATE_BYTES..BYTES, 0..STATE_BYTES] {
            let to = self.on_host.wrapping_byte_add(part.start).cast();
            let from = DevicePointer(self.on_device.0 + part.start as u64);
            // SAFETY: both records outlive the stream's work.
            self.session.enter(|driver| unsafe {
                call!(driver, driver.api.download(to, from, part.len(), stream.handle))
            })?;
        }
        copying.is_due.store(false, Relaxed);
        Ok(())
    }

    fn state(&self) -> &AtomicU32 {
        // SAFETY: the field lives as long as `self`, and is written only atomically.
        unsafe { AtomicU32::from_ptr(&raw mut (*self.on_host).state) }
    }

    /// Takes the record if a launch no later than `through` has filled it. `finish` waits for that
    /// launch, whose other threads would fill the record again. `completed` is complete.
    pub(crate) fn take(
        &self,
        through: Submission,
        completed: Submission,
        finish: impl Fn(Submission) -> Result<()>,
    ) -> Result<Option<PanicRecord>> {
        let is_ready = || {
            self.copying.as_ref().is_none_or(|it| it.cleared_for.load(Acquire) <= completed.0)
                && self.state().load(Acquire) == PanicRecord::READY
        };
        while is_ready() {
            let takes = self.takes.lock();
            // SAFETY: no kernel changes a record that is ready, and no other thread is freeing it.
            let record = is_ready().then(|| unsafe { self.on_host.read_volatile() });
            let Some(record) = record.filter(|record| record.submission <= through.0) else {
                break;
            };
            let seen = *takes;
            drop(takes);
            finish(Submission(record.submission))?;

            let mut takes = self.takes.lock();
            if *takes == seen {
                *takes += 1;
                match &self.copying {
                    None => self.state().store(PanicRecord::FREE, Release),
                    Some(copying) => copying.cleared_for.store(UNCLEARED, Release),
                }
                return Ok(Some(record));
            }
        }
        Ok(None)
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let mut spares = self.session.spare_records.lock();
        spares.on_host.push(self.on_host.expose_provenance());
        spares.on_device.extend(self.is_copied().then_some(self.on_device));
    }
}
