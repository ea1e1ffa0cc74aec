//! The [`Device`] trait, on a context.

use std::sync::Arc;

use offload_core::image::Image;
use offload_core::{
    Address, Device, Error, ErrorKind, MemoryKind, Program, Queue, RawHandle, Result,
};
use offload_sys::opencl as cl;

use crate::context::Context;
use crate::foreign::{self, ForeignProgram};
use crate::memory;
use crate::program::{self, OwnProgram};
use crate::queue::ClQueue;
use crate::stream::Stream;

pub(crate) struct ClDevice(pub(crate) Arc<Context>);

// SAFETY: the driver gives distinct allocations, which have one address on the host and the device. Pinned and
// managed memory are offered only where the host may use them with no mapping.
unsafe impl Device for ClDevice {
    unsafe fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address> {
        memory::allocate(&self.0, kind, bytes)
    }

    unsafe fn free(&self, _: MemoryKind, address: Address, _: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { memory::free(&self.0, address) }
    }

    /// OpenCL pins nothing, but some devices reach all the host's memory.
    unsafe fn pin(&self, start: *mut u8, _: usize) -> Result<Address> {
        let hardware = &self.0.hardware;
        if hardware.has_system_memory {
            return Ok(Address(start.expose_provenance() as u64));
        }
        let message = format!("{} reaches only memory that it has allocated", hardware.info.id());
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    unsafe fn unpin(&self, _: *mut u8) -> Result<()> {
        Ok(())
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(ClQueue::new(Stream::new(&self.0)?)?))
    }

    unsafe fn load(&self, image: &Image<'_>) -> Result<Box<dyn Program>> {
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe { OwnProgram::load(&self.0, image) }?))
    }

    fn check(&self, image: &Image<'_>) -> Result<()> {
        program::choose(image, &self.0.hardware.info).map(drop)
    }

    unsafe fn load_foreign(&self, code: &[u8]) -> Result<Box<dyn Program>> {
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe { ForeignProgram::load(&self.0, code) }?))
    }

    fn check_foreign(&self, code: &[u8]) -> Result<()> {
        foreign::choose(code, &self.0.hardware, |_, _| Ok(()))
    }

    fn raw_context(&self) -> Option<RawHandle> {
        Some(self.0.handle.0)
    }

    unsafe fn queue_from_raw(&self, queue: RawHandle) -> Result<Box<dyn Queue>> {
        // SAFETY: the caller's promise.
        Ok(Box::new(ClQueue::new(unsafe { Stream::borrow(&self.0, cl::Queue(queue)) }?)?))
    }
}
