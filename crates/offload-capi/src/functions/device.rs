//! Listing platforms and devices, and their properties.
#![allow(unsafe_code)]

use std::array;
use std::ffi::c_void;

use offload::DeviceKind;

use crate::enumeration::Enumeration;
use crate::error::{Error, Result};
use crate::machine::{self, Device};
use crate::types::{
    DeviceFpCapabilityFlag, DeviceHandle, DeviceIterateCb, DeviceProperties, DeviceType,
    Dimensions, Errc, PlatformBackend, PlatformHandle, PlatformProperties, PlatformRpcCb, VERSION,
};

/// # Safety
///
/// `callback` must be sound to call with `data`.
pub(crate) unsafe fn iterate_devices(callback: DeviceIterateCb, data: *mut c_void) -> Result<()> {
    // SAFETY: the caller's promise.
    let _ = machine::devices()
        .iter()
        .all(|device| unsafe { callback(machine::handle_of(device), data) });
    Ok(())
}

pub(crate) fn platform_properties(platform: PlatformHandle) -> Result<impl PlatformProperties> {
    let first = platform.find_in(machine::devices())?;
    if machine::platform_of(first) == platform {
        Ok(Platform(first))
    } else {
        Err(platform.not_live())
    }
}

pub(crate) fn platform_register_rpc_callback(
    platform: PlatformHandle,
    _: PlatformRpcCb,
) -> Result<()> {
    let name = platform_properties(platform)?.name()?;
    Err(Error::new(Errc::Unsupported, format_args!("the platform {name} has no RPC server")))
}

pub(crate) fn device_properties(device: DeviceHandle) -> Result<&'static impl DeviceProperties> {
    machine::device(device)
}

/// The platform of a device.
struct Platform<'a>(&'a Device);

impl PlatformProperties for Platform<'_> {
    fn name(&self) -> Result<String> {
        let name = &self.0.info().platform;
        Ok(match self.0.info().kind {
            _ if name == "opencl" => "OpenCL".into(),
            DeviceKind::Gpu => name.to_uppercase(),
            _ => name[..1].to_uppercase() + &name[1..],
        })
    }

    fn vendor_name(&self) -> Result<String> {
        self.0.vendor()
    }

    fn version(&self) -> Result<String> {
        let [major, minor, patch] = VERSION;
        Ok(format!("v{major}.{minor}.{patch}"))
    }

    fn backend(&self) -> Result<PlatformBackend> {
        Ok(match &*self.0.info().platform {
            "cuda" => PlatformBackend::Cuda,
            "amdgpu" => PlatformBackend::Amdgpu,
            "host" => PlatformBackend::Host,
            _ => PlatformBackend::Unknown,
        })
    }
}

impl DeviceProperties for Device {
    fn r#type(&self) -> Result<DeviceType> {
        Ok(match self.info().kind {
            DeviceKind::Gpu => DeviceType::Gpu,
            _ if self.is_host() => DeviceType::Host,
            _ => DeviceType::Cpu,
        })
    }

    fn platform(&self) -> Result<PlatformHandle> {
        Ok(machine::platform_of(self))
    }

    fn name(&self) -> Result<String> {
        match Platform(self).backend()? {
            PlatformBackend::Amdgpu => Ok(self.info().arch.clone()),
            _ => self.product_name(),
        }
    }

    fn product_name(&self) -> Result<String> {
        Ok(self.info().name.clone())
    }

    fn uid(&self) -> Result<String> {
        Ok(self.info().unique_id.clone())
    }

    fn vendor(&self) -> Result<String> {
        Ok(self.info().vendor.clone())
    }

    fn driver_version(&self) -> Result<String> {
        Ok(self.info().driver_version.as_deref().unwrap_or(env!("CARGO_PKG_VERSION")).into())
    }

    fn max_work_group_size(&self) -> Result<u32> {
        Ok(self.info().limits.block_threads)
    }

    fn max_work_group_size_per_dimension(&self) -> Result<Dimensions> {
        let [x, y, z] = self.info().limits.block;
        Ok(Dimensions { x, y, z })
    }

    fn max_work_size(&self) -> Result<u32> {
        let Dimensions { x, y, z } = self.max_work_size_per_dimension()?;
        Ok(x.saturating_mul(y).saturating_mul(z))
    }

    fn max_work_size_per_dimension(&self) -> Result<Dimensions> {
        let limits = &self.info().limits;
        let most = u32::try_from(limits.axis_threads).unwrap_or(u32::MAX);
        let [x, y, z] =
            array::from_fn(|i| limits.grid[i].saturating_mul(limits.block[i]).min(most));
        Ok(Dimensions { x, y, z })
    }

    fn vendor_id(&self) -> Result<u32> {
        Ok(match &*self.info().vendor {
            "AMD" => 0x1022,
            "Arm" => 0x13b5,
            "Intel" => 0x8086,
            "NVIDIA" => 0x10de,
            _ => 0,
        })
    }

    fn num_compute_units(&self) -> Result<u32> {
        Ok(self.info().compute_units)
    }

    fn max_clock_frequency(&self) -> Result<u32> {
        Ok(self.info().clock_mhz.unwrap_or(0))
    }

    fn memory_clock_rate(&self) -> Result<u32> {
        Ok(self.info().memory_clock_mhz.unwrap_or(0))
    }

    fn address_bits(&self) -> Result<u32> {
        Ok(usize::BITS)
    }

    fn max_mem_alloc_size(&self) -> Result<u64> {
        self.global_mem_size()
    }

    fn global_mem_size(&self) -> Result<u64> {
        Ok(self.info().memory_bytes)
    }

    fn work_group_local_mem_size(&self) -> Result<u64> {
        Ok(self.info().limits.shared_bytes as u64)
    }

    /// Every device has all of IEEE 754 in hardware, for each type that it has.
    fn single_fp_config(&self) -> Result<u32> {
        let all: u32 = DeviceFpCapabilityFlag::VALUES.iter().map(|(flag, _)| flag.number()).sum();
        Ok(all & !DeviceFpCapabilityFlag::SoftFloat.number())
    }

    fn double_fp_config(&self) -> Result<u32> {
        if self.info().has_f64 { self.single_fp_config() } else { Ok(0) }
    }

    fn half_fp_config(&self) -> Result<u32> {
        Ok(0)
    }

    fn native_vector_width_char(&self) -> Result<u32> {
        Ok(vector_width::<i8>(self))
    }

    fn native_vector_width_short(&self) -> Result<u32> {
        Ok(vector_width::<i16>(self))
    }

    fn native_vector_width_int(&self) -> Result<u32> {
        Ok(vector_width::<i32>(self))
    }

    fn native_vector_width_long(&self) -> Result<u32> {
        Ok(vector_width::<i64>(self))
    }

    fn native_vector_width_float(&self) -> Result<u32> {
        Ok(vector_width::<f32>(self))
    }

    fn native_vector_width_double(&self) -> Result<u32> {
        Ok(if self.info().has_f64 { vector_width::<f64>(self) } else { 0 })
    }

    fn native_vector_width_half(&self) -> Result<u32> {
        Ok(0)
    }

    fn single_fp_support(&self) -> Result<bool> {
        Ok(self.single_fp_config()? != 0)
    }

    fn double_fp_support(&self) -> Result<bool> {
        Ok(self.double_fp_config()? != 0)
    }

    fn half_fp_support(&self) -> Result<bool> {
        Ok(self.half_fp_config()? != 0)
    }

    fn cooperative_launch_support(&self) -> Result<bool> {
        Ok(false)
    }
}

fn vector_width<T>(device: &Device) -> u32 {
    device.info().vector_bytes.map_or(1, |bytes| bytes / size_of::<T>() as u32)
}
