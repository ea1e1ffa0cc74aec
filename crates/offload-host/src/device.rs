//! The host as a platform with one device.
#![allow(unsafe_code)]

use std::env;
use std::sync::Arc;

use offload_core::image::Image;
use offload_core::{
    Address, Device, DeviceInfo, DeviceKind, Error, ErrorKind, MemoryKind, Platform, Program,
    Queue, Result,
};
use offload_foreign::{Format, Module, Package};

use crate::pool::Workers;
use crate::program::HostProgram;
use crate::queue::HostQueue;
use crate::{cores, isa, memory};

const THREADS_VARIABLE: &str = "OFFLOAD_HOST_THREADS";
const ISA_VARIABLE: &str = "OFFLOAD_HOST_ISA";
const MAX_THREADS: usize = 4096;
const MAX_SHARED_BYTES: usize = 16 << 20;

/// The platform whose one device is this machine's processor.
#[derive(Clone, Debug)]
pub struct Host {
    threads: usize,
    /// The entries that may be loaded, best first. There is at least one.
    isas: &'static [&'static str],
}

impl Host {
    /// The platform's name in device ids.
    pub const NAME: &str = "host";

    /// Uses every core that the process may run on, and the best instruction set that an image has.
    pub fn new() -> Result<Self> {
        let isas = isa::supported();
        if isas.is_empty() {
            let message = format!("kernels cannot be compiled for {} hosts", env::consts::ARCH);
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        Ok(Self { threads: cores::available().min(MAX_THREADS), isas })
    }

    /// Like [`new`](Self::new), but follows `OFFLOAD_HOST_THREADS` and `OFFLOAD_HOST_ISA`.
    pub fn from_env() -> Result<Self> {
        Self::new()?
            .with_variable(ISA_VARIABLE, Self::with_isa)?
            .with_variable(THREADS_VARIABLE, |host, text| {
                host.with_threads(text.parse().map_err(|_| bad_thread_count())?)
            })
    }

    /// Runs each launch on up to `threads` threads, from 1 to 4096, counting the one that waits.
    pub fn with_threads(self, threads: usize) -> Result<Self> {
        match threads {
            1..=MAX_THREADS => Ok(Self { threads, ..self }),
            _ => Err(bad_thread_count()),
        }
    }

    /// Loads code for exactly this instruction set, such as `x86-64-v3`.
    pub fn with_isa(self, name: &str) -> Result<Self> {
        let supported = isa::supported();
        match supported.iter().position(|isa| *isa == name) {
            Some(at) => Ok(Self { isas: &supported[at..=at], ..self }),
            None => {
                let message = format!("this processor runs only {}", supported.join(", "));
                Err(Error::new(ErrorKind::InvalidSetting, message))
            }
        }
    }

    fn with_variable(self, name: &str, set: fn(Self, &str) -> Result<Self>) -> Result<Self> {
        match env::var_os(name).unwrap_or_default().to_string_lossy().trim() {
            "" => Ok(self),
            text => set(self, text).map_err(|error| error.context(format_args!("{name}={text}"))),
        }
    }
}

fn bad_thread_count() -> Error {
    let message = format!("the number of threads must be from 1 to {MAX_THREADS}");
    Error::new(ErrorKind::InvalidSetting, message)
}

// SAFETY: the default limits are those of the kernel ABI, and shared memory is part of the scratch.
unsafe impl Platform for Host {
    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let mut info = DeviceInfo::new(Self::NAME, 0, DeviceKind::Cpu);
        info.name = isa::processor_name();
        info.vendor = isa::processor_vendor();
        info.arch = self.isas[0].into();
        info.clock_mhz = isa::clock_mhz();
        info.vector_bytes = Some(isa::vector_bytes(self.isas[0]));
        info.memory_bytes = memory::total_and_free_bytes()?.0;
        info.compute_units = self.threads as u32;
        info.limits.shared_bytes = MAX_SHARED_BYTES;
        let features = &mut info.features;
        (features.pinned_memory, features.managed_memory) = (true, true);
        (features.host_memory, features.timed_events) = (true, true);
        features.initialised_memory = true;
        features.host_atomics = true;
        Ok(vec![info])
    }

    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>> {
        let workers = Workers::start(self.threads).map_err(|error| {
            Error::new(ErrorKind::Backend, format!("cannot start a worker thread: {error}"))
        })?;
        Ok(Box::new(HostDevice { info: info.clone(), isas: self.isas, workers: Arc::new(workers) }))
    }
}

struct HostDevice {
    info: DeviceInfo,
    isas: &'static [&'static str],
    workers: Arc<Workers>,
}

// SAFETY: memory of every kind comes from the global allocator.
unsafe impl Device for HostDevice {
    unsafe fn allocate(&self, _: MemoryKind, bytes: usize) -> Result<Address> {
        // SAFETY: the caller's promise.
        unsafe { memory::allocate(bytes) }
    }

    unsafe fn free(&self, _: MemoryKind, address: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { memory::free(address, bytes) }
    }

    fn free_bytes(&self) -> Result<u64> {
        Ok(memory::total_and_free_bytes()?.1)
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(HostQueue::new(self.workers.clone())?))
    }

    unsafe fn pin(&self, start: *mut u8, _: usize) -> Result<Address> {
        Ok(Address(start.expose_provenance() as u64))
    }

    unsafe fn unpin(&self, _: *mut u8) -> Result<()> {
        Ok(())
    }

    unsafe fn load(&self, image: &Image<'_>) -> Result<Box<dyn Program>> {
        // SAFETY: the caller vouches for the code, and this processor has its instructions.
        Ok(Box::new(unsafe { HostProgram::load(self.choose(image)?, false) }?))
    }

    /// Foreign code is an ELF shared object that follows the host's kernel ABI.
    unsafe fn load_foreign(&self, code: &[u8]) -> Result<Box<dyn Program>> {
        // SAFETY: its structure is checked, and the caller vouches for the rest.
        Ok(Box::new(self.with_foreign(code, |code| unsafe { HostProgram::load(code, true) })?))
    }

    fn check(&self, image: &Image<'_>) -> Result<()> {
        self.choose(image).map(drop)
    }

    fn check_foreign(&self, code: &[u8]) -> Result<()> {
        self.with_foreign(code, |_| Ok(()))
    }
}

impl HostDevice {
    /// The code of the best entry for this processor.
    fn choose<'a>(&self, image: &Image<'a>) -> Result<&'a [u8]> {
        let entry_for = |isa: &&str| image.entries().iter().find(|entry| entry.arch == *isa);
        let entry = self.isas.iter().find_map(entry_for);
        entry.map(|entry| entry.code).ok_or_else(|| Error::incompatible_image(image, &self.info))
    }

    /// Gives `then` the shared object for this processor, once its structure is checked.
    fn with_foreign<T>(&self, code: &[u8], then: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let package = Package::open(code)?;
        let modules = package.modules()?;
        let runs = |module: &&Module<'_>| {
            module.format() == Format::SharedObject && module.target() == env::consts::ARCH
        };
        let module = modules.iter().find(runs).ok_or_else(|| {
            let needs = format!("a shared object for {}", env::consts::ARCH);
            offload_foreign::none_fits(&modules, &self.info, &needs)
        })?;
        then(module.check()?.image)
    }
}
