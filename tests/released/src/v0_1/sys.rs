//! `offload-sys` 0.1.0.

use offload_sys::{
    Api, Attribute, Attributes, Common, Context, CudaCopyNode, CudaCopySide, CudaKernelNode,
    CudaSetNode, Device, DevicePointer, Event, Function, Graph, GraphExec, GraphNode, Graphs,
    HipKernelNode, HipSetNode, Kernel, Library, LoadError, Module, Status, Stream, StreamCallback,
    Symbols,
};
use offload_sys::cuda::{Functions, Nodes, Parameters};
use offload_sys::hip::Properties;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::ptr::NonNull;
use offload_sys::{cuda as _, hip as _};
use offload_sys::hip::{Functions as _, Nodes as _};

fn call_cuda_library() -> std::result::Result<Library, LoadError> { offload_sys::cuda::library() }

fn functions_shape(Functions { error_name, primary_retain, primary_release, current, set_current, enable_peer, copy, set_kernel_attribute, .. }: Functions) {
    let _: Function<unsafe extern "C" fn(Status, *mut *const c_char) -> Status> = error_name;
    let _: Function<unsafe extern "C" fn(*mut Context, Device) -> Status> = primary_retain;
    let _: Function<unsafe extern "C" fn(Device) -> Status> = primary_release;
    let _: Function<unsafe extern "C" fn(*mut Context) -> Status> = current;
    let _: Function<unsafe extern "C" fn(Context) -> Status> = set_current;
    let _: Function<unsafe extern "C" fn(Context, c_uint) -> Status> = enable_peer;
    let _: Function<unsafe extern "C" fn(DevicePointer, DevicePointer, usize, Stream) -> Status> = copy;
    let _: Function<unsafe extern "C" fn(Kernel, c_int, c_int) -> Status> = set_kernel_attribute;
}
unsafe fn functions_load(symbols: Symbols<'_>) -> std::result::Result<Functions, LoadError> { unsafe { Functions::load(symbols) } }
fn functions_traits(this: Functions) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn nodes_shape(Nodes { add_kernel, add_copy, add_set, update_kernel, .. }: Nodes) {
    let _: Function<unsafe extern "C" fn(*mut GraphNode, Graph, *const GraphNode, usize, *const CudaKernelNode) -> Status> = add_kernel;
    let _: Function<unsafe extern "C" fn(*mut GraphNode, Graph, *const GraphNode, usize, *const CudaCopyNode, Context) -> Status> = add_copy;
    let _: Function<unsafe extern "C" fn(*mut GraphNode, Graph, *const GraphNode, usize, *const CudaSetNode, Context) -> Status> = add_set;
    let _: Function<unsafe extern "C" fn(GraphExec, GraphNode, *const CudaKernelNode) -> Status> = update_kernel;
}
unsafe fn nodes_load(symbols: Symbols<'_>) -> std::result::Result<Nodes, LoadError> { unsafe { Nodes::load(symbols) } }
fn nodes_traits(this: Nodes) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn parameters_shape(Parameters { info, .. }: Parameters) {
    let _: Function<unsafe extern "C" fn(Kernel, usize, *mut usize, *mut usize) -> Status> = info;
}
unsafe fn parameters_load(symbols: Symbols<'_>) -> std::result::Result<Parameters, LoadError> { unsafe { Parameters::load(symbols) } }
fn parameters_traits(this: Parameters) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

const _: Attributes = offload_sys::cuda::ATTRIBUTES;
const _: Attribute = offload_sys::cuda::CAPABILITY_MAJOR;
const _: Attribute = offload_sys::cuda::CAPABILITY_MINOR;
const _: c_int = offload_sys::cuda::KERNEL_MAX_DYNAMIC_SHARED_BYTES;
const _: c_int = offload_sys::cuda::MEMORY_TYPE_UNIFIED;
const _: usize = offload_sys::cuda::LAUNCH_BUFFER_END;
const _: c_int = offload_sys::cuda::JIT_ERROR_LOG;
const _: c_int = offload_sys::cuda::JIT_ERROR_LOG_BYTES;
const _: Status = offload_sys::cuda::STUB_LIBRARY;
const _: Status = offload_sys::cuda::UNSUPPORTED_PTX_VERSION;
const _: [c_int; 10] = offload_sys::cuda::FAULTS;
const _: Status = offload_sys::cuda::SYSTEM_DRIVER_MISMATCH;
const _: Status = offload_sys::cuda::COMPAT_NOT_SUPPORTED;
fn call_hip_library() -> std::result::Result<Library, LoadError> { offload_sys::hip::library() }

fn functions_shape_2(offload_sys::hip::Functions { error_name, current, set_current, properties, enable_peer, copy, .. }: offload_sys::hip::Functions) {
    let _: Function<unsafe extern "C" fn(Status) -> *const c_char> = error_name;
    let _: Function<unsafe extern "C" fn(*mut Device) -> Status> = current;
    let _: Function<unsafe extern "C" fn(Device) -> Status> = set_current;
    let _: Function<unsafe extern "C" fn(*mut Properties, Device) -> Status> = properties;
    let _: Function<unsafe extern "C" fn(Device, c_uint) -> Status> = enable_peer;
    let _: Function<unsafe extern "C" fn(DevicePointer, DevicePointer, usize, c_int, Stream) -> Status> = copy;
}
unsafe fn functions_load_2(symbols: Symbols<'_>) -> std::result::Result<offload_sys::hip::Functions, LoadError> { unsafe { offload_sys::hip::Functions::load(symbols) } }
fn functions_traits_2(this: offload_sys::hip::Functions) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn nodes_shape_2(offload_sys::hip::Nodes { add_kernel, add_copy, add_set, update_kernel, .. }: offload_sys::hip::Nodes) {
    let _: Function<unsafe extern "C" fn(*mut GraphNode, Graph, *const GraphNode, usize, *const HipKernelNode) -> Status> = add_kernel;
    let _: Function<unsafe extern "C" fn(*mut GraphNode, Graph, *const GraphNode, usize, DevicePointer, DevicePointer, usize, c_int) -> Status> = add_copy;
    let _: Function<unsafe extern "C" fn(*mut GraphNode, Graph, *const GraphNode, usize, *const HipSetNode) -> Status> = add_set;
    let _: Function<unsafe extern "C" fn(GraphExec, GraphNode, *const HipKernelNode) -> Status> = update_kernel;
}
unsafe fn nodes_load_2(symbols: Symbols<'_>) -> std::result::Result<offload_sys::hip::Nodes, LoadError> { unsafe { offload_sys::hip::Nodes::load(symbols) } }
fn nodes_traits_2(this: offload_sys::hip::Nodes) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn properties_shape(Properties { arch_name, .. }: Properties) {
    let _: [u8; 256] = arch_name;
}
fn properties_traits(this: Properties) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default { this }

const _: Attributes = offload_sys::hip::ATTRIBUTES;
const _: c_int = offload_sys::hip::COPY_DEFAULT;
const _: usize = offload_sys::hip::LAUNCH_BUFFER_END;
const _: c_uint = offload_sys::hip::HOST_ALLOC_COHERENT;
const fn call_hip_split_version(version: c_int) -> [c_int; 3] { offload_sys::hip::split_version(version) }

fn api_shape(this: Api) {
    match this {
        Api::Cuda => {}
        Api::Hip => {}
        _ => {}
    }
}
const _: () = assert!(Api::Cuda as i64 == 0);
const _: () = assert!(Api::Hip as i64 == 1);
fn api_traits(this: Api) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn common_shape(Common { init, version, device_count, device_get, device_name, device_memory, device_uuid, can_access_peer, device_attribute, allocate, free, memory_info, managed_allocate, host_allocate, host_free, host_register, host_unregister, host_device_pointer, upload, download, set_bytes, set_pairs, set_words, stream_create, stream_destroy, stream_query, stream_synchronize, stream_wait_event, stream_add_callback, event_create, event_destroy, event_record, event_query, event_synchronize, event_elapsed, module_load, module_unload, module_kernel, module_global, occupancy, kernel_attribute, launch, .. }: Common) {
    let _: Function<unsafe extern "C" fn(c_uint) -> Status> = init;
    let _: Function<unsafe extern "C" fn(*mut c_int) -> Status> = version;
    let _: Function<unsafe extern "C" fn(*mut c_int) -> Status> = device_count;
    let _: Function<unsafe extern "C" fn(*mut Device, c_int) -> Status> = device_get;
    let _: Function<unsafe extern "C" fn(*mut c_char, c_int, Device) -> Status> = device_name;
    let _: Function<unsafe extern "C" fn(*mut usize, Device) -> Status> = device_memory;
    let _: Function<unsafe extern "C" fn(*mut [u8; 16], Device) -> Status> = device_uuid;
    let _: Function<unsafe extern "C" fn(*mut c_int, Device, Device) -> Status> = can_access_peer;
    let _: Function<unsafe extern "C" fn(*mut c_int, Attribute, Device) -> Status> = device_attribute;
    let _: Function<unsafe extern "C" fn(*mut DevicePointer, usize) -> Status> = allocate;
    let _: Function<unsafe extern "C" fn(DevicePointer) -> Status> = free;
    let _: Function<unsafe extern "C" fn(*mut usize, *mut usize) -> Status> = memory_info;
    let _: Function<unsafe extern "C" fn(*mut DevicePointer, usize, c_uint) -> Status> = managed_allocate;
    let _: Function<unsafe extern "C" fn(*mut *mut c_void, usize, c_uint) -> Status> = host_allocate;
    let _: Function<unsafe extern "C" fn(*mut c_void) -> Status> = host_free;
    let _: Function<unsafe extern "C" fn(*mut c_void, usize, c_uint) -> Status> = host_register;
    let _: Function<unsafe extern "C" fn(*mut c_void) -> Status> = host_unregister;
    let _: Function<unsafe extern "C" fn(*mut DevicePointer, *mut c_void, c_uint) -> Status> = host_device_pointer;
    let _: Function<unsafe extern "C" fn(DevicePointer, *const c_void, usize, Stream) -> Status> = upload;
    let _: Function<unsafe extern "C" fn(*mut c_void, DevicePointer, usize, Stream) -> Status> = download;
    let _: Function<unsafe extern "C" fn(DevicePointer, u8, usize, Stream) -> Status> = set_bytes;
    let _: Function<unsafe extern "C" fn(DevicePointer, u16, usize, Stream) -> Status> = set_pairs;
    let _: Function<unsafe extern "C" fn(DevicePointer, u32, usize, Stream) -> Status> = set_words;
    let _: Function<unsafe extern "C" fn(*mut Stream, c_uint) -> Status> = stream_create;
    let _: Function<unsafe extern "C" fn(Stream) -> Status> = stream_destroy;
    let _: Function<unsafe extern "C" fn(Stream) -> Status> = stream_query;
    let _: Function<unsafe extern "C" fn(Stream) -> Status> = stream_synchronize;
    let _: Function<unsafe extern "C" fn(Stream, Event, c_uint) -> Status> = stream_wait_event;
    let _: Function<unsafe extern "C" fn(Stream, StreamCallback, *mut c_void, c_uint) -> Status> = stream_add_callback;
    let _: Function<unsafe extern "C" fn(*mut Event, c_uint) -> Status> = event_create;
    let _: Function<unsafe extern "C" fn(Event) -> Status> = event_destroy;
    let _: Function<unsafe extern "C" fn(Event, Stream) -> Status> = event_record;
    let _: Function<unsafe extern "C" fn(Event) -> Status> = event_query;
    let _: Function<unsafe extern "C" fn(Event) -> Status> = event_synchronize;
    let _: Function<unsafe extern "C" fn(*mut f32, Event, Event) -> Status> = event_elapsed;
    let _: Function<unsafe extern "C" fn(*mut Module, *const c_void, c_uint, *mut c_int, *mut *mut c_void) -> Status> = module_load;
    let _: Function<unsafe extern "C" fn(Module) -> Status> = module_unload;
    let _: Function<unsafe extern "C" fn(*mut Kernel, Module, *const c_char) -> Status> = module_kernel;
    let _: Function<unsafe extern "C" fn(*mut DevicePointer, *mut usize, Module, *const c_char) -> Status> = module_global;
    let _: Function<unsafe extern "C" fn(*mut c_int, Kernel, c_int, usize) -> Status> = occupancy;
    let _: Function<unsafe extern "C" fn(*mut c_int, c_int, Kernel) -> Status> = kernel_attribute;
    let _: Function<unsafe extern "C" fn(Kernel, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Stream, *mut *mut c_void, *mut *mut c_void) -> Status> = launch;
}
unsafe fn common_load(api: Api, symbols: Symbols<'_>) -> std::result::Result<Common, LoadError> { unsafe { Common::load(api, symbols) } }
fn common_traits(this: Common) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn graphs_shape(Graphs { create, destroy, instantiate, destroy_instance, launch, .. }: Graphs) {
    let _: Function<unsafe extern "C" fn(*mut Graph, c_uint) -> Status> = create;
    let _: Function<unsafe extern "C" fn(Graph) -> Status> = destroy;
    let _: Function<unsafe extern "C" fn(*mut GraphExec, Graph, u64) -> Status> = instantiate;
    let _: Function<unsafe extern "C" fn(GraphExec) -> Status> = destroy_instance;
    let _: Function<unsafe extern "C" fn(GraphExec, Stream) -> Status> = launch;
}
unsafe fn graphs_load(api: Api, symbols: Symbols<'_>) -> std::result::Result<Graphs, LoadError> { unsafe { Graphs::load(api, symbols) } }
fn graphs_traits(this: Graphs) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn library_path(this: &Library) -> &Path { Library::path(this) }
fn library_symbol(this: &Library, name: &str) -> Option<NonNull<c_void>> { Library::symbol(this, name) }
fn library_traits(this: Library) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug { this }

fn load_error_shape(this: LoadError) {
    match this {
        LoadError::NoLibrary { 0: field0 } => { let _: String = field0; }
        LoadError::MissingSymbol { 0: field0 } => { let _: &'static str = field0; }
        _ => {}
    }
}
fn load_error_traits(this: LoadError) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + std::error::Error + Display { this }

fn function_shape<F>(Function { name, call, .. }: Function<F>) {
    let _: &'static str = name;
    let _: F = call;
}
fn function_traits<F>(this: Function<F>) -> impl Send where F: Send { this }
fn function_traits_2<F>(this: Function<F>) -> impl Sync where F: Sync { this }
fn function_traits_3<F>(this: Function<F>) -> impl Unpin where F: Unpin { this }
fn function_traits_4<F>(this: Function<F>) -> impl UnwindSafe where F: UnwindSafe { this }
fn function_traits_5<F>(this: Function<F>) -> impl RefUnwindSafe where F: RefUnwindSafe { this }
fn function_traits_6<F: Clone>(this: Function<F>) -> impl Clone { this }
fn function_traits_7<F: Copy>(this: Function<F>) -> impl Copy { this }
fn function_traits_8<F: Debug>(this: Function<F>) -> impl Debug { this }

fn symbols<'a>(this: Symbols<'a>) -> &'a dyn Fn(&str) -> Option<NonNull<c_void>> { this }

fn cuda_kernel_node_shape(CudaKernelNode { kernel, grid, block, dynamic_shared_bytes, params, extra, library_kernel, context }: CudaKernelNode) {
    let _: Kernel = kernel;
    let _: [c_uint; 3] = grid;
    let _: [c_uint; 3] = block;
    let _: c_uint = dynamic_shared_bytes;
    let _: *mut *mut c_void = params;
    let _: *mut *mut c_void = extra;
    let _: *mut c_void = library_kernel;
    let _: Context = context;
}
fn cuda_kernel_node_traits(this: CudaKernelNode) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default { this }

fn cuda_copy_node_shape(CudaCopyNode { from, to, width_bytes, height, depth }: CudaCopyNode) {
    let _: CudaCopySide = from;
    let _: CudaCopySide = to;
    let _: usize = width_bytes;
    let _: usize = height;
    let _: usize = depth;
}
fn cuda_copy_node_traits(this: CudaCopyNode) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default { this }

fn cuda_copy_side_shape(CudaCopySide { x_bytes, y, z, level, memory_type, host, device, array, reserved, pitch, height }: CudaCopySide) {
    let _: usize = x_bytes;
    let _: usize = y;
    let _: usize = z;
    let _: usize = level;
    let _: c_int = memory_type;
    let _: *mut c_void = host;
    let _: DevicePointer = device;
    let _: *mut c_void = array;
    let _: *mut c_void = reserved;
    let _: usize = pitch;
    let _: usize = height;
}
fn cuda_copy_side_traits(this: CudaCopySide) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default { this }

fn cuda_set_node_shape(CudaSetNode { to, pitch, value, element_bytes, width, height }: CudaSetNode) {
    let _: DevicePointer = to;
    let _: usize = pitch;
    let _: c_uint = value;
    let _: c_uint = element_bytes;
    let _: usize = width;
    let _: usize = height;
}
fn cuda_set_node_traits(this: CudaSetNode) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default { this }

fn hip_kernel_node_shape(HipKernelNode { block, extra, kernel, grid, params, dynamic_shared_bytes }: HipKernelNode) {
    let _: [c_uint; 3] = block;
    let _: *mut *mut c_void = extra;
    let _: Kernel = kernel;
    let _: [c_uint; 3] = grid;
    let _: *mut *mut c_void = params;
    let _: c_uint = dynamic_shared_bytes;
}
fn hip_kernel_node_traits(this: HipKernelNode) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default { this }

fn hip_set_node_shape(HipSetNode { to, element_bytes, height, pitch, value, width }: HipSetNode) {
    let _: DevicePointer = to;
    let _: c_uint = element_bytes;
    let _: usize = height;
    let _: usize = pitch;
    let _: c_uint = value;
    let _: usize = width;
}
fn hip_set_node_traits(this: HipSetNode) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default { this }

fn status_shape(Status { 0: field0 }: Status) {
    let _: c_int = field0;
}
const _: Status = Status::SUCCESS;
const _: Status = Status::INVALID_VALUE;
const _: Status = Status::OUT_OF_MEMORY;
const _: Status = Status::NO_DEVICE;
const _: Status = Status::INVALID_DEVICE;
const _: Status = Status::INVALID_IMAGE;
const _: Status = Status::NO_BINARY_FOR_GPU;
const _: Status = Status::INVALID_CODE;
const _: Status = Status::NOT_FOUND;
const _: Status = Status::NOT_READY;
const _: Status = Status::LAUNCH_OUT_OF_RESOURCES;
const _: Status = Status::PEER_ALREADY_ENABLED;
const _: Status = Status::TOO_MANY_PEERS;
const _: Status = Status::NOT_SUPPORTED;
const _: [Status; 3] = Status::FAULTS;
fn status_traits(this: Status) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn device_shape(Device { 0: field0 }: Device) {
    let _: c_int = field0;
}
fn device_traits(this: Device) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq { this }

fn device_pointer_shape(DevicePointer { 0: field0 }: DevicePointer) {
    let _: u64 = field0;
}
fn device_pointer_traits(this: DevicePointer) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq + Eq { this }

fn attribute_shape(Attribute { 0: field0 }: Attribute) {
    let _: c_int = field0;
}
fn attribute_traits(this: Attribute) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn attributes_shape(Attributes { block_threads, block, grid, shared_bytes, lanes, multiprocessors, managed, concurrent_managed, clock_khz, memory_clock_khz, .. }: Attributes) {
    let _: Attribute = block_threads;
    let _: [Attribute; 3] = block;
    let _: [Attribute; 3] = grid;
    let _: Attribute = shared_bytes;
    let _: Attribute = lanes;
    let _: Attribute = multiprocessors;
    let _: Attribute = managed;
    let _: Attribute = concurrent_managed;
    let _: Attribute = clock_khz;
    let _: Attribute = memory_clock_khz;
}
fn attributes_traits(this: Attributes) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug { this }

fn stream_shape(Stream { 0: field0 }: Stream) {
    let _: *mut c_void = field0;
}
fn stream_traits(this: Stream) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default + Send + Sync { this }

fn event_shape(Event { 0: field0 }: Event) {
    let _: *mut c_void = field0;
}
fn event_traits(this: Event) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default + Send + Sync { this }

fn module_shape(Module { 0: field0 }: Module) {
    let _: *mut c_void = field0;
}
fn module_traits(this: Module) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default + Send + Sync { this }

fn kernel_shape(Kernel { 0: field0 }: Kernel) {
    let _: *mut c_void = field0;
}
fn kernel_traits(this: Kernel) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default + Send + Sync { this }

fn context_shape(Context { 0: field0 }: Context) {
    let _: *mut c_void = field0;
}
fn context_traits(this: Context) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default + Send + Sync { this }

fn graph_shape(Graph { 0: field0 }: Graph) {
    let _: *mut c_void = field0;
}
fn graph_traits(this: Graph) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default + Send + Sync { this }

fn graph_exec_shape(GraphExec { 0: field0 }: GraphExec) {
    let _: *mut c_void = field0;
}
fn graph_exec_traits(this: GraphExec) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default + Send + Sync { this }

fn graph_node_shape(GraphNode { 0: field0 }: GraphNode) {
    let _: *mut c_void = field0;
}
fn graph_node_traits(this: GraphNode) -> impl Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Default + Send + Sync { this }

fn stream_callback(this: StreamCallback) -> unsafe extern "C" fn(Stream, Status, *mut c_void) { this }
const _: c_uint = offload_sys::STREAM_NON_BLOCKING;
const _: c_uint = offload_sys::EVENT_BLOCKING_SYNC;
const _: c_uint = offload_sys::EVENT_DISABLE_TIMING;
const _: c_uint = offload_sys::ATTACH_GLOBAL;
const _: c_uint = offload_sys::HOST_ALLOC_PORTABLE;
const _: c_uint = offload_sys::HOST_ALLOC_MAPPED;
const _: c_uint = offload_sys::HOST_REGISTER_PORTABLE;
const _: c_uint = offload_sys::HOST_REGISTER_MAPPED;
const _: c_int = offload_sys::KERNEL_MAX_BLOCK_THREADS;
const _: c_int = offload_sys::KERNEL_SHARED_BYTES;
const _: c_int = offload_sys::KERNEL_PRIVATE_BYTES;
const _: c_int = offload_sys::KERNEL_REGISTERS;
const _: usize = offload_sys::DEFAULT_SHARED_BYTES;
const _: usize = offload_sys::LAUNCH_BUFFER_POINTER;
const _: usize = offload_sys::LAUNCH_BUFFER_SIZE;
