//! The platform, which has one device for each size of lane group.
#![allow(unsafe_code)]

use std::env;
use std::ops::Range;
use std::sync::Arc;

use offload_core::abi::checked::ARCH;
use offload_core::image::Image;
use offload_core::{
    Address, Device, DeviceInfo, Error, ErrorKind, MemoryKind, Platform, Program, Queue, Result,
};
use offload_host::Host;

use crate::detect::memory::{Allocations, GAP};
use crate::program::CheckedProgram;
use crate::queue::CheckedQueue;

const LANES_VARIABLE: &str = "OFFLOAD_CHECKED_LANES";

/// The platform of the two checked devices, whose lane groups have 32 and 64 threads.
#[derive(Clone, Debug)]
pub struct Checked {
    host: Host,
    /// Of each device.
    lanes: [u32; 2],
}

impl Checked {
    /// The platform's name in device ids.
    pub const NAME: &str = "checked";

    /// The first device has 32 lanes.
    pub fn new() -> Result<Self> {
        Ok(Self { host: Host::new()?, lanes: [32, 64] })
    }

    /// The first device has the lanes that `OFFLOAD_CHECKED_LANES` says, if that is set.
    pub fn from_env() -> Result<Self> {
        match env::var_os(LANES_VARIABLE).unwrap_or_default().to_string_lossy().trim() {
            "" | "32" => Self::new(),
            "64" => Ok(Self { lanes: [64, 32], ..Self::new()? }),
            text => {
                let message = format!("{LANES_VARIABLE}={text}: a lane group has 32 or 64 threads");
                Err(Error::new(ErrorKind::InvalidSetting, message))
            }
        }
    }

    fn host_info(&self) -> Result<DeviceInfo> {
        Ok(self.host.devices()?.remove(0))
    }
}

// SAFETY: the limits are within the host's, and a launch allocates what it needs.
unsafe impl Platform for Checked {
    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let host = self.host_info()?;
        let describe = |(ordinal, lanes)| {
            let mut info = DeviceInfo::new(Self::NAME, ordinal, host.kind);
            info.name = format!("Checked device with {lanes} lanes");
            (info.vendor, info.arch, info.lanes) = ("Offload".into(), ARCH.into(), lanes);
            (info.memory_bytes, info.limits) = (host.memory_bytes, host.limits);
            // A longer launch would take hours, and AMD's GPUs refuse it too.
            info.limits.axis_threads = u32::MAX.into();
            info.features = host.features;
            // As on a GPU, a pointer to the host's own memory is a bug.
            info.features.host_memory = false;
            info
        };
        Ok(self.lanes.into_iter().enumerate().map(describe).collect())
    }

    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>> {
        let host = self.host.open(&self.host_info()?)?;
        Ok(Box::new(CheckedDevice { info: info.clone(), host, allocations: Arc::default() }))
    }
}

struct CheckedDevice {
    info: DeviceInfo,
    host: Box<dyn Device>,
    allocations: Arc<Allocations>,
}

// SAFETY: the memory is the host device's.
unsafe impl Device for CheckedDevice {
    unsafe fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address> {
        // SAFETY: the caller's promise.
        let address = unsafe { self.host.allocate(kind, bytes.saturating_add(GAP)) }?;
        self.set_used(address, bytes);
        Ok(address)
    }

    unsafe fn free(&self, kind: MemoryKind, address: Address, bytes: usize) -> Result<()> {
        self.set_used(address, 0);
        // SAFETY: the caller's promise, and the size that was asked for.
        unsafe { self.host.free(kind, address, bytes + GAP) }
    }

    fn set_used(&self, address: Address, bytes: usize) {
        self.set_used_range(address, 0..bytes);
    }

    fn set_used_range(&self, address: Address, bytes: Range<usize>) {
        self.allocations.set(address.0, bytes.start as u64..bytes.end as u64);
    }

    fn free_bytes(&self) -> Result<u64> {
        self.host.free_bytes()
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(CheckedQueue::new(self.host.queue()?, self.allocations.clone())))
    }

    unsafe fn pin(&self, start: *mut u8, bytes: usize) -> Result<Address> {
        // SAFETY: the caller's promise.
        unsafe { self.host.pin(start, bytes) }.inspect(|&address| self.set_used(address, bytes))
    }

    unsafe fn unpin(&self, start: *mut u8) -> Result<()> {
        self.set_used(Address(start.addr() as u64), 0);
        // SAFETY: the caller's promise.
        unsafe { self.host.unpin(start) }
    }

    unsafe fn load(&self, image: &Image<'_>) -> Result<Box<dyn Program>> {
        // SAFETY: the caller vouches for the code, which is a shared object for this processor.
        unsafe {
            let code = self.host.load_foreign(choose(image)?)?;
            Ok(Box::new(CheckedProgram::new(code, self.info.lanes)?))
        }
    }

    fn check(&self, image: &Image<'_>) -> Result<()> {
        choose(image).map(drop)
    }
}

/// The checked code for this processor.
pub(crate) fn choose<'a>(image: &Image<'a>) -> Result<&'a [u8]> {
    let is_ours = |triple: &str| triple.split('-').next() == Some(env::consts::ARCH);
    let entry = image.entries().iter().find(|entry| entry.arch == ARCH && is_ours(entry.triple));
    entry.map(|entry| entry.code).ok_or_else(|| {
        let message = "the kernel image has no code for the checked device; debug builds have \
                       it unless OFFLOAD_TARGETS is set, and else that must list `checked`";
        Error::new(ErrorKind::IncompatibleImage, message)
    })
}
