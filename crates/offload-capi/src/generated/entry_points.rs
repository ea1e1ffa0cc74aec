//! The exported functions.
// Generated from crates/offload-tblgen/api.toml by `cargo xtask generate`. Do not edit.
#![allow(unsafe_code, unused_unsafe, non_snake_case)]
#![allow(clippy::undocumented_unsafe_blocks, reason = "the caller keeps the header's rules")]
#![allow(clippy::manual_is_multiple_of, reason = "conditions are written as in C")]

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use super::types::*;
use crate::enumeration::Raw;
use crate::error::refuse_if;
use crate::trace::{pointee, show, text};
use crate::{call, functions};

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olInit() -> *const ErrorStruct {
    unsafe { olInitWithCodeLoc(ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olInitWithCodeLoc(
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::init()
    };
    let inputs = || unsafe { show(&[]) };
    unsafe { call::run("olInit", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olShutDown() -> *const ErrorStruct {
    unsafe { olShutDownWithCodeLoc(ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olShutDownWithCodeLoc(
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        functions::shut_down()
    };
    let inputs = || unsafe { show(&[]) };
    unsafe { call::run("olShutDown", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olIterateDevices(
    callback: Option<DeviceIterateCb>,
    user_data: *mut c_void) -> *const ErrorStruct {
    unsafe { olIterateDevicesWithCodeLoc(callback, user_data, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olIterateDevicesWithCodeLoc(
    callback: Option<DeviceIterateCb>,
    user_data: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(callback.is_none(), Errc::InvalidNullPointer, "Callback is null")?;
        functions::iterate_devices(callback.unwrap_unchecked(), user_data)
    };
    let inputs = || unsafe { show(&[
        ("Callback", &callback.map_or(ptr::null(), |it| it as *const c_void)),
        ("UserData", &user_data)]) };
    unsafe { call::run("olIterateDevices", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemAlloc(
    device: DeviceHandle,
    r#type: Raw<AllocType>,
    size: usize,
    allocation_out: *mut *mut c_void) -> *const ErrorStruct {
    unsafe { olMemAllocWithCodeLoc(device, r#type, size, allocation_out, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemAllocWithCodeLoc(
    device: DeviceHandle,
    r#type: Raw<AllocType>,
    size: usize,
    allocation_out: *mut *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            size == 0,
            Errc::InvalidSize,
            "Size == 0. An allocation needs at least one byte.")?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(allocation_out.is_null(), Errc::InvalidNullPointer, "AllocationOut is null")?;
        let output = functions::mem_alloc(device, r#type.get()?, size)?;
        allocation_out.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[("Device", &device), ("Type", &r#type), ("Size", &size)]) };
    unsafe { call::run("olMemAlloc", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemFree(address: *mut c_void) -> *const ErrorStruct {
    unsafe { olMemFreeWithCodeLoc(address, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemFreeWithCodeLoc(
    address: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(address.is_null(), Errc::InvalidNullPointer, "Address is null")?;
        functions::mem_free(address)
    };
    let inputs = || unsafe { show(&[("Address", &address)]) };
    unsafe { call::run("olMemFree", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemRegister(
    device: DeviceHandle,
    ptr: *mut c_void,
    size: usize,
    flags: MemoryRegisterFlags,
    pinned_ptr: *mut *mut c_void) -> *const ErrorStruct {
    unsafe { olMemRegisterWithCodeLoc(device, ptr, size, flags, pinned_ptr, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemRegisterWithCodeLoc(
    device: DeviceHandle,
    ptr: *mut c_void,
    size: usize,
    flags: MemoryRegisterFlags,
    pinned_ptr: *mut *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(size == 0, Errc::InvalidSize, "Size == 0. A range needs at least one byte.")?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(ptr.is_null(), Errc::InvalidNullPointer, "Ptr is null")?;
        refuse_if(pinned_ptr.is_null(), Errc::InvalidNullPointer, "PinnedPtr is null")?;
        let output = functions::mem_register(device, ptr, size, flags)?;
        pinned_ptr.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[
        ("Device", &device),
        ("Ptr", &ptr),
        ("Size", &size),
        ("Flags", &flags)]) };
    unsafe { call::run("olMemRegister", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemUnregister(
    device: DeviceHandle,
    ptr: *mut c_void) -> *const ErrorStruct {
    unsafe { olMemUnregisterWithCodeLoc(device, ptr, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemUnregisterWithCodeLoc(
    device: DeviceHandle,
    ptr: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(ptr.is_null(), Errc::InvalidNullPointer, "Ptr is null")?;
        functions::mem_unregister(device, ptr)
    };
    let inputs = || unsafe { show(&[("Device", &device), ("Ptr", &ptr)]) };
    unsafe { call::run("olMemUnregister", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemcpy(
    queue: QueueHandle,
    dst_ptr: *mut c_void,
    dst_device: DeviceHandle,
    src_ptr: *const c_void,
    src_device: DeviceHandle,
    size: usize) -> *const ErrorStruct {
    unsafe { olMemcpyWithCodeLoc(
        queue,
        dst_ptr,
        dst_device,
        src_ptr,
        src_device,
        size,
        ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemcpyWithCodeLoc(
    queue: QueueHandle,
    dst_ptr: *mut c_void,
    dst_device: DeviceHandle,
    src_ptr: *const c_void,
    src_device: DeviceHandle,
    size: usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(dst_device.is_null(), Errc::InvalidNullHandle, "DstDevice is null")?;
        refuse_if(src_device.is_null(), Errc::InvalidNullHandle, "SrcDevice is null")?;
        refuse_if(dst_ptr.is_null(), Errc::InvalidNullPointer, "DstPtr is null")?;
        refuse_if(src_ptr.is_null(), Errc::InvalidNullPointer, "SrcPtr is null")?;
        functions::memcpy(queue.non_null(), dst_ptr, dst_device, src_ptr, src_device, size)
    };
    let inputs = || unsafe { show(&[
        ("Queue", &queue),
        ("DstPtr", &dst_ptr),
        ("DstDevice", &dst_device),
        ("SrcPtr", &src_ptr),
        ("SrcDevice", &src_device),
        ("Size", &size)]) };
    unsafe { call::run("olMemcpy", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemFill(
    queue: QueueHandle,
    ptr: *mut c_void,
    pattern_size: usize,
    pattern_ptr: *const c_void,
    fill_size: usize) -> *const ErrorStruct {
    unsafe { olMemFillWithCodeLoc(queue, ptr, pattern_size, pattern_ptr, fill_size, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemFillWithCodeLoc(
    queue: QueueHandle,
    ptr: *mut c_void,
    pattern_size: usize,
    pattern_ptr: *const c_void,
    fill_size: usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            pattern_size == 0,
            Errc::InvalidSize,
            "PatternSize == 0. A pattern needs at least one byte.")?;
        refuse_if(
            fill_size % pattern_size != 0,
            Errc::InvalidSize,
            "FillSize % PatternSize != 0. The pattern must fit a whole number of times.")?;
        refuse_if(ptr.is_null(), Errc::InvalidNullPointer, "Ptr is null")?;
        refuse_if(pattern_ptr.is_null(), Errc::InvalidNullPointer, "PatternPtr is null")?;
        functions::mem_fill(queue.non_null(), ptr, pattern_size, pattern_ptr, fill_size)
    };
    let inputs = || unsafe { show(&[
        ("Queue", &queue),
        ("Ptr", &ptr),
        ("PatternSize", &pattern_size),
        ("PatternPtr", &pattern_ptr),
        ("FillSize", &fill_size)]) };
    unsafe { call::run("olMemFill", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCreateQueue(
    device: DeviceHandle,
    queue: *mut QueueHandle) -> *const ErrorStruct {
    unsafe { olCreateQueueWithCodeLoc(device, queue, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCreateQueueWithCodeLoc(
    device: DeviceHandle,
    queue: *mut QueueHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(queue.is_null(), Errc::InvalidNullPointer, "Queue is null")?;
        let output = functions::create_queue(device)?;
        queue.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[("Device", &device)]) };
    unsafe { call::run("olCreateQueue", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olDestroyQueue(queue: QueueHandle) -> *const ErrorStruct {
    unsafe { olDestroyQueueWithCodeLoc(queue, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olDestroyQueueWithCodeLoc(
    queue: QueueHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        functions::destroy_queue(queue)
    };
    let inputs = || unsafe { show(&[("Queue", &queue)]) };
    unsafe { call::run("olDestroyQueue", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olSyncQueue(queue: QueueHandle) -> *const ErrorStruct {
    unsafe { olSyncQueueWithCodeLoc(queue, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olSyncQueueWithCodeLoc(
    queue: QueueHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        functions::sync_queue(queue)
    };
    let inputs = || unsafe { show(&[("Queue", &queue)]) };
    unsafe { call::run("olSyncQueue", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olLaunchHostFunction(
    queue: QueueHandle,
    callback: Option<HostFunctionCb>,
    user_data: *mut c_void) -> *const ErrorStruct {
    unsafe { olLaunchHostFunctionWithCodeLoc(queue, callback, user_data, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olLaunchHostFunctionWithCodeLoc(
    queue: QueueHandle,
    callback: Option<HostFunctionCb>,
    user_data: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        refuse_if(callback.is_none(), Errc::InvalidNullPointer, "Callback is null")?;
        functions::launch_host_function(queue, callback.unwrap_unchecked(), user_data)
    };
    let inputs = || unsafe { show(&[
        ("Queue", &queue),
        ("Callback", &callback.map_or(ptr::null(), |it| it as *const c_void)),
        ("UserData", &user_data)]) };
    unsafe { call::run("olLaunchHostFunction", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCreateEvent(
    queue: QueueHandle,
    event: *mut EventHandle) -> *const ErrorStruct {
    unsafe { olCreateEventWithCodeLoc(queue, event, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCreateEventWithCodeLoc(
    queue: QueueHandle,
    event: *mut EventHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        refuse_if(event.is_null(), Errc::InvalidNullPointer, "Event is null")?;
        let output = functions::create_event(queue)?;
        event.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[("Queue", &queue)]) };
    unsafe { call::run("olCreateEvent", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olDestroyEvent(event: EventHandle) -> *const ErrorStruct {
    unsafe { olDestroyEventWithCodeLoc(event, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olDestroyEventWithCodeLoc(
    event: EventHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(event.is_null(), Errc::InvalidNullHandle, "Event is null")?;
        functions::destroy_event(event)
    };
    let inputs = || unsafe { show(&[("Event", &event)]) };
    unsafe { call::run("olDestroyEvent", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olSyncEvent(event: EventHandle) -> *const ErrorStruct {
    unsafe { olSyncEventWithCodeLoc(event, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olSyncEventWithCodeLoc(
    event: EventHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(event.is_null(), Errc::InvalidNullHandle, "Event is null")?;
        functions::sync_event(event)
    };
    let inputs = || unsafe { show(&[("Event", &event)]) };
    unsafe { call::run("olSyncEvent", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olWaitEvents(
    queue: QueueHandle,
    events: *mut EventHandle,
    num_events: usize) -> *const ErrorStruct {
    unsafe { olWaitEventsWithCodeLoc(queue, events, num_events, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olWaitEventsWithCodeLoc(
    queue: QueueHandle,
    events: *mut EventHandle,
    num_events: usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        refuse_if(events.is_null(), Errc::InvalidNullPointer, "Events is null")?;
        functions::wait_events(queue, events, num_events)
    };
    let inputs = || unsafe { show(&[
        ("Queue", &queue),
        ("Events", &events),
        ("NumEvents", &num_events)]) };
    unsafe { call::run("olWaitEvents", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCreateProgram(
    device: DeviceHandle,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ProgramHandle) -> *const ErrorStruct {
    unsafe { olCreateProgramWithCodeLoc(device, prog_data, prog_data_size, program, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCreateProgramWithCodeLoc(
    device: DeviceHandle,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ProgramHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(prog_data.is_null(), Errc::InvalidNullPointer, "ProgData is null")?;
        refuse_if(program.is_null(), Errc::InvalidNullPointer, "Program is null")?;
        let output = functions::create_program(device, prog_data, prog_data_size)?;
        program.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[
        ("Device", &device),
        ("ProgData", &prog_data),
        ("ProgDataSize", &prog_data_size)]) };
    unsafe { call::run("olCreateProgram", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olIsValidBinary(
    device: DeviceHandle,
    prog_data: *const c_void,
    prog_data_size: usize,
    valid: *mut bool) -> *const ErrorStruct {
    unsafe { olIsValidBinaryWithCodeLoc(device, prog_data, prog_data_size, valid, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olIsValidBinaryWithCodeLoc(
    device: DeviceHandle,
    prog_data: *const c_void,
    prog_data_size: usize,
    valid: *mut bool,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(prog_data.is_null(), Errc::InvalidNullPointer, "ProgData is null")?;
        refuse_if(valid.is_null(), Errc::InvalidNullPointer, "Valid is null")?;
        let output = functions::is_valid_binary(device, prog_data, prog_data_size)?;
        valid.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[
        ("Device", &device),
        ("ProgData", &prog_data),
        ("ProgDataSize", &prog_data_size)]) };
    unsafe { call::run("olIsValidBinary", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olDestroyProgram(program: ProgramHandle) -> *const ErrorStruct {
    unsafe { olDestroyProgramWithCodeLoc(program, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olDestroyProgramWithCodeLoc(
    program: ProgramHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(program.is_null(), Errc::InvalidNullHandle, "Program is null")?;
        functions::destroy_program(program)
    };
    let inputs = || unsafe { show(&[("Program", &program)]) };
    unsafe { call::run("olDestroyProgram", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetSymbol(
    program: ProgramHandle,
    name: *const c_char,
    kind: Raw<SymbolKind>,
    symbol: *mut SymbolHandle) -> *const ErrorStruct {
    unsafe { olGetSymbolWithCodeLoc(program, name, kind, symbol, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetSymbolWithCodeLoc(
    program: ProgramHandle,
    name: *const c_char,
    kind: Raw<SymbolKind>,
    symbol: *mut SymbolHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(program.is_null(), Errc::InvalidNullHandle, "Program is null")?;
        refuse_if(name.is_null(), Errc::InvalidNullPointer, "Name is null")?;
        refuse_if(symbol.is_null(), Errc::InvalidNullPointer, "Symbol is null")?;
        let output = functions::get_symbol(program, CStr::from_ptr(name), kind.get()?)?;
        symbol.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[
        ("Program", &program),
        ("Name", &text(name)),
        ("Kind", &kind)]) };
    unsafe { call::run("olGetSymbol", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCalculateOptimalOccupancy(
    device: DeviceHandle,
    kernel: SymbolHandle,
    shared_memory: usize,
    group_size: *mut usize) -> *const ErrorStruct {
    unsafe { olCalculateOptimalOccupancyWithCodeLoc(
        device,
        kernel,
        shared_memory,
        group_size,
        ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCalculateOptimalOccupancyWithCodeLoc(
    device: DeviceHandle,
    kernel: SymbolHandle,
    shared_memory: usize,
    group_size: *mut usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(kernel.is_null(), Errc::InvalidNullHandle, "Kernel is null")?;
        refuse_if(group_size.is_null(), Errc::InvalidNullPointer, "GroupSize is null")?;
        let output = functions::calculate_optimal_occupancy(device, kernel, shared_memory)?;
        group_size.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[
        ("Device", &device),
        ("Kernel", &kernel),
        ("SharedMemory", &shared_memory)]) };
    unsafe { call::run("olCalculateOptimalOccupancy", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olLaunchKernel(
    queue: QueueHandle,
    device: DeviceHandle,
    kernel: SymbolHandle,
    arguments_data: *const c_void,
    arguments_size: usize,
    launch_size_args: *const KernelLaunchSizeArgs) -> *const ErrorStruct {
    unsafe { olLaunchKernelWithCodeLoc(
        queue,
        device,
        kernel,
        arguments_data,
        arguments_size,
        launch_size_args,
        ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olLaunchKernelWithCodeLoc(
    queue: QueueHandle,
    device: DeviceHandle,
    kernel: SymbolHandle,
    arguments_data: *const c_void,
    arguments_size: usize,
    launch_size_args: *const KernelLaunchSizeArgs,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            arguments_size > 0 && arguments_data.is_null(),
            Errc::InvalidArgument,
            "ArgumentsSize > 0 && ArgumentsData == NULL. The arguments have a size but no address.")?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(kernel.is_null(), Errc::InvalidNullHandle, "Kernel is null")?;
        refuse_if(launch_size_args.is_null(), Errc::InvalidNullPointer, "LaunchSizeArgs is null")?;
        functions::launch_kernel(
            queue.non_null(),
            device,
            kernel,
            arguments_data,
            arguments_size,
            &launch_size_args.read_unaligned())
    };
    let inputs = || unsafe { show(&[
        ("Queue", &queue),
        ("Device", &device),
        ("Kernel", &kernel),
        ("ArgumentsData", &arguments_data),
        ("ArgumentsSize", &arguments_size),
        ("LaunchSizeArgs", &pointee(launch_size_args))]) };
    unsafe { call::run("olLaunchKernel", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemAllocAligned(
    device: DeviceHandle,
    r#type: Raw<AllocType>,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void) -> *const ErrorStruct {
    unsafe { olMemAllocAlignedWithCodeLoc(
        device,
        r#type,
        size,
        alignment,
        allocation_out,
        ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemAllocAlignedWithCodeLoc(
    device: DeviceHandle,
    r#type: Raw<AllocType>,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            size == 0,
            Errc::InvalidSize,
            "Size == 0. An allocation needs at least one byte.")?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(allocation_out.is_null(), Errc::InvalidNullPointer, "AllocationOut is null")?;
        let output = functions::mem_alloc_aligned(device, r#type.get()?, size, alignment)?;
        allocation_out.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[
        ("Device", &device),
        ("Type", &r#type),
        ("Size", &size),
        ("Alignment", &alignment)]) };
    unsafe { call::run("olMemAllocAligned", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemPrefetch(
    queue: QueueHandle,
    count: usize,
    mems: *mut *const c_void,
    sizes: *const usize,
    flags: MemMigrationFlags) -> *const ErrorStruct {
    unsafe { olMemPrefetchWithCodeLoc(queue, count, mems, sizes, flags, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olMemPrefetchWithCodeLoc(
    queue: QueueHandle,
    count: usize,
    mems: *mut *const c_void,
    sizes: *const usize,
    flags: MemMigrationFlags,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            count > 0 && mems.is_null(),
            Errc::InvalidNullPointer,
            "Count > 0 && Mems == NULL. The ranges have no starts.")?;
        refuse_if(
            count > 0 && sizes.is_null(),
            Errc::InvalidNullPointer,
            "Count > 0 && Sizes == NULL. The ranges have no sizes.")?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        functions::mem_prefetch(queue, count, mems, sizes, flags)
    };
    let inputs = || unsafe { show(&[
        ("Queue", &queue),
        ("Count", &count),
        ("Mems", &mems),
        ("Sizes", &sizes),
        ("Flags", &flags)]) };
    unsafe { call::run("olMemPrefetch", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olQueryQueue(
    queue: QueueHandle,
    is_queue_work_completed: *mut bool) -> *const ErrorStruct {
    unsafe { olQueryQueueWithCodeLoc(queue, is_queue_work_completed, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olQueryQueueWithCodeLoc(
    queue: QueueHandle,
    is_queue_work_completed: *mut bool,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        let output = functions::query_queue(queue)?;
        if !is_queue_work_completed.is_null() {
            is_queue_work_completed.write_unaligned(output);
        }
        Ok(output)
    };
    let inputs = || unsafe { show(&[("Queue", &queue)]) };
    unsafe { call::run("olQueryQueue", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCreateEventWithFlags(
    queue: QueueHandle,
    flags: Raw<EventFlags>,
    event: *mut EventHandle) -> *const ErrorStruct {
    unsafe { olCreateEventWithFlagsWithCodeLoc(queue, flags, event, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olCreateEventWithFlagsWithCodeLoc(
    queue: QueueHandle,
    flags: Raw<EventFlags>,
    event: *mut EventHandle,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        refuse_if(event.is_null(), Errc::InvalidNullPointer, "Event is null")?;
        let output = functions::create_event_with_flags(queue, flags.get()?)?;
        event.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[("Queue", &queue), ("Flags", &flags)]) };
    unsafe { call::run("olCreateEventWithFlags", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetEventElapsedTime(
    start_event: EventHandle,
    end_event: EventHandle,
    elapsed_time: *mut f32) -> *const ErrorStruct {
    unsafe { olGetEventElapsedTimeWithCodeLoc(start_event, end_event, elapsed_time, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetEventElapsedTimeWithCodeLoc(
    start_event: EventHandle,
    end_event: EventHandle,
    elapsed_time: *mut f32,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(start_event.is_null(), Errc::InvalidNullHandle, "StartEvent is null")?;
        refuse_if(end_event.is_null(), Errc::InvalidNullHandle, "EndEvent is null")?;
        refuse_if(elapsed_time.is_null(), Errc::InvalidNullPointer, "ElapsedTime is null")?;
        let output = functions::get_event_elapsed_time(start_event, end_event)?;
        elapsed_time.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[("StartEvent", &start_event), ("EndEvent", &end_event)]) };
    unsafe { call::run("olGetEventElapsedTime", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetKernelMaxCooperativeGroupCount(
    device: DeviceHandle,
    kernel: SymbolHandle,
    launch_size_args: *const KernelLaunchSizeArgs,
    max_group_count: *mut u32) -> *const ErrorStruct {
    unsafe { olGetKernelMaxCooperativeGroupCountWithCodeLoc(
        device,
        kernel,
        launch_size_args,
        max_group_count,
        ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetKernelMaxCooperativeGroupCountWithCodeLoc(
    device: DeviceHandle,
    kernel: SymbolHandle,
    launch_size_args: *const KernelLaunchSizeArgs,
    max_group_count: *mut u32,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(kernel.is_null(), Errc::InvalidNullHandle, "Kernel is null")?;
        refuse_if(launch_size_args.is_null(), Errc::InvalidNullPointer, "LaunchSizeArgs is null")?;
        refuse_if(max_group_count.is_null(), Errc::InvalidNullPointer, "MaxGroupCount is null")?;
        let output = functions::get_kernel_max_cooperative_group_count(
            device,
            kernel,
            &launch_size_args.read_unaligned())?;
        max_group_count.write_unaligned(output);
        Ok(output)
    };
    let inputs = || unsafe { show(&[
        ("Device", &device),
        ("Kernel", &kernel),
        ("LaunchSizeArgs", &pointee(launch_size_args))]) };
    unsafe { call::run("olGetKernelMaxCooperativeGroupCount", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olPlatformRegisterRPCCallback(
    platform: PlatformHandle,
    callback: Option<PlatformRpcCb>) -> *const ErrorStruct {
    unsafe { olPlatformRegisterRPCCallbackWithCodeLoc(platform, callback, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olPlatformRegisterRPCCallbackWithCodeLoc(
    platform: PlatformHandle,
    callback: Option<PlatformRpcCb>,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(platform.is_null(), Errc::InvalidNullHandle, "Platform is null")?;
        refuse_if(callback.is_none(), Errc::InvalidNullPointer, "Callback is null")?;
        functions::platform_register_rpc_callback(platform, callback.unwrap_unchecked())
    };
    let inputs = || unsafe { show(&[
        ("Platform", &platform),
        ("Callback", &callback.map_or(ptr::null(), |it| it as *const c_void))]) };
    unsafe { call::run("olPlatformRegisterRPCCallback", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetPlatformInfo(
    platform: PlatformHandle,
    prop_name: Raw<PlatformInfo>,
    prop_size: usize,
    prop_value: *mut c_void) -> *const ErrorStruct {
    unsafe { olGetPlatformInfoWithCodeLoc(
        platform,
        prop_name,
        prop_size,
        prop_value,
        ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetPlatformInfoWithCodeLoc(
    platform: PlatformHandle,
    prop_name: Raw<PlatformInfo>,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            prop_size == 0,
            Errc::InvalidSize,
            "PropSize == 0. There is no room for a value.")?;
        refuse_if(platform.is_null(), Errc::InvalidNullHandle, "Platform is null")?;
        refuse_if(prop_value.is_null(), Errc::InvalidNullPointer, "PropValue is null")?;
        let key = prop_name.get()?;
        let answer = functions::platform_properties(platform)?.answer(key)?;
        answer.write(prop_value, prop_size)?;
        Ok(answer)
    };
    let inputs = || unsafe { show(&[
        ("Platform", &platform),
        ("PropName", &prop_name),
        ("PropSize", &prop_size)]) };
    unsafe { call::run("olGetPlatformInfo", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetPlatformInfoSize(
    platform: PlatformHandle,
    prop_name: Raw<PlatformInfo>,
    prop_size_ret: *mut usize) -> *const ErrorStruct {
    unsafe { olGetPlatformInfoSizeWithCodeLoc(platform, prop_name, prop_size_ret, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetPlatformInfoSizeWithCodeLoc(
    platform: PlatformHandle,
    prop_name: Raw<PlatformInfo>,
    prop_size_ret: *mut usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(platform.is_null(), Errc::InvalidNullHandle, "Platform is null")?;
        refuse_if(prop_size_ret.is_null(), Errc::InvalidNullPointer, "PropSizeRet is null")?;
        let key = prop_name.get()?;
        let answer = functions::platform_properties(platform)?.answer(key)?;
        prop_size_ret.write_unaligned(answer.size());
        Ok(answer.size())
    };
    let inputs = || unsafe { show(&[("Platform", &platform), ("PropName", &prop_name)]) };
    unsafe { call::run("olGetPlatformInfoSize", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetDeviceInfo(
    device: DeviceHandle,
    prop_name: Raw<DeviceInfo>,
    prop_size: usize,
    prop_value: *mut c_void) -> *const ErrorStruct {
    unsafe { olGetDeviceInfoWithCodeLoc(device, prop_name, prop_size, prop_value, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetDeviceInfoWithCodeLoc(
    device: DeviceHandle,
    prop_name: Raw<DeviceInfo>,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            prop_size == 0,
            Errc::InvalidSize,
            "PropSize == 0. There is no room for a value.")?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(prop_value.is_null(), Errc::InvalidNullPointer, "PropValue is null")?;
        let key = prop_name.get()?;
        let answer = functions::device_properties(device)?.answer(key)?;
        answer.write(prop_value, prop_size)?;
        Ok(answer)
    };
    let inputs = || unsafe { show(&[
        ("Device", &device),
        ("PropName", &prop_name),
        ("PropSize", &prop_size)]) };
    unsafe { call::run("olGetDeviceInfo", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetDeviceInfoSize(
    device: DeviceHandle,
    prop_name: Raw<DeviceInfo>,
    prop_size_ret: *mut usize) -> *const ErrorStruct {
    unsafe { olGetDeviceInfoSizeWithCodeLoc(device, prop_name, prop_size_ret, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetDeviceInfoSizeWithCodeLoc(
    device: DeviceHandle,
    prop_name: Raw<DeviceInfo>,
    prop_size_ret: *mut usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(device.is_null(), Errc::InvalidNullHandle, "Device is null")?;
        refuse_if(prop_size_ret.is_null(), Errc::InvalidNullPointer, "PropSizeRet is null")?;
        let key = prop_name.get()?;
        let answer = functions::device_properties(device)?.answer(key)?;
        prop_size_ret.write_unaligned(answer.size());
        Ok(answer.size())
    };
    let inputs = || unsafe { show(&[("Device", &device), ("PropName", &prop_name)]) };
    unsafe { call::run("olGetDeviceInfoSize", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetMemInfo(
    ptr: *const c_void,
    prop_name: Raw<MemInfo>,
    prop_size: usize,
    prop_value: *mut c_void) -> *const ErrorStruct {
    unsafe { olGetMemInfoWithCodeLoc(ptr, prop_name, prop_size, prop_value, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetMemInfoWithCodeLoc(
    ptr: *const c_void,
    prop_name: Raw<MemInfo>,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            prop_size == 0,
            Errc::InvalidSize,
            "PropSize == 0. There is no room for a value.")?;
        refuse_if(ptr.is_null(), Errc::InvalidNullPointer, "Ptr is null")?;
        refuse_if(prop_value.is_null(), Errc::InvalidNullPointer, "PropValue is null")?;
        let key = prop_name.get()?;
        let answer = functions::mem_properties(ptr)?.answer(key)?;
        answer.write(prop_value, prop_size)?;
        Ok(answer)
    };
    let inputs = || unsafe { show(&[
        ("Ptr", &ptr),
        ("PropName", &prop_name),
        ("PropSize", &prop_size)]) };
    unsafe { call::run("olGetMemInfo", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetMemInfoSize(
    ptr: *const c_void,
    prop_name: Raw<MemInfo>,
    prop_size_ret: *mut usize) -> *const ErrorStruct {
    unsafe { olGetMemInfoSizeWithCodeLoc(ptr, prop_name, prop_size_ret, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetMemInfoSizeWithCodeLoc(
    ptr: *const c_void,
    prop_name: Raw<MemInfo>,
    prop_size_ret: *mut usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(ptr.is_null(), Errc::InvalidNullPointer, "Ptr is null")?;
        refuse_if(prop_size_ret.is_null(), Errc::InvalidNullPointer, "PropSizeRet is null")?;
        let key = prop_name.get()?;
        let answer = functions::mem_properties(ptr)?.answer(key)?;
        prop_size_ret.write_unaligned(answer.size());
        Ok(answer.size())
    };
    let inputs = || unsafe { show(&[("Ptr", &ptr), ("PropName", &prop_name)]) };
    unsafe { call::run("olGetMemInfoSize", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetQueueInfo(
    queue: QueueHandle,
    prop_name: Raw<QueueInfo>,
    prop_size: usize,
    prop_value: *mut c_void) -> *const ErrorStruct {
    unsafe { olGetQueueInfoWithCodeLoc(queue, prop_name, prop_size, prop_value, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetQueueInfoWithCodeLoc(
    queue: QueueHandle,
    prop_name: Raw<QueueInfo>,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            prop_size == 0,
            Errc::InvalidSize,
            "PropSize == 0. There is no room for a value.")?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        refuse_if(prop_value.is_null(), Errc::InvalidNullPointer, "PropValue is null")?;
        let key = prop_name.get()?;
        let answer = functions::queue_properties(queue)?.answer(key)?;
        answer.write(prop_value, prop_size)?;
        Ok(answer)
    };
    let inputs = || unsafe { show(&[
        ("Queue", &queue),
        ("PropName", &prop_name),
        ("PropSize", &prop_size)]) };
    unsafe { call::run("olGetQueueInfo", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetQueueInfoSize(
    queue: QueueHandle,
    prop_name: Raw<QueueInfo>,
    prop_size_ret: *mut usize) -> *const ErrorStruct {
    unsafe { olGetQueueInfoSizeWithCodeLoc(queue, prop_name, prop_size_ret, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetQueueInfoSizeWithCodeLoc(
    queue: QueueHandle,
    prop_name: Raw<QueueInfo>,
    prop_size_ret: *mut usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(queue.is_null(), Errc::InvalidNullHandle, "Queue is null")?;
        refuse_if(prop_size_ret.is_null(), Errc::InvalidNullPointer, "PropSizeRet is null")?;
        let key = prop_name.get()?;
        let answer = functions::queue_properties(queue)?.answer(key)?;
        prop_size_ret.write_unaligned(answer.size());
        Ok(answer.size())
    };
    let inputs = || unsafe { show(&[("Queue", &queue), ("PropName", &prop_name)]) };
    unsafe { call::run("olGetQueueInfoSize", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetEventInfo(
    event: EventHandle,
    prop_name: Raw<EventInfo>,
    prop_size: usize,
    prop_value: *mut c_void) -> *const ErrorStruct {
    unsafe { olGetEventInfoWithCodeLoc(event, prop_name, prop_size, prop_value, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetEventInfoWithCodeLoc(
    event: EventHandle,
    prop_name: Raw<EventInfo>,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            prop_size == 0,
            Errc::InvalidSize,
            "PropSize == 0. There is no room for a value.")?;
        refuse_if(event.is_null(), Errc::InvalidNullHandle, "Event is null")?;
        refuse_if(prop_value.is_null(), Errc::InvalidNullPointer, "PropValue is null")?;
        let key = prop_name.get()?;
        let answer = functions::event_properties(event)?.answer(key)?;
        answer.write(prop_value, prop_size)?;
        Ok(answer)
    };
    let inputs = || unsafe { show(&[
        ("Event", &event),
        ("PropName", &prop_name),
        ("PropSize", &prop_size)]) };
    unsafe { call::run("olGetEventInfo", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetEventInfoSize(
    event: EventHandle,
    prop_name: Raw<EventInfo>,
    prop_size_ret: *mut usize) -> *const ErrorStruct {
    unsafe { olGetEventInfoSizeWithCodeLoc(event, prop_name, prop_size_ret, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetEventInfoSizeWithCodeLoc(
    event: EventHandle,
    prop_name: Raw<EventInfo>,
    prop_size_ret: *mut usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(event.is_null(), Errc::InvalidNullHandle, "Event is null")?;
        refuse_if(prop_size_ret.is_null(), Errc::InvalidNullPointer, "PropSizeRet is null")?;
        let key = prop_name.get()?;
        let answer = functions::event_properties(event)?.answer(key)?;
        prop_size_ret.write_unaligned(answer.size());
        Ok(answer.size())
    };
    let inputs = || unsafe { show(&[("Event", &event), ("PropName", &prop_name)]) };
    unsafe { call::run("olGetEventInfoSize", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetSymbolInfo(
    symbol: SymbolHandle,
    prop_name: Raw<SymbolInfo>,
    prop_size: usize,
    prop_value: *mut c_void) -> *const ErrorStruct {
    unsafe { olGetSymbolInfoWithCodeLoc(symbol, prop_name, prop_size, prop_value, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetSymbolInfoWithCodeLoc(
    symbol: SymbolHandle,
    prop_name: Raw<SymbolInfo>,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(
            prop_size == 0,
            Errc::InvalidSize,
            "PropSize == 0. There is no room for a value.")?;
        refuse_if(symbol.is_null(), Errc::InvalidNullHandle, "Symbol is null")?;
        refuse_if(prop_value.is_null(), Errc::InvalidNullPointer, "PropValue is null")?;
        let key = prop_name.get()?;
        let answer = functions::symbol_properties(symbol)?.answer(key)?;
        answer.write(prop_value, prop_size)?;
        Ok(answer)
    };
    let inputs = || unsafe { show(&[
        ("Symbol", &symbol),
        ("PropName", &prop_name),
        ("PropSize", &prop_size)]) };
    unsafe { call::run("olGetSymbolInfo", code_location, inputs, body) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetSymbolInfoSize(
    symbol: SymbolHandle,
    prop_name: Raw<SymbolInfo>,
    prop_size_ret: *mut usize) -> *const ErrorStruct {
    unsafe { olGetSymbolInfoSizeWithCodeLoc(symbol, prop_name, prop_size_ret, ptr::null()) }
}

#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn olGetSymbolInfoSizeWithCodeLoc(
    symbol: SymbolHandle,
    prop_name: Raw<SymbolInfo>,
    prop_size_ret: *mut usize,
    code_location: *const CodeLocation) -> *const ErrorStruct {
    let body = || unsafe {
        functions::check_started()?;
        refuse_if(symbol.is_null(), Errc::InvalidNullHandle, "Symbol is null")?;
        refuse_if(prop_size_ret.is_null(), Errc::InvalidNullPointer, "PropSizeRet is null")?;
        let key = prop_name.get()?;
        let answer = functions::symbol_properties(symbol)?.answer(key)?;
        prop_size_ret.write_unaligned(answer.size());
        Ok(answer.size())
    };
    let inputs = || unsafe { show(&[("Symbol", &symbol), ("PropName", &prop_name)]) };
    unsafe { call::run("olGetSymbolInfoSize", code_location, inputs, body) }
}
