//! Compares the bindings with `cuda-driver-sys` and `hip-sys`, which were generated from older
//! headers. Only their types are used, so nothing is linked.

use std::any::type_name;
use std::mem::offset_of;

use cuda_driver_sys as cu;
use hip_sys::hiprt;
use offload_sys::{self as sys, Api, Attributes, Status, cuda, hip};

use crate::bindings::{Signature, signatures};

/// The size of each parameter and of the result, and whether it is a pointer.
trait Shape {
    fn shape() -> Vec<(usize, bool)>;
}

macro_rules! shapes {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<R, $first, $($rest),*> Shape for unsafe extern "C" fn($first, $($rest),*) -> R {
            fn shape() -> Vec<(usize, bool)> {
                vec![part::<$first>(), $(part::<$rest>(),)* part::<R>()]
            }
        }
        shapes!($($rest)*);
    };
}

shapes!(A B C D E F G H I J K);

fn part<T>() -> (usize, bool) {
    (size_of::<T>(), type_name::<T>().starts_with('*'))
}

fn compare<F: Shape>(api: Api, name: &str, _theirs: impl FnOnce() -> F) {
    let Signature { parameters, result, .. } =
        signatures(api).find(|ours| ours.name == name).unwrap();
    let (ours, theirs) = (Vec::from_iter(parameters.iter().chain([&result])), F::shape());
    assert_eq!(ours.len(), theirs.len(), "{name}");
    for (&&ours, (size, is_pointer)) in ours.iter().zip(theirs) {
        let expected = match ours {
            "u8" => (1, false),
            "u16" => (2, false),
            "c_int" | "c_uint" | "u32" | "Attribute" | "Device" | "Status" => (4, false),
            "usize" | "u64" | "StreamCallback" => (8, false),
            "DevicePointer" => (8, api == Api::Hip),
            _ => (8, true),
        };
        assert_eq!((size, is_pointer), expected, "{ours} in {name}");
    }
}

/// Each row has a blank for each parameter, and then the functions with that many.
macro_rules! compare {
    ($api:expr, $module:ident: $($blanks:tt $($name:ident)+;)*) => {$($(
        compare($api, stringify!($name), || $module::$name as unsafe extern "C" fn $blanks -> _);
    )+)*};
}

#[test]
fn the_functions_agree() {
    compare! { Api::Cuda, cu:
        (_) cuInit cuDriverGetVersion cuDeviceGetCount cuMemFree_v2 cuMemFreeHost
            cuStreamDestroy_v2 cuStreamQuery cuStreamSynchronize cuEventDestroy_v2 cuEventQuery
            cuEventSynchronize cuModuleUnload cuGraphDestroy cuGraphExecDestroy cuCtxGetCurrent
            cuCtxSetCurrent cuMemHostUnregister;
        (_, _) cuDeviceGet cuDeviceTotalMem_v2 cuMemAlloc_v2 cuMemGetInfo_v2 cuStreamCreate
            cuEventCreate cuEventRecord cuGraphCreate cuGraphLaunch cuGetErrorName
            cuDevicePrimaryCtxRetain cuCtxEnablePeerAccess cuCtxGetLimit cuCtxSetLimit
            cuMemcpy3DAsync_v2;
        (_, _, _) cuDeviceGetName cuDeviceCanAccessPeer cuDeviceGetAttribute cuMemAllocManaged
            cuMemHostAlloc cuMemHostGetDevicePointer_v2 cuStreamWaitEvent cuEventElapsedTime
            cuModuleGetFunction cuFuncGetAttribute cuFuncSetAttribute cuMemHostRegister_v2;
        (_, _, _, _) cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemsetD8Async cuMemsetD16Async
            cuMemsetD32Async cuStreamAddCallback cuModuleGetGlobal_v2
            cuOccupancyMaxActiveBlocksPerMultiprocessor cuMemcpyAsync;
        (_, _, _, _, _) cuModuleLoadDataEx;
        (_, _, _, _, _, _) cuGraphAddMemcpyNode cuGraphAddMemsetNode;
        (_, _, _, _, _, _, _, _, _, _, _) cuLaunchKernel;
    }
    compare! { Api::Hip, hiprt:
        (_) hipInit hipRuntimeGetVersion hipGetDeviceCount hipFree hipHostFree hipStreamDestroy
            hipStreamQuery hipStreamSynchronize hipEventDestroy hipEventQuery
            hipEventSynchronize hipModuleUnload hipGraphDestroy hipGraphExecDestroy
            hipGetErrorName hipGetDevice hipSetDevice hipHostUnregister;
        (_, _) hipDeviceGet hipDeviceTotalMem hipDeviceGetUuid hipMalloc hipMemGetInfo
            hipStreamCreateWithFlags hipEventCreateWithFlags hipEventRecord hipGraphCreate
            hipGraphLaunch hipDeviceEnablePeerAccess;
        (_, _, _) hipDeviceGetName hipDeviceCanAccessPeer hipDeviceGetAttribute hipMallocManaged
            hipHostMalloc hipHostGetDevicePointer hipStreamWaitEvent hipEventElapsedTime
            hipModuleGetFunction hipFuncGetAttribute hipGraphInstantiateWithFlags
            hipGraphExecKernelNodeSetParams hipHostRegister;
        (_, _, _, _) hipMemcpyHtoDAsync hipMemcpyDtoHAsync hipMemsetD8Async hipMemsetD16Async
            hipMemsetD32Async hipStreamAddCallback hipModuleGetGlobal
            hipModuleOccupancyMaxActiveBlocksPerMultiprocessor;
        (_, _, _, _, _) hipModuleLoadDataEx hipMemcpyAsync hipGraphAddKernelNode
            hipGraphAddMemsetNode;
        (_, _, _, _, _, _, _, _) hipGraphAddMemcpyNode1D hipMemcpy2DAsync;
        (_, _, _, _, _, _, _, _, _, _, _) hipModuleLaunchKernel;
    }
}

fn numbers(attributes: Attributes) -> Vec<i32> {
    let Attributes { block_threads, block, grid, shared_bytes, lanes, multiprocessors, .. } =
        attributes;
    let rest = [block_threads, shared_bytes, lanes, multiprocessors, attributes.managed];
    let clocks = [attributes.clock_khz, attributes.memory_clock_khz];
    [&block[..], &grid, &rest, &[attributes.concurrent_managed], &clocks]
        .concat()
        .iter()
        .map(|it| it.0)
        .collect()
}

const STATUSES: [Status; 11] = [
    Status::SUCCESS,
    Status::INVALID_VALUE,
    Status::OUT_OF_MEMORY,
    Status::NO_DEVICE,
    Status::INVALID_DEVICE,
    Status::INVALID_IMAGE,
    Status::NO_BINARY_FOR_GPU,
    Status::NOT_FOUND,
    Status::NOT_READY,
    Status::PEER_ALREADY_ENABLED,
    Status::FAULTS[0],
];

#[test]
fn cudas_numbers_and_structs_agree() {
    use cu::CUdevice_attribute_enum::*;
    use cu::cudaError_enum::*;
    let attributes = [
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        CU_DEVICE_ATTRIBUTE_WARP_SIZE,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
        CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
        CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
        CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
        CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
    ];
    assert_eq!(numbers(cuda::ATTRIBUTES), attributes.map(|number| number as i32));
    let statuses = [
        CUDA_SUCCESS,
        CUDA_ERROR_INVALID_VALUE,
        CUDA_ERROR_OUT_OF_MEMORY,
        CUDA_ERROR_NO_DEVICE,
        CUDA_ERROR_INVALID_DEVICE,
        CUDA_ERROR_INVALID_IMAGE,
        CUDA_ERROR_NO_BINARY_FOR_GPU,
        CUDA_ERROR_NOT_FOUND,
        CUDA_ERROR_NOT_READY,
        CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED,
        CUDA_ERROR_ILLEGAL_ADDRESS,
    ];
    assert_eq!(STATUSES, statuses.map(|number| Status(number as i32)));

    assert_eq!(size_of::<sys::CudaCopyNode>(), size_of::<cu::CUDA_MEMCPY3D>());
    assert_eq!(offset_of!(sys::CudaCopyNode, to.device), offset_of!(cu::CUDA_MEMCPY3D, dstDevice));
    assert_eq!(size_of::<sys::CudaSetNode>(), size_of::<cu::CUDA_MEMSET_NODE_PARAMS>());
    assert_eq!(
        offset_of!(sys::CudaKernelNode, extra),
        offset_of!(cu::CUDA_KERNEL_NODE_PARAMS, extra)
    );
}

#[test]
fn hips_numbers_and_structs_agree() {
    use hiprt::hipDeviceAttribute_t::*;
    use hiprt::hipError_t::*;
    let attributes = [
        hipDeviceAttributeMaxBlockDimX,
        hipDeviceAttributeMaxBlockDimY,
        hipDeviceAttributeMaxBlockDimZ,
        hipDeviceAttributeMaxGridDimX,
        hipDeviceAttributeMaxGridDimY,
        hipDeviceAttributeMaxGridDimZ,
        hipDeviceAttributeMaxThreadsPerBlock,
        hipDeviceAttributeMaxSharedMemoryPerBlock,
        hipDeviceAttributeWarpSize,
        hipDeviceAttributeMultiprocessorCount,
        hipDeviceAttributeManagedMemory,
        hipDeviceAttributeConcurrentManagedAccess,
        hipDeviceAttributeClockRate,
        hipDeviceAttributeMemoryClockRate,
    ];
    assert_eq!(numbers(hip::ATTRIBUTES), attributes.map(|number| number as i32));
    let statuses = [
        hipSuccess,
        hipErrorInvalidValue,
        hipErrorOutOfMemory,
        hipErrorNoDevice,
        hipErrorInvalidDevice,
        hipErrorInvalidImage,
        hipErrorNoBinaryForGpu,
        hipErrorNotFound,
        hipErrorNotReady,
        hipErrorPeerAccessAlreadyEnabled,
        hipErrorIllegalAddress,
    ];
    assert_eq!(STATUSES, statuses.map(|number| Status(number as i32)));

    assert_eq!(size_of::<sys::HipKernelNode>(), size_of::<hiprt::hipKernelNodeParams>());
    assert_eq!(
        offset_of!(sys::HipKernelNode, params),
        offset_of!(hiprt::hipKernelNodeParams, kernelParams)
    );
    assert_eq!(size_of::<sys::HipSetNode>(), size_of::<hiprt::hipMemsetParams>());
    assert_eq!(offset_of!(sys::HipSetNode, value), offset_of!(hiprt::hipMemsetParams, value));
}
