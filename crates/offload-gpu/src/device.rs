//! The [`Device`] trait, on a session.
#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::c_uint;
use std::ptr;
use std::sync::Arc;

use offload_core::image::Image;
use offload_core::{
    Address, Device, DeviceInfo, Error, ErrorKind, MemoryKind, Program, Queue, RawHandle, Result,
};
use offload_sys::{self as sys, DevicePointer, Status};

use crate::program::GpuProgram;
use crate::queue::GpuQueue;
use crate::ranges::Ranges;
use crate::session::Session;
use crate::stream::Stream;
use crate::{Driver, call, foreign};

pub(crate) struct GpuDevice {
    session: Arc<Session>,
    info: DeviceInfo,
}

impl GpuDevice {
    pub(crate) fn new(session: Arc<Session>, info: DeviceInfo) -> Self {
        Self { session, info }
    }

    fn ranges_of(&self, kind: MemoryKind) -> &Ranges {
        if kind == MemoryKind::Device {
            &self.session.own_memory
        } else {
            &self.session.driver().host_memory
        }
    }

    fn queue_on(&self, stream: Stream) -> Result<Box<dyn Queue>> {
        Ok(Box::new(GpuQueue::new(stream, self.info.features.host_atomics)?))
    }

    fn pinned_flags(&self) -> c_uint {
        let vendor = &self.session.driver().vendor;
        let has_atomics = self.info.features.host_atomics;
        let mapped =
            if has_atomics { vendor.mapped_memory_flags() } else { vendor.cached_memory_flags() };
        mapped | sys::HOST_ALLOC_PORTABLE
    }
}

// SAFETY: both drivers give distinct allocations, aligned to at least 256 bytes. Managed memory is
// offered only where the host may use it while kernels run, and a pinned address is checked.
unsafe impl Device for GpuDevice {
    unsafe fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address> {
        let mut memory = DevicePointer::default();
        // SAFETY: the pointer is valid for writes.
        self.session.enter(|driver| unsafe {
            match kind {
                MemoryKind::Pinned => allocate_pinned(driver, bytes, self.pinned_flags())
                    .map(|pinned| memory = pinned),
                MemoryKind::Managed => {
                    call!(
                        driver,
                        driver.api.managed_allocate(&mut memory, bytes, sys::ATTACH_GLOBAL)
                    )
                }
                _ => call!(driver, driver.api.allocate(&mut memory, bytes)),
            }
        })?;
        let address = Address(memory.0);
        self.ranges_of(kind).add(address, address, bytes);
        Ok(address)
    }

    unsafe fn free(&self, kind: MemoryKind, address: Address, _: usize) -> Result<()> {
        self.ranges_of(kind).remove(address);
        // SAFETY: the caller has finished with the allocation.
        self.session.free(|driver| unsafe {
            if kind == MemoryKind::Pinned {
                let memory = ptr::with_exposed_provenance_mut(address.0 as usize);
                call!(driver, driver.api.host_free(memory))
            } else {
                call!(driver, driver.api.free(DevicePointer(address.0)))
            }
        })
    }

    unsafe fn pin(&self, start: *mut u8, bytes: usize) -> Result<Address> {
        let (start, mut mapped) = (start.cast(), DevicePointer::default());
        let flags = sys::HOST_REGISTER_PORTABLE | sys::HOST_REGISTER_MAPPED;
        // SAFETY: the caller keeps the range allocated, and the pointer is valid for writes.
        self.session.enter(|driver| unsafe {
            call!(driver, driver.api.host_register(start, bytes, flags))?;
            call!(driver, driver.api.host_device_pointer(&mut mapped, start, 0))
                .inspect_err(|_| _ = (driver.api.host_unregister.call)(start))
        })?;
        let (on_host, on_device) = (Address(start.addr() as u64), Address(mapped.0));
        self.session.driver().host_memory.add(on_host, on_device, bytes);
        Ok(on_device)
    }

    unsafe fn unpin(&self, start: *mut u8) -> Result<()> {
        self.session.driver().host_memory.remove(Address(start.addr() as u64));
        // SAFETY: the caller has finished with the range.
        self.session
            .free(|driver| unsafe { call!(driver, driver.api.host_unregister(start.cast())) })
    }

    fn free_bytes(&self) -> Result<u64> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the pointers are valid for writes.
        self.session.enter(|driver| unsafe {
            call!(driver, driver.api.memory_info(&mut free, &mut total))
        })?;
        Ok(free as u64)
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        self.queue_on(Stream::new(&self.session)?)
    }

    unsafe fn load(&self, image: &Image<'_>) -> Result<Box<dyn Program>> {
        // SAFETY: the caller vouches for the code.
        Ok(Box::new(unsafe { GpuProgram::load(&self.session, image, &self.info) }?))
    }

    unsafe fn load_foreign(&self, code: &[u8]) -> Result<Box<dyn Program>> {
        // SAFETY: the caller vouches for the code.
        Ok(Box::new(unsafe { GpuProgram::load_foreign(&self.session, code, &self.info) }?))
    }

    fn check(&self, image: &Image<'_>) -> Result<()> {
        self.session.enter(|driver| driver.vendor.choose(driver, image, &self.info).map(drop))
    }

    fn check_foreign(&self, code: &[u8]) -> Result<()> {
        foreign::load_best(&self.session, code, &self.info, |_, _| Ok(()))
    }

    fn connect(&self, peer: &dyn Device) -> Result<()> {
        let peer: &Self = (peer as &dyn Any).downcast_ref().expect("a GPU");
        self.session.check_shares_driver(&peer.session)?;
        let (ours, theirs) = (self.session.device(), peer.session.device());
        self.session.enter(|driver| {
            let (api, mut reachable) = (&driver.api, 0);
            // SAFETY: the pointer is valid for writes.
            unsafe { call!(driver, api.can_access_peer(&mut reachable, ours, theirs)) }?;
            if reachable == 0 {
                return Ok(());
            }
            // SAFETY: the peer's session keeps it retained.
            match unsafe { driver.vendor.enable_peer(peer.session.current()) } {
                // Without access, the driver stages each copy through the host.
                (_, Status::PEER_ALREADY_ENABLED | Status::TOO_MANY_PEERS) => Ok(()),
                (call, status) => driver.check(call, status),
            }
        })
    }

    fn raw_context(&self) -> Option<RawHandle> {
        let has_contexts = self.session.driver().vendor.has_contexts();
        has_contexts.then(|| ptr::with_exposed_provenance_mut(self.session.current().0))
    }

    unsafe fn queue_from_raw(&self, queue: RawHandle) -> Result<Box<dyn Queue>> {
        // SAFETY: the caller's promise.
        self.queue_on(unsafe { Stream::borrowed(&self.session, sys::Stream(queue)) })
    }
}

fn allocate_pinned(driver: &Driver, bytes: usize, flags: c_uint) -> Result<DevicePointer> {
    let api = &driver.api;
    let (mut memory, mut mapped) = (ptr::null_mut(), DevicePointer::default());
    // SAFETY: the pointers are valid for writes. Memory that is freed here was given to nobody.
    unsafe {
        call!(driver, api.host_allocate(&mut memory, bytes, flags))?;
        let found = call!(driver, api.host_device_pointer(&mut mapped, memory, 0));
        if found.is_ok() && mapped.0 == memory.expose_provenance() as u64 {
            return Ok(mapped);
        }
        _ = (api.host_free.call)(memory);
        found?;
    }
    Err(Error::new(ErrorKind::Unsupported, "the device sees pinned memory at another address"))
}
