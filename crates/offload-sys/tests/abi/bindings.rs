//! Everything that the crate binds, with the vendors' names for it.

use std::mem::offset_of;

use offload_sys::{
    self as sys, Api, Attribute, Attributes, Common, Graphs, Limits, Status, cuda, hip,
};

pub(crate) struct Signature {
    pub(crate) name: &'static str,
    pub(crate) parameters: &'static [&'static str],
    pub(crate) result: &'static str,
}

pub(crate) fn signatures(api: Api) -> impl Iterator<Item = Signature> {
    let own = match api {
        Api::Cuda => [
            cuda::Functions::SIGNATURES,
            cuda::Migration::SIGNATURES,
            cuda::Nodes::SIGNATURES,
            cuda::Parameters::SIGNATURES,
            cuda::RowCopies::SIGNATURES,
        ]
        .concat(),
        _ => [
            hip::Functions::SIGNATURES,
            hip::Migration::SIGNATURES,
            hip::Nodes::SIGNATURES,
            hip::RowCopies::SIGNATURES,
        ]
        .concat(),
    };
    [Common::SIGNATURES, Graphs::SIGNATURES, Limits::SIGNATURES, &own].concat().into_iter().map(
        move |(names, parameters, result)| Signature {
            name: names[(api as usize).min(names.len() - 1)],
            parameters,
            result,
        },
    )
}

/// The C type for the text of a Rust one.
pub(crate) fn c_type(api: Api, rust: &str) -> String {
    if let Some(target) = rust.strip_prefix("*mut ").or(rust.strip_prefix("*const ")) {
        return format!("{} *", c_type(api, target));
    }
    let names = match rust {
        "c_void" => ["void"; 2],
        "c_char" => ["char"; 2],
        "c_int" => ["int"; 2],
        "c_uint" | "u32" => ["unsigned"; 2],
        "u8" => ["unsigned char"; 2],
        "u16" => ["unsigned short"; 2],
        "u64" | "usize" => ["size_t"; 2],
        "f32" => ["float"; 2],
        "[u8; 16]" => ["CUuuid", "hipUUID"],
        "Status" => ["CUresult", "hipError_t"],
        "Device" => ["CUdevice", "hipDevice_t"],
        "DevicePointer" => ["CUdeviceptr", "hipDeviceptr_t"],
        "Attribute" => ["CUdevice_attribute", "hipDeviceAttribute_t"],
        "Stream" => ["CUstream", "hipStream_t"],
        "Event" => ["CUevent", "hipEvent_t"],
        "Module" => ["CUmodule", "hipModule_t"],
        "Kernel" => ["CUfunction", "hipFunction_t"],
        "Graph" => ["CUgraph", "hipGraph_t"],
        "GraphExec" => ["CUgraphExec", "hipGraphExec_t"],
        "GraphNode" => ["CUgraphNode", "hipGraphNode_t"],
        "StreamCallback" => ["CUstreamCallback", "hipStreamCallback_t"],
        "Context" => ["CUcontext"; 2],
        "Location" => ["CUmemLocation"; 2],
        "CudaKernelNode" => ["CUDA_KERNEL_NODE_PARAMS_v2"; 2],
        "CudaCopyNode" => ["CUDA_MEMCPY3D"; 2],
        "CudaSetNode" => ["CUDA_MEMSET_NODE_PARAMS"; 2],
        "HipKernelNode" => ["hipKernelNodeParams"; 2],
        "HipSetNode" => ["hipMemsetParams"; 2],
        "Properties" => ["hipDeviceProp_tR0600"; 2],
        _ => panic!("{rust} has no C type"),
    };
    names[api as usize].into()
}

/// Rows of a number, and a C expression for it in each API that has one.
macro_rules! rows {
    ($($value:expr => $cuda:literal $hip:literal,)*) => { vec![$(($value as i64, [$cuda, $hip])),*] };
}

/// The size of a struct, and the offset and size of each of its fields.
macro_rules! fields {
    ($list:ident, $rust:ty, $c:literal: $($($field:ident).+ $c_field:expr),*) => {
        $list.push((size_of::<$rust>() as i64, format!("sizeof({})", $c)));
        $(
            let size = size_of_val(&<$rust>::default().$($field).+);
            $list.push((offset_of!($rust, $($field).+) as i64, format!("offsetof({}, {})", $c, $c_field)));
            $list.push((size as i64, format!("sizeof((({} *)0)->{})", $c, $c_field)));
        )*
    };
}

/// Each number that the crate has, with a C expression that must equal it.
pub(crate) fn numbers(api: Api) -> Vec<(i64, String)> {
    let rows = [statuses(), attributes([cuda::ATTRIBUTES, hip::ATTRIBUTES][api as usize]), flags()]
        .concat();
    let named = rows.into_iter().map(|(value, names)| (value, names[api as usize].to_owned()));
    named.filter(|(_, name)| !name.is_empty()).chain(layouts(api)).collect()
}

type Rows = Vec<(i64, [&'static str; 2])>;

fn statuses() -> Rows {
    let [illegal_address, timeout, assertion] = Status::FAULTS;
    let [contained, stack, instruction, misaligned, space, pc, failed, tensors, mps, external] =
        cuda::FAULTS;
    rows! {
        Status::SUCCESS.0 => "CUDA_SUCCESS" "hipSuccess",
        Status::INVALID_VALUE.0 => "CUDA_ERROR_INVALID_VALUE" "hipErrorInvalidValue",
        Status::OUT_OF_MEMORY.0 => "CUDA_ERROR_OUT_OF_MEMORY" "hipErrorOutOfMemory",
        Status::NO_DEVICE.0 => "CUDA_ERROR_NO_DEVICE" "hipErrorNoDevice",
        Status::INVALID_DEVICE.0 => "CUDA_ERROR_INVALID_DEVICE" "hipErrorInvalidDevice",
        Status::INVALID_IMAGE.0 => "CUDA_ERROR_INVALID_IMAGE" "hipErrorInvalidImage",
        Status::NO_BINARY_FOR_GPU.0 => "CUDA_ERROR_NO_BINARY_FOR_GPU" "hipErrorNoBinaryForGpu",
        Status::INVALID_CODE.0 => "CUDA_ERROR_INVALID_PTX" "hipErrorInvalidKernelFile",
        Status::NOT_FOUND.0 => "CUDA_ERROR_NOT_FOUND" "hipErrorNotFound",
        Status::NOT_READY.0 => "CUDA_ERROR_NOT_READY" "hipErrorNotReady",
        Status::LAUNCH_OUT_OF_RESOURCES.0 =>
            "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES" "hipErrorLaunchOutOfResources",
        Status::PEER_ALREADY_ENABLED.0 =>
            "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED" "hipErrorPeerAccessAlreadyEnabled",
        Status::TOO_MANY_PEERS.0 => "CUDA_ERROR_TOO_MANY_PEERS" "",
        Status::NOT_SUPPORTED.0 => "CUDA_ERROR_NOT_SUPPORTED" "hipErrorNotSupported",
        illegal_address.0 => "CUDA_ERROR_ILLEGAL_ADDRESS" "hipErrorIllegalAddress",
        timeout.0 => "CUDA_ERROR_LAUNCH_TIMEOUT" "hipErrorLaunchTimeOut",
        assertion.0 => "CUDA_ERROR_ASSERT" "hipErrorAssert",
        contained => "CUDA_ERROR_CONTAINED" "",
        stack => "CUDA_ERROR_HARDWARE_STACK_ERROR" "",
        instruction => "CUDA_ERROR_ILLEGAL_INSTRUCTION" "",
        misaligned => "CUDA_ERROR_MISALIGNED_ADDRESS" "",
        space => "CUDA_ERROR_INVALID_ADDRESS_SPACE" "",
        pc => "CUDA_ERROR_INVALID_PC" "",
        failed => "CUDA_ERROR_LAUNCH_FAILED" "",
        tensors => "CUDA_ERROR_TENSOR_MEMORY_LEAK" "",
        mps => "CUDA_ERROR_MPS_CLIENT_TERMINATED" "",
        external => "CUDA_ERROR_EXTERNAL_DEVICE" "",
        cuda::STUB_LIBRARY.0 => "CUDA_ERROR_STUB_LIBRARY" "",
        cuda::UNSUPPORTED_PTX_VERSION.0 => "CUDA_ERROR_UNSUPPORTED_PTX_VERSION" "",
        cuda::SYSTEM_DRIVER_MISMATCH.0 => "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH" "",
        cuda::COMPAT_NOT_SUPPORTED.0 => "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE" "",
    }
}

fn attributes(of: Attributes) -> Rows {
    let [block, grid] = [of.block, of.grid].map(|axes| axes.map(|Attribute(number)| number));
    rows! {
        of.block_threads.0 =>
            "CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK" "hipDeviceAttributeMaxThreadsPerBlock",
        block[0] => "CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X" "hipDeviceAttributeMaxBlockDimX",
        block[1] => "CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y" "hipDeviceAttributeMaxBlockDimY",
        block[2] => "CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z" "hipDeviceAttributeMaxBlockDimZ",
        grid[0] => "CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X" "hipDeviceAttributeMaxGridDimX",
        grid[1] => "CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y" "hipDeviceAttributeMaxGridDimY",
        grid[2] => "CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z" "hipDeviceAttributeMaxGridDimZ",
        of.shared_bytes.0 => "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"
            "hipDeviceAttributeMaxSharedMemoryPerBlock",
        of.lanes.0 => "CU_DEVICE_ATTRIBUTE_WARP_SIZE" "hipDeviceAttributeWarpSize",
        of.multiprocessors.0 =>
            "CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT" "hipDeviceAttributeMultiprocessorCount",
        of.managed.0 => "CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY" "hipDeviceAttributeManagedMemory",
        of.concurrent_managed.0 => "CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS"
            "hipDeviceAttributeConcurrentManagedAccess",
        of.clock_khz.0 => "CU_DEVICE_ATTRIBUTE_CLOCK_RATE" "hipDeviceAttributeClockRate",
        of.memory_clock_khz.0 =>
            "CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE" "hipDeviceAttributeMemoryClockRate",
        of.pci[0].0 => "CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID" "hipDeviceAttributePciDomainID",
        of.pci[1].0 => "CU_DEVICE_ATTRIBUTE_PCI_BUS_ID" "hipDeviceAttributePciBusId",
        of.pci[2].0 => "CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID" "hipDeviceAttributePciDeviceId",
        cuda::CAPABILITY_MAJOR.0 => "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR" "",
        cuda::CAPABILITY_MINOR.0 => "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR" "",
        hip::HOST_NATIVE_ATOMICS.0 => "" "hipDeviceAttributeHostNativeAtomicSupported",
    }
}

fn flags() -> Rows {
    rows! {
        sys::STREAM_NON_BLOCKING => "CU_STREAM_NON_BLOCKING" "hipStreamNonBlocking",
        sys::EVENT_BLOCKING_SYNC => "CU_EVENT_BLOCKING_SYNC" "hipEventBlockingSync",
        sys::EVENT_DISABLE_TIMING => "CU_EVENT_DISABLE_TIMING" "hipEventDisableTiming",
        sys::ATTACH_GLOBAL => "CU_MEM_ATTACH_GLOBAL" "hipMemAttachGlobal",
        sys::HOST_ALLOC_PORTABLE => "CU_MEMHOSTALLOC_PORTABLE" "hipHostMallocPortable",
        sys::HOST_ALLOC_MAPPED => "CU_MEMHOSTALLOC_DEVICEMAP" "hipHostMallocMapped",
        sys::HOST_REGISTER_PORTABLE => "CU_MEMHOSTREGISTER_PORTABLE" "hipHostRegisterPortable",
        sys::HOST_REGISTER_MAPPED => "CU_MEMHOSTREGISTER_DEVICEMAP" "hipHostRegisterMapped",
        hip::HOST_ALLOC_COHERENT => "" "hipHostMallocCoherent",
        hip::HOST_ALLOC_NON_COHERENT => "" "hipHostMallocNonCoherent",
        sys::KERNEL_MAX_BLOCK_THREADS =>
            "CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK" "HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK",
        sys::KERNEL_SHARED_BYTES =>
            "CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES" "HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES",
        sys::KERNEL_PRIVATE_BYTES =>
            "CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES" "HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES",
        sys::KERNEL_REGISTERS => "CU_FUNC_ATTRIBUTE_NUM_REGS" "HIP_FUNC_ATTRIBUTE_NUM_REGS",
        sys::LIMIT_STACK_BYTES => "CU_LIMIT_STACK_SIZE" "hipLimitStackSize",
        cuda::KERNEL_MAX_DYNAMIC_SHARED_BYTES => "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES" "",
        sys::LAUNCH_BUFFER_POINTER =>
            "CU_LAUNCH_PARAM_BUFFER_POINTER" "HIP_LAUNCH_PARAM_BUFFER_POINTER",
        sys::LAUNCH_BUFFER_SIZE => "CU_LAUNCH_PARAM_BUFFER_SIZE" "HIP_LAUNCH_PARAM_BUFFER_SIZE",
        cuda::LAUNCH_BUFFER_END => "CU_LAUNCH_PARAM_END" "",
        hip::LAUNCH_BUFFER_END => "" "HIP_LAUNCH_PARAM_END",
        cuda::MEMORY_TYPE_UNIFIED => "CU_MEMORYTYPE_UNIFIED" "",
        hip::COPY_DEFAULT => "" "hipMemcpyDefault",
        cuda::LOCATION_DEVICE => "CU_MEM_LOCATION_TYPE_DEVICE" "",
        cuda::LOCATION_HOST => "CU_MEM_LOCATION_TYPE_HOST" "",
        hip::HOST_DEVICE.0 => "" "hipCpuDeviceId",
        cuda::JIT_ERROR_LOG => "CU_JIT_ERROR_LOG_BUFFER" "",
        cuda::JIT_ERROR_LOG_BYTES => "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES" "",
        size_of::<Status>() => "sizeof(CUresult)" "sizeof(hipError_t)",
        size_of::<sys::Device>() => "sizeof(CUdevice)" "sizeof(hipDevice_t)",
        size_of::<sys::DevicePointer>() => "sizeof(CUdeviceptr)" "sizeof(hipDeviceptr_t)",
        size_of::<Attribute>() => "sizeof(CUdevice_attribute)" "sizeof(hipDeviceAttribute_t)",
        size_of::<[u8; 16]>() => "sizeof(CUuuid)" "sizeof(hipUUID)",
    }
}

fn layouts(api: Api) -> Vec<(i64, String)> {
    let mut list = Vec::new();
    if api == Api::Hip {
        fields! { list, hip::Properties, "hipDeviceProp_tR0600": arch_name "gcnArchName" }
        fields! { list, sys::HipKernelNode, "hipKernelNodeParams":
            block "blockDim", extra "extra", kernel "func", grid "gridDim", params "kernelParams",
            dynamic_shared_bytes "sharedMemBytes"
        }
        fields! { list, sys::HipSetNode, "hipMemsetParams":
            to "dst", element_bytes "elementSize", height "height", pitch "pitch", value "value",
            width "width"
        }
        return list;
    }
    fields! { list, cuda::Location, "CUmemLocation": kind "type", id "id" }
    fields! { list, sys::CudaKernelNode, "CUDA_KERNEL_NODE_PARAMS_v2":
        kernel "func", dynamic_shared_bytes "sharedMemBytes", params "kernelParams", extra "extra",
        library_kernel "kern", context "ctx"
    }
    let shape = [
        (offset_of!(sys::CudaKernelNode, grid), "grid"),
        (offset_of!(sys::CudaKernelNode, block), "block"),
    ];
    for (start, name) in shape {
        let field = |axis| format!("offsetof(CUDA_KERNEL_NODE_PARAMS_v2, {name}Dim{axis})");
        list.extend((start as i64..).step_by(4).zip(["X", "Y", "Z"].map(field)));
    }
    fields! { list, sys::CudaSetNode, "CUDA_MEMSET_NODE_PARAMS":
        to "dst", pitch "pitch", value "value", element_bytes "elementSize", width "width",
        height "height"
    }
    fields! { list, sys::CudaCopyNode, "CUDA_MEMCPY3D":
        from.x_bytes "srcXInBytes", from.y "srcY", from.z "srcZ", from.level "srcLOD",
        from.memory_type "srcMemoryType", from.host "srcHost", from.device "srcDevice",
        from.array "srcArray", from.reserved "reserved0", from.pitch "srcPitch",
        from.height "srcHeight", to.x_bytes "dstXInBytes", to.y "dstY", to.z "dstZ",
        to.level "dstLOD", to.memory_type "dstMemoryType", to.host "dstHost", to.device "dstDevice",
        to.array "dstArray", to.reserved "reserved1", to.pitch "dstPitch", to.height "dstHeight",
        width_bytes "WidthInBytes", height "Height", depth "Depth"
    }
    list
}
