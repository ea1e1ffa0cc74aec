//! The fake driver's functions, with the names and numbers of `cuda.h` and `hip_runtime_api.h`.
//!
//! Every module has one kernel, `add(amount: u16, values: &[Slot<u32>])`. An amount of 0 panics.

use std::alloc::Layout;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;
use std::rc::Rc;

use offload_core::abi::PanicRecord;

use crate::model::{self, Model, Node, Object, Trigger};

const CONTEXTS: [usize; 2] = [0xc0, 0xc1];
const NOT_READY: i32 = 600;

fn call(name: &'static str, body: impl FnOnce(&mut Model) -> Result<(), i32>) -> i32 {
    model::with(|model| {
        let number = model.calls.len();
        model.calls.push(name);
        let due = model.failure.take_if(|(trigger, _)| match *trigger {
            Trigger::Named(wanted) => wanted == name,
            Trigger::Numbered(wanted) => wanted == number,
        });
        due.map_or_else(|| body(model).err().unwrap_or(0), |(_, status)| status)
    })
}

macro_rules! exports {
    ($model:ident; $($($export:literal)|+ => $name:ident($($arg:ident: $ty:ty),*) $body:block)*) => {
        pub(crate) fn symbol(name: &str) -> Option<NonNull<c_void>> {
            $(
                #[allow(unused_variables, unused_unsafe)]
                unsafe extern "C" fn $name($($arg: $ty),*) -> i32 {
                    call(stringify!($name), |$model| {
                        // SAFETY: the backend passes what the real driver's contract asks for.
                        unsafe { $body };
                        Ok(())
                    })
                }
            )*
            NonNull::new(match name {
                $($($export)|+ => $name as *mut c_void,)*
                "cuGetErrorName" => cuda_error_name as *mut c_void,
                "hipGetErrorName" => hip_error_name as *mut c_void,
                _ => return None,
            })
        }
    };
}

unsafe extern "C" fn cuda_error_name(status: i32, name: *mut *const c_char) -> i32 {
    // The stub library fails this call too.
    if status == 34 {
        return 34;
    }
    // SAFETY: the pointer is valid for writes.
    unsafe { *name = hip_error_name(status) };
    0
}

extern "C" fn hip_error_name(_: i32) -> *const c_char {
    c"FAKE_ERROR".as_ptr()
}

exports! { m;
    "cuInit" | "hipInit" => init(flags: u32) {}
    "cuDriverGetVersion" | "hipRuntimeGetVersion" => version(out: *mut i32) {
        *out = if m.is_hip { 60_443_482 } else { 12_040 };
    }
    "cuDeviceGetCount" | "hipGetDeviceCount" => device_count(out: *mut i32) { *out = 2 }
    "cuDeviceGet" | "hipDeviceGet" => device_get(out: *mut i32, ordinal: i32) { *out = ordinal }
    "cuDeviceGetName" | "hipDeviceGetName" => device_name(out: *mut u8, len: i32, device: i32) {
        out.copy_from(format!("Fake {device}\0").as_ptr(), 7);
    }
    "cuDeviceTotalMem_v2" | "hipDeviceTotalMem" => device_memory(out: *mut usize, device: i32) {
        *out = 8 << 30;
    }
    "cuDeviceGetAttribute" | "hipDeviceGetAttribute" =>
    attribute(out: *mut i32, attribute: i32, device: i32) {
        *out = match (m.is_hip, attribute) {
            (false, 1..=3) | (true, 56 | 26 | 27) => 1024,
            (false, 4) | (true, 28) => 64,
            (false, 5) | (true, 29) => i32::MAX,
            (false, 6 | 7) | (true, 30 | 31) => 65535,
            (false, 97) | (true, 74) => 65536,
            (false, 83 | 89) | (true, 24 | 9) => 1,
            (false, 10) | (true, 87) => 32,
            (false, 16) | (true, 63) => 108,
            (false, 75) => 8,
            (false, 76) => 6,
            _ => return Err(m.breach("an unknown attribute")),
        };
    }
    "cuDeviceGetUuid_v2" | "hipDeviceGetUuid" => uuid(out: *mut [u8; 16], device: i32) {
        *out = *b"0123456789abcde0";
        (*out)[15] += device as u8;
    }
    "cuDeviceCanAccessPeer" | "hipDeviceCanAccessPeer" => can_access(out: *mut i32, a: i32, b: i32) {
        *out = 1;
    }
    "cuCtxEnablePeerAccess" | "hipDeviceEnablePeerAccess" => enable_peer(peer: usize, flags: u32) {}
    "cuMemGetInfo_v2" | "hipMemGetInfo" => memory_info(free: *mut usize, total: *mut usize) {
        (*free, *total) = (7 << 30, 8 << 30);
    }
    "hipGetDevicePropertiesR0600" => properties(out: *mut u8, device: i32) {
        out.write_bytes(0, 1472);
        out.add(1160).copy_from(b"gfx1101:xnack-".as_ptr(), 14);
    }

    "cuDevicePrimaryCtxRetain" => retain(out: *mut usize, device: i32) {
        m.retained[device as usize] += 1;
        *out = CONTEXTS[device as usize];
    }
    "cuDevicePrimaryCtxRelease_v2" => release(device: i32) {
        if m.objects.values().any(|(owner, _)| *owner == device as usize) {
            m.breach("the context has live handles");
        }
        m.retained[device as usize] -= 1;
    }
    "cuCtxGetCurrent" => context(out: *mut usize) { *out = m.current.map_or(0, |at| CONTEXTS[at]) }
    "cuCtxSetCurrent" => set_context(context: usize) {
        m.current = CONTEXTS.iter().position(|known| *known == context);
    }
    "hipGetDevice" => device(out: *mut i32) { *out = m.current.unwrap() as i32 }
    "hipSetDevice" => set_device(device: i32) { m.current = Some(device as usize) }

    "cuMemAlloc_v2" | "hipMalloc" | "cuMemAllocManaged" | "hipMallocManaged" =>
    allocate(out: *mut usize, bytes: usize) {
        *out = memory(m, bytes)?;
    }
    "cuMemHostAlloc" | "hipHostMalloc" => host_allocate(out: *mut usize, bytes: usize, flags: u32) {
        if flags & !1 != if m.is_hip { 0x4000_0002 } else { 2 } {
            return Err(m.breach("kernels cannot share this memory"));
        }
        *out = memory(m, bytes)?;
    }
    "cuMemHostGetDevicePointer_v2" | "hipHostGetDevicePointer" =>
    host_device_pointer(out: *mut usize, memory: usize, flags: u32) {
        m.get(memory)?;
        *out = memory;
    }
    "cuMemFree_v2" | "hipFree" | "cuMemFreeHost" | "hipHostFree" | "cuStreamDestroy_v2"
    | "hipStreamDestroy" | "cuEventDestroy_v2" | "hipEventDestroy" | "cuModuleUnload"
    | "hipModuleUnload" | "cuGraphDestroy" | "hipGraphDestroy" | "cuGraphExecDestroy"
    | "hipGraphExecDestroy" => destroy(handle: usize) { m.destroy(handle)? }

    "cuMemcpyHtoDAsync_v2" | "hipMemcpyHtoDAsync" =>
    upload(to: *mut u8, from: *const u8, bytes: usize, stream: usize) {
        m.enqueue(stream, vec![m.base(to.addr())], move |_| to.copy_from(from, bytes))?;
    }
    "cuMemcpyDtoHAsync_v2" | "hipMemcpyDtoHAsync" =>
    download(to: *mut u8, from: *const u8, bytes: usize, stream: usize) {
        m.enqueue(stream, vec![from.addr()], move |_| to.copy_from(from, bytes))?;
    }
    "cuMemsetD8Async" | "hipMemsetD8Async" =>
    set_bytes(to: *mut u8, value: u8, bytes: usize, stream: usize) {
        m.enqueue(stream, vec![to.addr()], move |_| to.write_bytes(value, bytes))?;
    }
    "cuMemsetD16Async" | "hipMemsetD16Async" =>
    set_pairs(to: *mut u16, value: u16, count: usize, stream: usize) {
        m.enqueue(stream, Vec::new(), move |_| (0..count).for_each(|at| *to.add(at) = value))?;
    }
    "cuMemsetD32Async" | "hipMemsetD32Async" =>
    set_words(to: *mut u32, value: u32, count: usize, stream: usize) {
        m.enqueue(stream, Vec::new(), move |_| (0..count).for_each(|at| *to.add(at) = value))?;
    }
    "cuMemcpyAsync" => cuda_copy(to: *mut u8, from: *const u8, bytes: usize, stream: usize) {
        m.enqueue(stream, Vec::new(), move |_| to.copy_from_nonoverlapping(from, bytes))?;
    }
    "hipMemcpyAsync" => hip_copy(to: *mut u8, from: *const u8, bytes: usize, kind: i32, stream: usize) {
        m.enqueue(stream, Vec::new(), move |_| to.copy_from_nonoverlapping(from, bytes))?;
    }
    "cuStreamAddCallback" | "hipStreamAddCallback" =>
    add_callback(stream: usize, callback: extern "C" fn(usize, i32, usize), data: usize, flags: u32) {
        m.enqueue(stream, Vec::new(), move |_| callback(stream, 0, data))?;
    }

    "cuStreamCreate" | "hipStreamCreateWithFlags" => stream_create(out: *mut usize, flags: u32) {
        *out = m.create(Object::Stream(m.streams.len()))?;
        m.streams.push(Default::default());
    }
    "cuStreamQuery" | "hipStreamQuery" => stream_query(stream: usize) {
        let stream = m.stream(stream)?;
        if m.streams[stream].done < m.streams[stream].work.len() {
            return Err(NOT_READY);
        }
    }
    "cuStreamSynchronize" | "hipStreamSynchronize" => synchronize(stream: usize) {
        let stream = m.stream(stream)?;
        m.run(stream, m.streams[stream].work.len());
    }
    "cuStreamWaitEvent" | "hipStreamWaitEvent" =>
    wait_event(stream: usize, event: usize, flags: u32) {
        let (other, count) = m.event(event)?;
        m.enqueue(stream, Vec::new(), move |m| m.run(other, count))?;
    }
    "cuEventCreate" | "hipEventCreateWithFlags" => event_create(out: *mut usize, flags: u32) {
        *out = m.create(Object::Event(None))?;
    }
    "cuEventRecord" | "hipEventRecord" => event_record(event: usize, stream: usize) {
        m.get(event)?;
        let stream = m.stream(stream)?;
        let place = Object::Event(Some((stream, m.streams[stream].work.len())));
        m.objects.get_mut(&event).unwrap().1 = place;
    }
    "cuEventQuery" | "hipEventQuery" => event_query(event: usize) {
        let (stream, count) = m.event(event)?;
        if m.streams[stream].done < count {
            return Err(NOT_READY);
        }
    }
    "cuEventSynchronize" | "hipEventSynchronize" => event_synchronize(event: usize) {
        let (stream, count) = m.event(event)?;
        m.run(stream, count);
    }
    "cuEventElapsedTime" | "hipEventElapsedTime" => elapsed(out: *mut f32, start: usize, end: usize) {
        *out = m.event(end)?.1 as f32 - m.event(start)?.1 as f32;
    }

    "cuModuleLoadDataEx" | "hipModuleLoadDataEx" =>
    load(out: *mut usize, code: *const u8, count: u32, options: *const i32, values: *const usize) {
        if !code.addr().is_multiple_of(8) {
            return Err(m.breach("the code is not aligned"));
        }
        let text = CStr::from_ptr(code.cast()).to_bytes();
        if text.starts_with(b".version 9") {
            if count == 2 && *options.cast::<[i32; 2]>() == [5, 6] && *values.add(1) >= 12 {
                (*values as *mut u8).copy_from(c"unsupported".as_ptr().cast(), 12);
            }
            return Err(222);
        }
        *out = m.create(Object::Module(code, text.into()))?;
    }
    "cuModuleGetFunction" | "hipModuleGetFunction" =>
    function(out: *mut usize, module: usize, name: *const c_char) {
        m.get(module)?;
        if CStr::from_ptr(name) != c"add" {
            return Err(500);
        }
        *out = module;
    }
    "cuModuleGetGlobal_v2" | "hipModuleGetGlobal" => global() { Err(500)? }
    "cuFuncSetAttribute" => set_function_attribute(function: usize, attribute: i32, value: i32) {
        if (attribute, value) != (8, 65536 - 40960) {
            return Err(m.breach("that is not the memory that the kernel leaves"));
        }
    }
    "cuOccupancyMaxActiveBlocksPerMultiprocessor"
    | "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor" =>
    occupancy(out: *mut i32, function: usize, threads: i32, shared: usize) {
        m.get(function)?;
        *out = 2048 / threads;
    }
    "cuFuncGetAttribute" | "hipFuncGetAttribute" =>
    function_attribute(out: *mut i32, attribute: i32, function: usize) {
        m.get(function)?;
        *out = [512, 40960, 0, 16, 24][attribute as usize];
    }
    "cuLaunchKernel" | "hipModuleLaunchKernel" => launch(
        function: usize, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32,
        stream: usize, params: *const *const u8, extra: usize
    ) {
        let (memory, work) = add(function, [gx, gy, gz], [bx, by, bz], params);
        m.enqueue(stream, memory, move |_| work())?;
    }

    "cuGraphCreate" | "hipGraphCreate" => graph_create(out: *mut usize, flags: u32) {
        *out = m.create(Object::Graph)?;
        m.graphs.insert(*out, Vec::new());
    }
    "cuGraphAddKernelNode_v2" | "hipGraphAddKernelNode" =>
    add_kernel(out: *mut usize, graph: usize, previous: *const usize, count: usize, node: *const u8) {
        *out = add_node(m, graph, previous, count, kernel_node(m.is_hip, node))?;
    }
    "cuGraphAddMemcpyNode" =>
    cuda_add_copy(out: *mut usize, graph: usize, previous: *const usize, count: usize, node: *const u8) {
        let [from, to, bytes, height, depth] = [48, 136, 176, 184, 192].map(|at| field::<usize>(node, at));
        if [32, 120].map(|at| field::<i32>(node, at)) != [4, 4] || (height, depth) != (1, 1) {
            return Err(m.breach("not a linear copy of unified memory"));
        }
        let work = Rc::new(move || (to as *mut u8).copy_from(from as *const u8, bytes));
        *out = add_node(m, graph, previous, count, work)?;
    }
    "hipGraphAddMemcpyNode1D" => hip_add_copy(
        out: *mut usize, graph: usize, previous: *const usize, count: usize,
        to: *mut u8, from: *const u8, bytes: usize
    ) {
        *out = add_node(m, graph, previous, count, Rc::new(move || to.copy_from(from, bytes)))?;
    }
    "cuGraphAddMemsetNode" | "hipGraphAddMemsetNode" =>
    add_set(out: *mut usize, graph: usize, previous: *const usize, count: usize, node: *const u8) {
        let [value, size, width, height] = if m.is_hip { [32, 8, 40, 16] } else { [16, 20, 24, 32] };
        let (to, value) = (field::<*mut u8>(node, 0), field::<u32>(node, value) as u8);
        let bytes = field::<u32>(node, size) as usize * field::<usize>(node, width) * field::<usize>(node, height);
        *out = add_node(m, graph, previous, count, Rc::new(move || to.write_bytes(value, bytes)))?;
    }
    "cuGraphInstantiateWithFlags" | "hipGraphInstantiateWithFlags" =>
    instantiate(out: *mut usize, graph: usize, flags: u64) {
        m.get(graph)?;
        *out = m.create(Object::Graph)?;
        m.graphs.insert(*out, m.graphs[&graph].clone());
    }
    "cuGraphExecKernelNodeSetParams_v2" | "hipGraphExecKernelNodeSetParams" =>
    update_kernel(graph: usize, handle: usize, node: *const u8) {
        m.get(graph)?;
        m.graphs.get_mut(&graph).unwrap()[handle - 1] = kernel_node(m.is_hip, node);
    }
    "cuGraphLaunch" | "hipGraphLaunch" => graph_launch(graph: usize, stream: usize) {
        let nodes = m.graphs[&graph].clone();
        m.enqueue(stream, vec![graph], move |_| nodes.iter().for_each(|node| node()))?;
    }
}

/// Copies a launch's parameters, and gives the handles that it needs and its work.
unsafe fn add(
    function: usize,
    grid: [u32; 3],
    block: [u32; 3],
    params: *const *const u8,
) -> (Vec<usize>, Node) {
    // SAFETY: there is a pointer for each parameter.
    let (amount, [values, len, record, submission, kernel]) = unsafe {
        (
            field::<u16>(*params, 0),
            [1, 2, 3, 4, 5].map(|index| field::<usize>(*params.add(index), 0)),
        )
    };
    // SAFETY: the parameters name live memory.
    let work = move || unsafe {
        (0..len).for_each(|index| *(values as *mut u32).add(index) += u32::from(amount));
        let record = record as *mut PanicRecord;
        if amount == 0 && (*record).state == PanicRecord::FREE {
            *record = PanicRecord {
                state: PanicRecord::READY,
                submission: submission as u64,
                kernel: kernel as u64,
                block: grid.map(|size| size - 1),
                thread: block.map(|size| size - 1),
                ..PanicRecord::default()
            };
        }
    };
    (vec![function, values, record], Rc::new(work))
}

unsafe fn field<T>(start: *const u8, offset: usize) -> T {
    // SAFETY: the caller names a field of the struct.
    unsafe { start.add(offset).cast::<T>().read_unaligned() }
}

unsafe fn kernel_node(is_hip: bool, node: *const u8) -> Node {
    let [function, grid, block, params] = if is_hip { [24, 32, 0, 48] } else { [0, 8, 20, 40] };
    // SAFETY: those are the fields of the driver's struct.
    unsafe {
        add(field(node, function), field(node, grid), field(node, block), field(node, params)).1
    }
}

/// A node's handle is its number, counted from 1. It must follow the node before it.
unsafe fn add_node(
    m: &mut Model,
    graph: usize,
    previous: *const usize,
    count: usize,
    node: Node,
) -> Result<usize, i32> {
    m.get(graph)?;
    let last = m.graphs[&graph].len();
    // SAFETY: there are `count` handles.
    if count != last.min(1) || (count == 1 && unsafe { *previous } != last) {
        return Err(m.breach("the nodes are not a chain"));
    }
    m.graphs.get_mut(&graph).unwrap().push(node);
    Ok(last + 1)
}

fn memory(model: &mut Model, bytes: usize) -> Result<usize, i32> {
    match bytes {
        0 => Err(model.breach("a size of 0")),
        1..0x1_0000 => model.create(Object::Memory(Layout::from_size_align(bytes, 256).unwrap())),
        _ => Err(2),
    }
}
