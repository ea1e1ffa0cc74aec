//! The calls that have the same ABI and meaning in both drivers.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::table::table;
use crate::{
    Attribute, Device, DevicePointer, Event, Graph, GraphExec, Kernel, Module, Status, Stream,
    StreamCallback,
};

/// Whose names a [`Common`] table is filled by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// The CUDA driver API.
    Cuda = 0,
    /// The HIP runtime API.
    Hip = 1,
}

table! {
    /// The calls that have the same ABI and meaning in both drivers.
    Common(api: Api) {
        init = "cuInit" | "hipInit": fn(flags: c_uint) -> Status;
        version = "cuDriverGetVersion" | "hipRuntimeGetVersion": fn(version: *mut c_int) -> Status;

        device_count = "cuDeviceGetCount" | "hipGetDeviceCount": fn(count: *mut c_int) -> Status;
        device_get = "cuDeviceGet" | "hipDeviceGet":
            fn(device: *mut Device, ordinal: c_int) -> Status;
        device_name = "cuDeviceGetName" | "hipDeviceGetName":
            fn(name: *mut c_char, len: c_int, device: Device) -> Status;
        device_memory = "cuDeviceTotalMem_v2" | "hipDeviceTotalMem":
            fn(bytes: *mut usize, device: Device) -> Status;
        device_uuid = "cuDeviceGetUuid_v2" | "hipDeviceGetUuid":
            fn(uuid: *mut [u8; 16], device: Device) -> Status;
        can_access_peer = "cuDeviceCanAccessPeer" | "hipDeviceCanAccessPeer":
            fn(can: *mut c_int, device: Device, peer: Device) -> Status;
        device_attribute = "cuDeviceGetAttribute" | "hipDeviceGetAttribute":
            fn(value: *mut c_int, attribute: Attribute, device: Device) -> Status;

        allocate = "cuMemAlloc_v2" | "hipMalloc":
            fn(memory: *mut DevicePointer, bytes: usize) -> Status;
        free = "cuMemFree_v2" | "hipFree": fn(memory: DevicePointer) -> Status;
        memory_info = "cuMemGetInfo_v2" | "hipMemGetInfo":
            fn(free: *mut usize, total: *mut usize) -> Status;
        managed_allocate = "cuMemAllocManaged" | "hipMallocManaged":
            fn(memory: *mut DevicePointer, bytes: usize, flags: c_uint) -> Status;
        host_allocate = "cuMemHostAlloc" | "hipHostMalloc":
            fn(memory: *mut *mut c_void, bytes: usize, flags: c_uint) -> Status;
        host_free = "cuMemFreeHost" | "hipHostFree": fn(memory: *mut c_void) -> Status;
        host_register = "cuMemHostRegister_v2" | "hipHostRegister":
            fn(memory: *mut c_void, bytes: usize, flags: c_uint) -> Status;
        host_unregister = "cuMemHostUnregister" | "hipHostUnregister":
            fn(memory: *mut c_void) -> Status;
        host_device_pointer = "cuMemHostGetDevicePointer_v2" | "hipHostGetDevicePointer":
            fn(mapped: *mut DevicePointer, memory: *mut c_void, flags: c_uint) -> Status;

        upload = "cuMemcpyHtoDAsync_v2" | "hipMemcpyHtoDAsync":
            fn(to: DevicePointer, from: *const c_void, bytes: usize, stream: Stream) -> Status;
        download = "cuMemcpyDtoHAsync_v2" | "hipMemcpyDtoHAsync":
            fn(to: *mut c_void, from: DevicePointer, bytes: usize, stream: Stream) -> Status;
        set_bytes = "cuMemsetD8Async" | "hipMemsetD8Async":
            fn(to: DevicePointer, value: u8, bytes: usize, stream: Stream) -> Status;
        set_pairs = "cuMemsetD16Async" | "hipMemsetD16Async":
            fn(to: DevicePointer, value: u16, count: usize, stream: Stream) -> Status;
        set_words = "cuMemsetD32Async" | "hipMemsetD32Async":
            fn(to: DevicePointer, value: u32, count: usize, stream: Stream) -> Status;

        stream_create = "cuStreamCreate" | "hipStreamCreateWithFlags":
            fn(stream: *mut Stream, flags: c_uint) -> Status;
        stream_destroy = "cuStreamDestroy_v2" | "hipStreamDestroy": fn(stream: Stream) -> Status;
        stream_query = "cuStreamQuery" | "hipStreamQuery": fn(stream: Stream) -> Status;
        stream_synchronize = "cuStreamSynchronize" | "hipStreamSynchronize":
            fn(stream: Stream) -> Status;
        stream_wait_event = "cuStreamWaitEvent" | "hipStreamWaitEvent":
            fn(stream: Stream, event: Event, flags: c_uint) -> Status;
        stream_add_callback = "cuStreamAddCallback" | "hipStreamAddCallback":
            fn(stream: Stream, callback: StreamCallback, data: *mut c_void, flags: c_uint) -> Status;

        event_create = "cuEventCreate" | "hipEventCreateWithFlags":
            fn(event: *mut Event, flags: c_uint) -> Status;
        event_destroy = "cuEventDestroy_v2" | "hipEventDestroy": fn(event: Event) -> Status;
        event_record = "cuEventRecord" | "hipEventRecord":
            fn(event: Event, stream: Stream) -> Status;
        event_query = "cuEventQuery" | "hipEventQuery": fn(event: Event) -> Status;
        event_synchronize = "cuEventSynchronize" | "hipEventSynchronize":
            fn(event: Event) -> Status;
        event_elapsed = "cuEventElapsedTime" | "hipEventElapsedTime":
            fn(milliseconds: *mut f32, start: Event, end: Event) -> Status;

        module_load = "cuModuleLoadDataEx" | "hipModuleLoadDataEx": fn(
            module: *mut Module,
            image: *const c_void,
            option_count: c_uint,
            options: *mut c_int,
            values: *mut *mut c_void,
        ) -> Status;
        module_unload = "cuModuleUnload" | "hipModuleUnload": fn(module: Module) -> Status;
        module_kernel = "cuModuleGetFunction" | "hipModuleGetFunction":
            fn(kernel: *mut Kernel, module: Module, name: *const c_char) -> Status;
        module_global = "cuModuleGetGlobal_v2" | "hipModuleGetGlobal": fn(
            address: *mut DevicePointer,
            bytes: *mut usize,
            module: Module,
            name: *const c_char,
        ) -> Status;
        occupancy = "cuOccupancyMaxActiveBlocksPerMultiprocessor"
            | "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor":
            fn(blocks: *mut c_int, kernel: Kernel, threads: c_int, shared_bytes: usize) -> Status;
        kernel_attribute = "cuFuncGetAttribute" | "hipFuncGetAttribute":
            fn(value: *mut c_int, attribute: c_int, kernel: Kernel) -> Status;
        launch = "cuLaunchKernel" | "hipModuleLaunchKernel": fn(
            kernel: Kernel,
            grid_x: c_uint,
            grid_y: c_uint,
            grid_z: c_uint,
            block_x: c_uint,
            block_y: c_uint,
            block_z: c_uint,
            dynamic_shared_bytes: c_uint,
            stream: Stream,
            params: *mut *mut c_void,
            extra: *mut *mut c_void,
        ) -> Status;
    }
}

table! {
    /// The calls for graphs that are the same in both drivers. A driver may lack them.
    Graphs(api: Api) {
        create = "cuGraphCreate" | "hipGraphCreate": fn(graph: *mut Graph, flags: c_uint) -> Status;
        destroy = "cuGraphDestroy" | "hipGraphDestroy": fn(graph: Graph) -> Status;
        instantiate = "cuGraphInstantiateWithFlags" | "hipGraphInstantiateWithFlags":
            fn(instance: *mut GraphExec, graph: Graph, flags: u64) -> Status;
        destroy_instance = "cuGraphExecDestroy" | "hipGraphExecDestroy":
            fn(instance: GraphExec) -> Status;
        launch = "cuGraphLaunch" | "hipGraphLaunch":
            fn(instance: GraphExec, stream: Stream) -> Status;
    }
}

table! {
    /// The calls for the limits of the current context or device. A driver may lack them.
    Limits(api: Api) {
        get = "cuCtxGetLimit" | "hipDeviceGetLimit": fn(value: *mut usize, limit: c_int) -> Status;
        set = "cuCtxSetLimit" | "hipDeviceSetLimit": fn(limit: c_int, value: usize) -> Status;
    }
}
