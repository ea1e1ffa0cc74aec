//! A backend whose devices do their work as it is submitted, in the host's memory.
//!
//! `toy:0` and `toy:1` are peers, and `toy:2` is alone. Any foreign code has two kernels:
//! `double(values: *mut u32, len: usize)`, and `fault()`, which hangs and then loses the device.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use std::{slice, thread};

use offload_core::abi::{MAX_ALIGN, PanicRecord};
use offload_core::image::{Image, KernelInfo};
use offload_core::{
    Address, Device, DeviceInfo, DeviceKind, Error, ErrorKind, HostFunction, Kernel,
    KernelAttributes, Launch, MemoryKind, Platform, Program, Queue, Result, Submission,
};

/// Adds the platform `toy` to the process.
pub fn register() -> Result<()> {
    offload_core::register("toy", platform)
}

/// Connects to the platform.
pub fn platform() -> Result<Box<dyn Platform>> {
    Ok(Box::new(Toy))
}

struct Toy;

// SAFETY: the kernels ignore their grids.
unsafe impl Platform for Toy {
    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let describe = |ordinal| {
            let mut info = DeviceInfo::new("toy", ordinal, DeviceKind::Cpu);
            (info.memory_bytes, info.features.peer_copies) = (1 << 30, ordinal < 2);
            info
        };
        Ok((0..3).map(describe).collect())
    }

    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>> {
        Ok(Box::new(ToyDevice(info.clone())))
    }
}

struct ToyDevice(DeviceInfo);

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes, MAX_ALIGN).expect("no more than the device has")
}

// SAFETY: memory comes from the global allocator.
unsafe impl Device for ToyDevice {
    unsafe fn allocate(&self, _: MemoryKind, bytes: usize) -> Result<Address> {
        // SAFETY: the size is not 0.
        match unsafe { alloc::alloc(layout(bytes)) } as u64 {
            0 => Err(Error::new(ErrorKind::OutOfMemory, "the toy is full")),
            address => Ok(Address(address)),
        }
    }

    unsafe fn free(&self, _: MemoryKind, address: Address, bytes: usize) -> Result<()> {
        // SAFETY: `allocate` used this layout.
        unsafe { alloc::dealloc(address.0 as *mut u8, layout(bytes)) };
        Ok(())
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(ToyQueue::default()))
    }

    unsafe fn load(&self, image: &Image<'_>) -> Result<Box<dyn Program>> {
        Err(Error::incompatible_image(image, &self.0))
    }

    unsafe fn load_foreign(&self, _: &[u8]) -> Result<Box<dyn Program>> {
        Ok(Box::new(Toy))
    }
}

enum ToyKernel {
    Double,
    Fault,
}

// SAFETY: each name gives its kernel.
unsafe impl Program for Toy {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        match &*info.symbol {
            "double" => Ok(Box::new(ToyKernel::Double)),
            "fault" => Ok(Box::new(ToyKernel::Fault)),
            _ => Err(Error::new(ErrorKind::NotFound, "the toy has no such kernel")),
        }
    }
}

// SAFETY: the kernels ignore their blocks.
unsafe impl Kernel for ToyKernel {
    fn attributes(&self) -> KernelAttributes {
        let mut attributes = KernelAttributes::default();
        attributes.argument_bytes = Some(if matches!(self, Self::Double) { 16 } else { 0 });
        attributes
    }
}

#[derive(Default)]
struct ToyQueue {
    submitted: Mutex<u64>,
    /// Set when `fault` is launched. The inner value is set when the hang ends.
    fault: OnceLock<Arc<OnceLock<Error>>>,
}

impl ToyQueue {
    fn run(&self, work: impl FnOnce()) -> Result<Submission> {
        let mut submitted = self.submitted.lock().expect("work does not unwind");
        if self.fault.get().is_none() {
            work();
        }
        *submitted += 1;
        Ok(Submission(*submitted))
    }

    fn hang(&self) {
        let fault = self.fault.get_or_init(Arc::default).clone();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(30));
            fault.set(Error::new(ErrorKind::DeviceLost, "the toy broke"))
        });
    }
}

// SAFETY: work runs under a lock, and is complete when its call returns.
unsafe impl Queue for ToyQueue {
    unsafe fn launch(&self, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<Submission> {
        self.run(|| match (kernel as &dyn Any).downcast_ref().expect("a toy kernel") {
            // SAFETY: the caller vouches for the arguments.
            ToyKernel::Double => unsafe {
                let [start, len] = launch.arguments.as_ptr().cast::<[usize; 2]>().read_unaligned();
                slice::from_raw_parts_mut(start as *mut u32, len).iter_mut().for_each(|v| *v *= 2);
            },
            ToyKernel::Fault => self.hang(),
        })
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(to, Address(from as u64), bytes) }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(Address(to as u64), from, bytes) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<Submission> {
        // SAFETY: the caller's promise.
        self.run(|| unsafe { (to.0 as *mut u8).copy_from(from.0 as *const u8, bytes) })
    }

    unsafe fn fill(&self, to: Address, pattern: &[u8], bytes: usize) -> Result<Submission> {
        let filled = pattern.repeat(bytes / pattern.len());
        // SAFETY: the caller's promise. The copy is complete when it returns.
        unsafe { self.upload(to, filled.as_ptr(), bytes) }
    }

    fn call(&self, function: HostFunction) -> Result<Submission> {
        self.run(function)
    }

    unsafe fn follow(&self, other: &dyn Queue, submission: Submission) -> Result<Submission> {
        other.wait(submission).and_then(|()| self.run(|| {}))
    }

    fn submitted(&self) -> Submission {
        Submission(*self.submitted.lock().expect("work does not unwind"))
    }

    fn is_complete(&self, _: Submission) -> Result<bool> {
        self.fault.get().map_or(Ok(true), |fault| fault.get().cloned().map_or(Ok(false), Err))
    }

    fn wait(&self, _: Submission) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(fault.wait().clone()))
    }

    fn take_panic(&self, _: Submission) -> Result<Option<PanicRecord>> {
        Ok(None)
    }
}
