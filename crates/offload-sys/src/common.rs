//! The calls that have the same ABI and meaning in both drivers.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::table::table;
use crate::{Attribute, Device, DevicePointer, Event, Kernel, Module, Status, Stream};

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
        device_attribute = "cuDeviceGetAttribute" | "hipDeviceGetAttribute":
            fn(value: *mut c_int, attribute: Attribute, device: Device) -> Status;

        allocate = "cuMemAlloc_v2" | "hipMalloc":
            fn(memory: *mut DevicePointer, bytes: usize) -> Status;
        free = "cuMemFree_v2" | "hipFree": fn(memory: DevicePointer) -> Status;
        host_allocate = "cuMemHostAlloc" | "hipHostMalloc":
            fn(memory: *mut *mut c_void, bytes: usize, flags: c_uint) -> Status;
        host_free = "cuMemFreeHost" | "hipHostFree": fn(memory: *mut c_void) -> Status;
        host_device_pointer = "cuMemHostGetDevicePointer_v2" | "hipHostGetDevicePointer":
            fn(mapped: *mut DevicePointer, memory: *mut c_void, flags: c_uint) -> Status;

        upload = "cuMemcpyHtoDAsync_v2" | "hipMemcpyHtoDAsync":
            fn(to: DevicePointer, from: *const c_void, bytes: usize, stream: Stream) -> Status;
        download = "cuMemcpyDtoHAsync_v2" | "hipMemcpyDtoHAsync":
            fn(to: *mut c_void, from: DevicePointer, bytes: usize, stream: Stream) -> Status;
        set_bytes = "cuMemsetD8Async" | "hipMemsetD8Async":
            fn(to: DevicePointer, value: u8, bytes: usize, stream: Stream) -> Status;

        stream_create = "cuStreamCreate" | "hipStreamCreateWithFlags":
            fn(stream: *mut Stream, flags: c_uint) -> Status;
        stream_destroy = "cuStreamDestroy_v2" | "hipStreamDestroy": fn(stream: Stream) -> Status;
        stream_query = "cuStreamQuery" | "hipStreamQuery": fn(stream: Stream) -> Status;
        stream_synchronize = "cuStreamSynchronize" | "hipStreamSynchronize":
            fn(stream: Stream) -> Status;
        stream_wait_event = "cuStreamWaitEvent" | "hipStreamWaitEvent":
            fn(stream: Stream, event: Event, flags: c_uint) -> Status;

        event_create = "cuEventCreate" | "hipEventCreateWithFlags":
            fn(event: *mut Event, flags: c_uint) -> Status;
        event_destroy = "cuEventDestroy_v2" | "hipEventDestroy": fn(event: Event) -> Status;
        event_record = "cuEventRecord" | "hipEventRecord":
            fn(event: Event, stream: Stream) -> Status;
        event_query = "cuEventQuery" | "hipEventQuery": fn(event: Event) -> Status;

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
