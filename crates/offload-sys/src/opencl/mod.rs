//! The calls of an OpenCL loader, and of the extensions that a platform may add.

mod numbers;

use std::ffi::{c_char, c_void};

pub use numbers::*;

use crate::table::table;
use crate::types::handles;
use crate::{Library, LoadError};

/// The variable that names a loader to use instead of searching.
pub const LIBRARY_VARIABLE: &str = "OFFLOAD_OPENCL_LIBRARY";

/// Opens the library that [`LIBRARY_VARIABLE`] names, or else `libOpenCL.so.1`.
pub fn library() -> Result<Library, LoadError> {
    Library::search(LIBRARY_VARIABLE, &["libOpenCL.so.1".into()])
}

handles! {
    /// `cl_platform_id`.
    Platform;
    /// `cl_device_id`.
    Device;
    /// `cl_context`.
    Context;
    /// `cl_command_queue`.
    Queue;
    /// `cl_event`.
    Event;
    /// `cl_program`.
    Program;
    /// `cl_kernel`.
    Kernel;
}

/// What a call returns, or how far an event has got. Errors are negative.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Status(pub i32);

/// Is told of a context's errors.
pub type ContextCallback = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);
/// Is called when a build ends.
pub type BuildCallback = unsafe extern "C" fn(Program, *mut c_void);
/// Is called when an event has a status, or has failed.
pub type EventCallback = unsafe extern "C" fn(Event, Status, *mut c_void);

table! {
    /// The calls of OpenCL 2.1, which brought SPIR-V.
    Functions {
        platforms = "clGetPlatformIDs":
            fn(room: u32, platforms: *mut Platform, count: *mut u32) -> Status;
        platform_info = "clGetPlatformInfo":
            fn(of: Platform, name: u32, room: usize, value: *mut c_void, size: *mut usize) -> Status;
        extension_function = "clGetExtensionFunctionAddressForPlatform":
            fn(platform: Platform, name: *const c_char) -> *mut c_void;
        devices = "clGetDeviceIDs":
            fn(of: Platform, kinds: u64, room: u32, devices: *mut Device, count: *mut u32) -> Status;
        device_info = "clGetDeviceInfo":
            fn(of: Device, name: u32, room: usize, value: *mut c_void, size: *mut usize) -> Status;

        context_create = "clCreateContext": fn(
            properties: *const isize,
            count: u32,
            devices: *const Device,
            callback: Option<ContextCallback>,
            data: *mut c_void,
            status: *mut Status,
        ) -> Context;
        context_info = "clGetContextInfo":
            fn(of: Context, name: u32, room: usize, value: *mut c_void, size: *mut usize) -> Status;
        context_retain = "clRetainContext": fn(context: Context) -> Status;
        context_release = "clReleaseContext": fn(context: Context) -> Status;

        queue_create = "clCreateCommandQueueWithProperties":
            fn(context: Context, device: Device, properties: *const u64, status: *mut Status) -> Queue;
        queue_info = "clGetCommandQueueInfo":
            fn(of: Queue, name: u32, room: usize, value: *mut c_void, size: *mut usize) -> Status;
        queue_retain = "clRetainCommandQueue": fn(queue: Queue) -> Status;
        queue_release = "clReleaseCommandQueue": fn(queue: Queue) -> Status;
        flush = "clFlush": fn(queue: Queue) -> Status;
        finish = "clFinish": fn(queue: Queue) -> Status;
        marker = "clEnqueueMarkerWithWaitList":
            fn(queue: Queue, count: u32, after: *const Event, event: *mut Event) -> Status;
        barrier = "clEnqueueBarrierWithWaitList":
            fn(queue: Queue, count: u32, after: *const Event, event: *mut Event) -> Status;

        user_event_create = "clCreateUserEvent": fn(context: Context, status: *mut Status) -> Event;
        user_event_set = "clSetUserEventStatus": fn(event: Event, status: Status) -> Status;
        event_callback = "clSetEventCallback":
            fn(event: Event, when: Status, callback: EventCallback, data: *mut c_void) -> Status;
        event_info = "clGetEventInfo":
            fn(of: Event, name: u32, room: usize, value: *mut c_void, size: *mut usize) -> Status;
        event_time = "clGetEventProfilingInfo":
            fn(of: Event, name: u32, room: usize, value: *mut c_void, size: *mut usize) -> Status;
        event_wait = "clWaitForEvents": fn(count: u32, events: *const Event) -> Status;
        event_retain = "clRetainEvent": fn(event: Event) -> Status;
        event_release = "clReleaseEvent": fn(event: Event) -> Status;

        program_from_spirv = "clCreateProgramWithIL":
            fn(context: Context, code: *const c_void, bytes: usize, status: *mut Status) -> Program;
        program_from_binary = "clCreateProgramWithBinary": fn(
            context: Context,
            count: u32,
            devices: *const Device,
            sizes: *const usize,
            binaries: *mut *const u8,
            statuses: *mut Status,
            status: *mut Status,
        ) -> Program;
        program_build = "clBuildProgram": fn(
            program: Program,
            count: u32,
            devices: *const Device,
            options: *const c_char,
            callback: Option<BuildCallback>,
            data: *mut c_void,
        ) -> Status;
        program_info = "clGetProgramInfo":
            fn(of: Program, name: u32, room: usize, value: *mut c_void, size: *mut usize) -> Status;
        build_info = "clGetProgramBuildInfo": fn(
            of: Program,
            device: Device,
            name: u32,
            room: usize,
            value: *mut c_void,
            size: *mut usize,
        ) -> Status;
        program_release = "clReleaseProgram": fn(program: Program) -> Status;

        kernel_create = "clCreateKernel":
            fn(program: Program, name: *const c_char, status: *mut Status) -> Kernel;
        kernel_info = "clGetKernelWorkGroupInfo": fn(
            of: Kernel,
            device: Device,
            name: u32,
            room: usize,
            value: *mut c_void,
            size: *mut usize,
        ) -> Status;
        kernel_release = "clReleaseKernel": fn(kernel: Kernel) -> Status;
        set_argument = "clSetKernelArg":
            fn(kernel: Kernel, index: u32, bytes: usize, value: *const c_void) -> Status;
        set_exec_info = "clSetKernelExecInfo":
            fn(kernel: Kernel, name: u32, bytes: usize, value: *const c_void) -> Status;
        launch = "clEnqueueNDRangeKernel": fn(
            queue: Queue,
            kernel: Kernel,
            axes: u32,
            offset: *const usize,
            global: *const usize,
            local: *const usize,
            count: u32,
            after: *const Event,
            event: *mut Event,
        ) -> Status;

        svm_allocate = "clSVMAlloc":
            fn(context: Context, flags: u64, bytes: usize, align: u32) -> *mut c_void;
        svm_free = "clSVMFree": fn(context: Context, memory: *mut c_void) -> ();
    }
}

/// The two kinds of memory that is known by its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Addressing {
    /// Shared virtual memory, whose calls the loader exports.
    Svm,
    /// `cl_intel_unified_shared_memory`, whose calls a platform gives as extension functions.
    Usm,
}

table! {
    /// The calls that have the same ABI for both kinds of memory.
    Transfers(addressing: Addressing) {
        copy = "clEnqueueSVMMemcpy" | "clEnqueueMemcpyINTEL": fn(
            queue: Queue,
            blocks: u32,
            to: *mut c_void,
            from: *const c_void,
            bytes: usize,
            count: u32,
            after: *const Event,
            event: *mut Event,
        ) -> Status;
        fill = "clEnqueueSVMMemFill" | "clEnqueueMemFillINTEL": fn(
            queue: Queue,
            to: *mut c_void,
            pattern: *const c_void,
            pattern_bytes: usize,
            bytes: usize,
            count: u32,
            after: *const Event,
            event: *mut Event,
        ) -> Status;
        set_address = "clSetKernelArgSVMPointer" | "clSetKernelArgMemPointerINTEL":
            fn(kernel: Kernel, index: u32, address: *const c_void) -> Status;
    }
}

table! {
    /// The calls that allocate and free [unified shared memory](Addressing::Usm).
    Usm {
        host_allocate = "clHostMemAllocINTEL": fn(
            context: Context,
            properties: *const u64,
            bytes: usize,
            align: u32,
            status: *mut Status,
        ) -> *mut c_void;
        device_allocate = "clDeviceMemAllocINTEL": fn(
            context: Context,
            device: Device,
            properties: *const u64,
            bytes: usize,
            align: u32,
            status: *mut Status,
        ) -> *mut c_void;
        shared_allocate = "clSharedMemAllocINTEL": fn(
            context: Context,
            device: Device,
            properties: *const u64,
            bytes: usize,
            align: u32,
            status: *mut Status,
        ) -> *mut c_void;
        free = "clMemFreeINTEL": fn(context: Context, memory: *mut c_void) -> Status;
    }
}
