//! A queue's panic record. It is in host memory that the device maps, so that looking for a panic
//! costs one load and no copy.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

use offload_core::abi::PanicRecord;
use offload_core::{Result, Submission};
use offload_sys::DevicePointer;

use crate::session::Session;
use crate::{call, lock};

/// Kernels own the record until its state is `READY`, and the holder of `taking` does from then on.
/// It must outlive every launch that was given its address.
pub(crate) struct MappedRecord {
    record: *mut PanicRecord,
    on_device: DevicePointer,
    taking: Mutex<()>,
    session: Arc<Session>,
}

// SAFETY: the memory belongs to no thread, and the rule above orders every access.
unsafe impl Send for MappedRecord {}
// SAFETY: as above.
unsafe impl Sync for MappedRecord {}

impl MappedRecord {
    pub(crate) fn new(session: &Arc<Session>) -> Result<Self> {
        session.enter(|driver| {
            let (api, flags) = (&driver.api, driver.vendor.mapped_memory_flags());
            let spare = lock(&session.spare_records).pop();
            let mut memory = ptr::with_exposed_provenance_mut(spare.unwrap_or(0));
            if spare.is_none() {
                // SAFETY: the pointer is valid for writes.
                unsafe {
                    call!(driver, api.host_allocate(&mut memory, size_of::<PanicRecord>(), flags))
                }?;
            }
            let mut this = Self {
                record: memory.cast(),
                on_device: DevicePointer::default(),
                taking: Mutex::default(),
                session: session.clone(),
            };
            // SAFETY: the memory is unused and mapped, and has the size and alignment of a record.
            unsafe {
                this.record.write(PanicRecord::default());
                call!(driver, api.host_device_pointer(&mut this.on_device, memory, 0))?;
            }
            Ok(this)
        })
    }

    /// The address that kernels use.
    pub(crate) fn address(&self) -> u64 {
        self.on_device.0
    }

    fn state(&self) -> &AtomicU32 {
        // SAFETY: the field lives as long as `self`, and is written only atomically.
        unsafe { AtomicU32::from_ptr(&raw mut (*self.record).state) }
    }

    /// Takes the record if a launch no later than `through` has filled it. `finish` waits for that
    /// launch, whose other threads would fill the record again.
    pub(crate) fn take(
        &self,
        through: Submission,
        finish: impl FnOnce(Submission) -> Result<()>,
    ) -> Result<Option<PanicRecord>> {
        let is_ready = || self.state().load(Acquire) == PanicRecord::READY;
        if !is_ready() {
            return Ok(None);
        }
        let _taking = lock(&self.taking);
        // SAFETY: no kernel changes a record that is ready, and no other thread is freeing it.
        let record = is_ready().then(|| unsafe { self.record.read_volatile() });
        let record = record.filter(|record| record.submission <= through.0);
        if let Some(record) = &record {
            finish(Submission(record.submission))?;
            self.state().store(PanicRecord::FREE, Release);
        }
        Ok(record)
    }
}

impl Drop for MappedRecord {
    fn drop(&mut self) {
        lock(&self.session.spare_records).push(self.record.expose_provenance());
    }
}
