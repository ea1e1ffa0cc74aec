//! What platforms and devices say about themselves.

use offload::DeviceKind;
use offload_core::abi::ranged::{GROUP_SCRATCH_BYTES, SUB_GROUPS, USUAL_SUB_GROUP};
use offload_core::abi::{MAX_ARGUMENT_BYTES, ranged};

use crate::abi::Handle;
use crate::abi::numbers::{
    block_array, cache_type, device_info, execution, float_flag, local_memory, order_flag,
    platform_info, queue_flag, scope_flag, usm_access,
};
use crate::adapter::{ADAPTER, BACKEND};
use crate::answer::Answer;
use crate::device::Device;
use crate::error::Result;

/// DPC++'s runtime looks for this version of OpenCL in a text, since the adapter goes by that name.
const OPENCL: &str = concat!("OpenCL 3.0 Offload ", env!("CARGO_PKG_VERSION"));

const EXTENSIONS: &str = "cl_khr_il_program cl_khr_fp16 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics \
    cl_khr_subgroups cl_intel_subgroups cl_intel_required_subgroup_size";

/// The bytes of each type that has a vector width, in the order of those properties.
const VECTOR_ELEMENTS: [u32; 7] = [1, 2, 4, 8, 4, 8, 2];

pub(crate) fn of_platform(platform: Handle<Device>, name: u32) -> Result<Answer> {
    use platform_info::*;
    match name {
        NAME => Answer::text(&format!("Offload {}", platform.get()?.own.info().id())),
        VENDOR_NAME => Answer::text("Offload"),
        VERSION => Answer::text(OPENCL),
        EXTENSIONS => Answer::text(""),
        PROFILE => Answer::text("FULL_PROFILE"),
        BACKEND => Answer::of(self::BACKEND),
        ADAPTER => Answer::of(self::ADAPTER.address()),
        _ => Answer::unsupported(),
    }
}

pub(crate) fn of_device(device: Handle<Device>, name: u32) -> Result<Answer> {
    use device_info::*;
    let device = device.get()?;
    let info = device.own.info();
    let floats =
        float_flag::ROUND_TO_NEAREST | float_flag::INF_NAN | float_flag::DENORM | float_flag::FMA;
    // Each of these flags is above all the weaker ones.
    let and_weaker = |flag: u32| 2 * flag - 1;
    match name {
        TYPE => Answer::of(device.ty),
        PLATFORM => Answer::of(device.address()),
        NAME => Answer::text(&info.name),
        VENDOR => Answer::text(&info.vendor),
        VENDOR_ID => Answer::of(pci_vendor(&info.vendor)),
        DRIVER_VERSION => {
            Answer::text(info.driver_version.as_deref().unwrap_or(env!("CARGO_PKG_VERSION")))
        }
        VERSION | BACKEND_RUNTIME_VERSION => Answer::text(OPENCL),
        PROFILE => Answer::text("FULL_PROFILE"),
        IL_VERSION => Answer::text("SPIR-V_1.4"),
        BUILT_IN_KERNELS => Answer::text(""),
        EXTENSIONS => Answer::text(&format!(
            "{}{}",
            self::EXTENSIONS,
            if info.has_f64 { " cl_khr_fp64" } else { "" }
        )),
        MAX_COMPUTE_UNITS | NUM_COMPUTE_UNITS => Answer::of(info.compute_units),
        MAX_CLOCK_FREQUENCY => Answer::of(info.clock_mhz.unwrap_or(0)),
        SINGLE_FP_CONFIG | HALF_FP_CONFIG => Answer::of(floats),
        DOUBLE_FP_CONFIG => Answer::of(if info.has_f64 { floats } else { 0 }),
        PREFERRED_VECTOR_WIDTH_CHAR..=NATIVE_VECTOR_WIDTH_HALF => {
            let (index, types) =
                ((name - PREFERRED_VECTOR_WIDTH_CHAR) as usize, VECTOR_ELEMENTS.len());
            // Work-items fill the lanes, so a kernel does best with scalars.
            let bytes = info.vector_bytes.filter(|_| index >= types);
            Answer::of(bytes.map_or(1, |bytes| bytes / VECTOR_ELEMENTS[index % types]))
        }
        QUEUE_PROPERTIES | QUEUE_ON_HOST_PROPERTIES => {
            let profiling =
                if info.features.timed_events { queue_flag::PROFILING_ENABLE } else { 0 };
            Answer::of(queue_flag::OUT_OF_ORDER_EXEC_MODE_ENABLE | profiling)
        }
        EXECUTION_CAPABILITIES => Answer::of(execution::KERNEL),
        ATOMIC_MEMORY_ORDER_CAPABILITIES | ATOMIC_FENCE_ORDER_CAPABILITIES => {
            Answer::of(and_weaker(order_flag::SEQ_CST))
        }
        ATOMIC_MEMORY_SCOPE_CAPABILITIES | ATOMIC_FENCE_SCOPE_CAPABILITIES => {
            Answer::of(and_weaker(if info.kind == DeviceKind::Cpu {
                scope_flag::SYSTEM
            } else {
                scope_flag::DEVICE
            }))
        }
        ENDIAN_LITTLE | AVAILABLE | COMPILER_AVAILABLE | LINKER_AVAILABLE | ATOMIC_64
        | USE_NATIVE_ASSERT => Answer::of(true),
        PREFERRED_INTEROP_USER_SYNC | PROGRAM_SET_SPECIALIZATION_CONSTANTS => Answer::of(true),
        REFERENCE_COUNT | MAX_COMPUTE_QUEUE_INDICES => Answer::of(1u32),
        PROFILING_TIMER_RESOLUTION => {
            Answer::of(if info.kind == DeviceKind::Cpu { 1usize } else { 1000 })
        }
        _ => of_launches(device, name)
            .or_else(|_| of_memory(device, name))
            .or_else(|_| of_what_is_missing(name)),
    }
}

fn pci_vendor(vendor: &str) -> u32 {
    let known = [("NVIDIA", 0x10de), ("AMD", 0x1002), ("Intel", 0x8086)];
    known.into_iter().find(|(name, _)| vendor.contains(name)).map_or(0, |(_, id)| id)
}

fn of_launches(device: &Device, name: u32) -> Result<Answer> {
    use device_info::*;
    let limits = device.own.info().limits;
    match name {
        MAX_WORK_ITEM_DIMENSIONS => Answer::of(3u32),
        MAX_WORK_ITEM_SIZES => Answer::of(limits.block.map(|size| size as usize)),
        MAX_WORK_GROUP_SIZE => Answer::of(limits.block_threads as usize),
        MAX_WORK_GROUPS_3D => Answer::of(limits.grid.map(|size| size as usize)),
        MAX_NUM_SUB_GROUPS => Answer::of(limits.block_threads.div_ceil(USUAL_SUB_GROUP)),
        SUB_GROUP_SIZES_INTEL => Answer::list(&SUB_GROUPS),
        MAX_PARAMETER_SIZE => Answer::of(MAX_ARGUMENT_BYTES - size_of::<ranged::Range>()),
        MAX_CONSTANT_ARGS => Answer::of(64u32),
        LOCAL_MEM_TYPE => Answer::of(local_memory::LOCAL),
        LOCAL_MEM_SIZE => Answer::of(limits.shared_bytes.saturating_sub(GROUP_SCRATCH_BYTES)),
        _ => Answer::unsupported(),
    }
}

fn of_memory(device: &Device, name: u32) -> Result<Answer> {
    use device_info::*;
    let info = device.own.info();
    let features = info.features;
    let access = |has_it: bool, has_atomics: bool| {
        let atomics = if has_atomics { usm_access::ATOMIC_ACCESS } else { 0 };
        Answer::of(if has_it {
            usm_access::ACCESS | usm_access::CONCURRENT_ACCESS | atomics
        } else {
            0
        })
    };
    match name {
        ADDRESS_BITS => Answer::of(64u32),
        GLOBAL_MEM_SIZE | MAX_MEM_ALLOC_SIZE | MAX_CONSTANT_BUFFER_SIZE => {
            Answer::of(info.memory_bytes)
        }
        GLOBAL_MEM_FREE => Answer::of(device.own.runtime().free_bytes()?),
        // In bits. A sub-buffer may start at any element.
        MEM_BASE_ADDR_ALIGN => Answer::of(8u32),
        GLOBAL_MEM_CACHE_TYPE => Answer::of(cache_type::READ_WRITE_CACHE),
        GLOBAL_MEM_CACHELINE_SIZE => {
            Answer::of(if info.kind == DeviceKind::Cpu { 64u32 } else { 128 })
        }
        // The runtime knows neither.
        GLOBAL_MEM_CACHE_SIZE | PRINTF_BUFFER_SIZE => Answer::of(0u64),
        HOST_UNIFIED_MEMORY => Answer::of(features.host_memory),
        USM_DEVICE_SUPPORT => access(true, true),
        USM_HOST_SUPPORT => access(features.pinned_memory, features.host_atomics),
        USM_SINGLE_SHARED_SUPPORT => {
            access(features.pinned_memory || features.managed_memory, features.host_atomics)
        }
        USM_SYSTEM_SHARED_SUPPORT => access(features.host_memory, true),
        _ => Answer::unsupported(),
    }
}

/// The runtime takes a refusal to answer most of these for a failure.
fn of_what_is_missing(name: u32) -> Result<Answer> {
    use device_info::*;
    match name {
        IMAGE_SUPPORT
        | IMAGE_SRGB
        | ERROR_CORRECTION_SUPPORT
        | SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => Answer::of(false),
        BUILD_ON_SUBDEVICE
        | VIRTUAL_MEMORY_SUPPORT
        | ESIMD_SUPPORT
        | BFLOAT16_CONVERSIONS_NATIVE => Answer::of(false),
        ASYNC_BARRIER..=HOST_PIPE_READ_WRITE_SUPPORT
        | GLOBAL_VARIABLE_SUPPORT
        | USM_POOL_SUPPORT => Answer::of(false),
        KERNEL_SET_SPECIALIZATION_CONSTANTS => Answer::of(false),
        MAX_READ_IMAGE_ARGS..=MAX_READ_WRITE_IMAGE_ARGS
        | MAX_SAMPLERS
        | USM_CROSS_SHARED_SUPPORT => Answer::of(0u32),
        PARTITION_MAX_SUB_DEVICES | PARTITION_AFFINITY_DOMAIN | KERNEL_LAUNCH_CAPABILITIES => {
            Answer::of(0u32)
        }
        IMAGE2D_MAX_WIDTH..=IMAGE_MAX_ARRAY_SIZE | PARENT_DEVICE | COMPOSITE_DEVICE => {
            Answer::of(0usize)
        }
        SUPPORTED_PARTITIONS | PARTITION_TYPE | COMPONENT_DEVICES => Answer::list(&[0u8; 0]),
        COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP | block_array::CAPABILITIES_EXP => Answer::of(0u32),
        IMAGE_PITCH_ALIGN_EXP | MIPMAP_MAX_ANISOTROPY_EXP => Answer::of(0u32),
        MAX_IMAGE_LINEAR_WIDTH_EXP..=MAX_IMAGE_LINEAR_PITCH_EXP => Answer::of(0usize),
        // Each other property of an experimental feature says whether the device has that.
        COMMAND_BUFFER_SUPPORT_EXP..=MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP => Answer::of(false),
        _ => Answer::unsupported(),
    }
}
