//! Devices on which each kernel is its twin from `peers/kernels.cu`.
#![allow(unsafe_code)]

use std::{env, fs};

use offload_checked::Checked;
use offload_core::image::{Image, KernelInfo, KernelTable};
use offload_core::{
    Address, Connect, Device, DeviceInfo, Error, ErrorKind, Kernel, MemoryKind, Platform, Program,
    Queue, Result,
};
use offload_host::Host;

/// The twin of a device. It loads the file that `BENCH_FATBIN` names if it is NVIDIA's, and else the
/// image that `BENCH_IMAGE` does.
pub(crate) fn of(device: &offload::Device) -> Result<offload::Device> {
    let info = device.info();
    let (name, connect): (_, Connect) = match &*info.platform {
        offload_cuda::NAME => ("nvcc-cuda", || twin(offload_cuda::platform()?)),
        Checked::NAME => ("nvcc-checked", || twin(Box::new(Checked::from_env()?))),
        Host::NAME => ("nvcc-host", || twin(Box::new(Host::from_env()?))),
        _ => ("nvcc-amdgpu", || twin(offload_amdgpu::platform()?)),
    };
    offload_core::register(name, connect)?;
    offload::Device::by_id(&format!("{name}:{}", info.ordinal))
}

fn twin(platform: Box<dyn Platform>) -> Result<Box<dyn Platform>> {
    Ok(Box::new(TwinPlatform(platform)))
}

struct TwinPlatform(Box<dyn Platform>);

struct TwinDevice {
    device: Box<dyn Device>,
    variable: &'static str,
}

struct TwinProgram {
    program: Box<dyn Program>,
    /// A fatbin has none.
    table: KernelTable,
}

// SAFETY: the wrapped backend does the work.
unsafe impl Platform for TwinPlatform {
    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        self.0.devices()
    }

    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>> {
        let is_nvidias = self.0.devices()?.iter().any(|own| own.platform == offload_cuda::NAME);
        let variable = if is_nvidias { "BENCH_FATBIN" } else { "BENCH_IMAGE" };
        Ok(Box::new(TwinDevice { device: self.0.open(info)?, variable }))
    }
}

// SAFETY: as above.
unsafe impl Device for TwinDevice {
    unsafe fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address> {
        // SAFETY: the caller's promise.
        unsafe { self.device.allocate(kind, bytes) }
    }

    unsafe fn free(&self, kind: MemoryKind, address: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.device.free(kind, address, bytes) }
    }

    fn set_used(&self, address: Address, bytes: usize) {
        self.device.set_used(address, bytes);
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        self.device.queue()
    }

    unsafe fn load(&self, _: &Image<'_>) -> Result<Box<dyn Program>> {
        let (variable, path) = (self.variable, env::var_os(self.variable).unwrap_or_default());
        let unreadable =
            |error| Error::new(ErrorKind::InvalidSetting, format!("{variable}={path:?}: {error}"));
        let code = fs::read(&path).map_err(unreadable)?;
        // SAFETY: whoever sets the variable vouches for the file.
        let (program, table) = unsafe {
            match Image::parse(&code) {
                Ok(image) => (self.device.load(&image)?, image.table().clone()),
                Err(_) => (self.device.load_foreign(&code)?, KernelTable::default()),
            }
        };
        Ok(Box::new(TwinProgram { program, table }))
    }
}

// SAFETY: each CUDA C kernel takes the arguments of the Rust one that it is named after, which
// `cargo xtask vendor-checks` verifies, and the workloads stay within their buffers.
unsafe impl Program for TwinProgram {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        let name = info.name.rsplit("::").next().unwrap_or_default();
        let own = self.table.kernel(&info.name).or(self.table.kernel(name));
        // SAFETY: it is from the program's own table, or has only the name that foreign code is asked by.
        unsafe { self.program.kernel(own.unwrap_or(&KernelInfo::new(name, name))) }
    }
}
