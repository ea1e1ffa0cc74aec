//! The [`Device`] trait, on a session.
#![allow(unsafe_code)]

use std::sync::Arc;

use offload_core::image::Image;
use offload_core::{Address, Device, DeviceInfo, Program, Queue, Result};
use offload_sys::DevicePointer;

use crate::call;
use crate::program::GpuProgram;
use crate::queue::GpuQueue;
use crate::session::Session;

pub(crate) struct GpuDevice {
    session: Arc<Session>,
    info: DeviceInfo,
}

impl GpuDevice {
    pub(crate) fn new(session: Arc<Session>, info: DeviceInfo) -> Self {
        Self { session, info }
    }
}

// SAFETY: both drivers give distinct allocations, aligned to at least 256 bytes.
unsafe impl Device for GpuDevice {
    unsafe fn allocate(&self, bytes: usize) -> Result<Address> {
        let mut memory = DevicePointer::default();
        self.session.enter(|driver| {
            // SAFETY: the pointer is valid for writes.
            unsafe { call!(driver, driver.api.allocate(&mut memory, bytes)) }
        })?;
        Ok(Address(memory.0))
    }

    unsafe fn free(&self, address: Address, _: usize) -> Result<()> {
        let memory = DevicePointer(address.0);
        // SAFETY: the caller has finished with the allocation.
        self.session.enter(|driver| unsafe { call!(driver, driver.api.free(memory)) })
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(GpuQueue::new(&self.session)?))
    }

    unsafe fn load(&self, image: &Image<'_>) -> Result<Box<dyn Program>> {
        // SAFETY: the caller vouches for the code.
        Ok(Box::new(unsafe { GpuProgram::load(&self.session, image, &self.info) }?))
    }
}
