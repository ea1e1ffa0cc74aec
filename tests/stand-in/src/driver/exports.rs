//! The exported names, and their C signatures.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{env, ptr};

use super::graphs::{CudaCopy, CudaKernel, CudaSet, HipKernel, HipSet};
use super::state::{self, Kind, SETTINGS, Settings, enter};
use super::streams::Callback;
use super::{Handle, devices, give, graphs, kernels, memory, modules, stack, streams};
use crate::harness::IGNORED_VARIABLE;
use crate::{Api, Temper};

/// The CUDA version that brought each name that is later than 11.4.
const SINCE: [(&str, (u32, u32)); 4] = [
    ("cuGraphAddKernelNode_v2", (12, 0)),
    ("cuGraphExecKernelNodeSetParams_v2", (12, 0)),
    ("cuMemPrefetchAsync_v2", (12, 2)),
    ("cuFuncGetParamInfo", (12, 4)),
];

/// What a hollow driver leaves out.
const WORK: [&str; 4] =
    ["cuLaunchKernel", "hipModuleLaunchKernel", "cuEventRecord", "cuStreamWaitEvent"];

/// Each row has a call's [`Kind`], its CUDA and its HIP name, its arguments and its work.
macro_rules! exports {
    ($($kind:ident $cuda:literal $hip:literal ($($arg:ident: $ty:ty),*) $body:expr;)*) => {
        const NAMES: &[[&str; 2]] = &[$([$cuda, $hip]),*];

        fn address(name: &str) -> *const c_void {
            $(if name == $cuda || name == $hip {
                unsafe extern "C" fn call($($arg: $ty),*) -> c_int {
                    enter(if state::is_cuda() { $cuda } else { $hip }, Kind::$kind, || $body)
                }
                return call as *const c_void;
            })*
            ptr::null()
        }
    };
}

type Out<T = Handle> = *mut T;
type List<T = Handle> = *const T;

exports! {
    Early "cuInit" "hipInit" (flags: c_uint) devices::init(flags);
    Early "cuDriverGetVersion" "hipRuntimeGetVersion" (to: Out<u32>) devices::version(to);
    Plain "cuDeviceGetCount" "hipGetDeviceCount" (to: Out<c_int>) devices::count(to);
    Plain "cuDeviceGet" "hipDeviceGet" (to: Out<c_int>, at: c_int) devices::get(to, at);
    Plain "cuDeviceGetName" "hipDeviceGetName" (to: Out<c_char>, len: c_int, of: c_int)
        devices::name(to, len, of);
    Plain "cuDeviceTotalMem_v2" "hipDeviceTotalMem" (to: Out, of: c_int)
        devices::total_memory(to, of);
    Plain "cuDeviceGetUuid_v2" "hipDeviceGetUuid" (to: Out<[u8; 16]>, of: c_int)
        devices::uuid(to, of);
    Plain "cuDeviceGetAttribute" "" (to: Out<u32>, which: u32, of: c_int)
        devices::cuda_attribute(to, which, of);
    Plain "" "hipDeviceGetAttribute" (to: Out<u32>, which: u32, of: c_int)
        devices::hip_attribute(to, which, of);
    Plain "" "hipGetDevicePropertiesR0600" (to: Out<[u8; 1472]>, of: c_int)
        devices::hip_properties(to, of);
    Plain "cuDeviceCanAccessPeer" "hipDeviceCanAccessPeer" (to: Out<c_int>, of: c_int, peer: c_int)
        devices::can_access_peer(to, of, peer);

    Plain "cuDevicePrimaryCtxRetain" "" (to: Out, of: c_int) devices::retain(to, of);
    Release "cuDevicePrimaryCtxRelease_v2" "" (of: c_int) devices::release(of);
    Plain "cuCtxGetCurrent" "" (to: Out) devices::get_context(to);
    Plain "cuCtxSetCurrent" "" (context: Handle) devices::set_context(context);
    Plain "cuCtxEnablePeerAccess" "" (peer: Handle, flags: c_uint)
        devices::enable_context(peer, flags);
    Plain "cuCtxSynchronize" "hipDeviceSynchronize" () streams::synchronize_device();
    Plain "" "hipGetDevice" (to: Out<c_int>) devices::get_device(to);
    Plain "" "hipSetDevice" (device: c_int) devices::set_device(device);
    Plain "" "hipDeviceEnablePeerAccess" (peer: c_int, flags: c_uint)
        devices::enable_device(peer, flags);
    Plain "cuCtxGetLimit" "hipDeviceGetLimit" (to: Out, which: c_int) stack::get_limit(to, which);
    Plain "cuCtxSetLimit" "hipDeviceSetLimit" (which: c_int, bytes: usize)
        stack::set_limit(which, bytes);

    Plain "cuMemAlloc_v2" "hipMalloc" (to: Out, bytes: usize) memory::allocate_device(to, bytes);
    Plain "cuMemAllocManaged" "hipMallocManaged" (to: Out, bytes: usize, flags: c_uint)
        memory::allocate_managed(to, bytes, flags);
    Plain "cuMemHostAlloc" "hipHostMalloc" (to: Out, bytes: usize, flags: c_uint)
        memory::allocate_pinned(to, bytes, flags);
    Release "cuMemFree_v2" "hipFree" (at: usize) memory::free_device(at);
    Release "cuMemFreeHost" "hipHostFree" (at: usize) memory::free_pinned(at);
    Plain "cuMemHostRegister_v2" "hipHostRegister" (at: usize, bytes: usize, flags: c_uint)
        memory::register(at, bytes, flags);
    Release "cuMemHostUnregister" "hipHostUnregister" (at: usize) memory::unregister(at);
    Plain "cuMemHostGetDevicePointer_v2" "hipHostGetDevicePointer" (to: Out, at: usize, flags: c_uint)
        memory::mapped_address(to, at, flags);
    Plain "cuMemGetInfo_v2" "hipMemGetInfo" (free: Out, total: Out) memory::info(free, total);
    Plain "cuMemcpyHtoDAsync_v2" "hipMemcpyHtoDAsync" (to: usize, from: usize, n: usize, on: Handle)
        memory::upload(to, from, n, on);
    Plain "cuMemcpyDtoHAsync_v2" "hipMemcpyDtoHAsync" (to: usize, from: usize, n: usize, on: Handle)
        memory::download(to, from, n, on);
    Plain "cuMemcpyAsync" "" (to: usize, from: usize, n: usize, on: Handle)
        memory::copy(to, from, n, on);
    Plain "" "hipMemcpyAsync" (to: usize, from: usize, n: usize, kind: c_int, on: Handle)
        memory::hip_copy(to, from, n, kind, on);
    Plain "cuMemcpy3DAsync_v2" "" (copy: &CudaCopy, on: Handle) copy.enqueue(on);
    Plain "" "hipMemcpy2DAsync" (
        to: usize, to_pitch: usize, from: usize, from_pitch: usize, n: usize, rows: usize, kind: c_int, on: Handle
    ) memory::hip_copy_rows([(to, to_pitch), (from, from_pitch)], [n, rows], kind, on);
    Plain "cuMemPrefetchAsync_v2" "" (at: usize, n: usize, to: memory::Location, flags: c_uint, on: Handle)
        memory::cuda_prefetch(at, n, to, flags, on);
    Plain "" "hipMemPrefetchAsync" (at: usize, n: usize, to: c_int, on: Handle)
        memory::prefetch(at, n, to, on);
    Plain "cuMemsetD8Async" "hipMemsetD8Async" (to: usize, value: u8, n: usize, on: Handle)
        memory::set(to, value, n, on);
    Plain "cuMemsetD16Async" "hipMemsetD16Async" (to: usize, value: u16, n: usize, on: Handle)
        memory::set(to, value, n, on);
    Plain "cuMemsetD32Async" "hipMemsetD32Async" (to: usize, value: u32, n: usize, on: Handle)
        memory::set(to, value, n, on);

    Plain "cuStreamCreate" "hipStreamCreateWithFlags" (to: Out, flags: c_uint)
        streams::create(to, flags);
    Release "cuStreamDestroy_v2" "hipStreamDestroy" (on: Handle) streams::destroy(on);
    Plain "cuStreamQuery" "hipStreamQuery" (on: Handle) streams::query(on);
    Plain "cuStreamSynchronize" "hipStreamSynchronize" (on: Handle) streams::synchronize(on);
    Plain "cuStreamWaitEvent" "hipStreamWaitEvent" (on: Handle, event: Handle, flags: c_uint)
        streams::wait_event(on, event, flags);
    Plain "cuStreamAddCallback" "hipStreamAddCallback"
        (on: Handle, callback: Callback, data: usize, flags: c_uint)
        streams::add_callback(on, callback, data, flags);
    Plain "cuEventCreate" "hipEventCreateWithFlags" (to: Out, flags: c_uint)
        streams::create_event(to, flags);
    Release "cuEventDestroy_v2" "hipEventDestroy" (event: Handle) streams::destroy_event(event);
    Plain "cuEventRecord" "hipEventRecord" (event: Handle, on: Handle) streams::record(event, on);
    Plain "cuEventQuery" "hipEventQuery" (event: Handle) streams::query_event(event);
    Plain "cuEventSynchronize" "hipEventSynchronize" (event: Handle)
        streams::synchronize_event(event);
    Plain "cuEventElapsedTime" "hipEventElapsedTime" (to: Out<f32>, start: Handle, end: Handle)
        streams::elapsed(to, start, end);

    Plain "cuModuleLoadData" "hipModuleLoadData" (to: Out, image: List<u8>)
        modules::load_plain(to, image);
    Plain "cuModuleLoadDataEx" "hipModuleLoadDataEx"
        (to: Out, image: List<u8>, n: c_uint, options: List<c_int>, values: List)
        modules::load(to, image, n, options, values);
    Release "cuModuleUnload" "hipModuleUnload" (module: Handle) modules::unload(module);
    Plain "cuModuleGetGlobal_v2" "hipModuleGetGlobal"
        (to: Out, bytes: Out, of: Handle, name: List<c_char>) modules::variable(to, bytes, of, name);
    Plain "cuModuleGetFunction" "hipModuleGetFunction" (to: Out, of: Handle, name: List<c_char>)
        kernels::get(to, of, name);
    Plain "cuFuncGetAttribute" "hipFuncGetAttribute" (to: Out<u32>, which: c_int, of: Handle)
        kernels::attribute(to, which, of);
    Plain "cuFuncSetAttribute" "" (of: Handle, which: c_int, value: c_int)
        kernels::set_attribute(of, which, value);
    Plain "cuFuncGetParamInfo" "" (of: Handle, index: usize, offset: Out, size: Out)
        kernels::parameter(of, index, offset, size);
    Plain "cuOccupancyMaxActiveBlocksPerMultiprocessor"
        "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"
        (to: Out<u32>, of: Handle, threads: u32, bytes: usize)
        kernels::occupancy(to, of, threads, bytes);
    Plain "cuLaunchKernel" "hipModuleLaunchKernel" (
        kernel: Handle, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32,
        on: Handle, params: List<List<u8>>, extra: List
    ) kernels::launch(kernel, gx, gy, gz, bx, by, bz, shared, on, params, extra);

    Plain "cuGraphCreate" "hipGraphCreate" (to: Out, flags: c_uint) graphs::create(to, flags);
    Release "cuGraphDestroy" "hipGraphDestroy" (graph: Handle) graphs::destroy::<false>(graph);
    Plain "cuGraphInstantiateWithFlags" "hipGraphInstantiateWithFlags"
        (to: Out, graph: Handle, flags: u64) graphs::instantiate(to, graph, flags);
    Release "cuGraphExecDestroy" "hipGraphExecDestroy" (graph: Handle) graphs::destroy::<true>(graph);
    Plain "cuGraphLaunch" "hipGraphLaunch" (graph: Handle, on: Handle) graphs::launch(graph, on);
    Plain "cuGraphAddKernelNode_v2" "" (to: Out, of: Handle, after: List, n: usize, node: &CudaKernel)
        graphs::add_kernel((to, of, after, n), node.call());
    Plain "" "hipGraphAddKernelNode" (to: Out, of: Handle, after: List, n: usize, node: &HipKernel)
        graphs::add_kernel((to, of, after, n), node.call());
    Plain "cuGraphAddMemcpyNode" ""
        (to: Out, of: Handle, after: List, n: usize, node: &CudaCopy, context: Handle)
        graphs::add_cuda_copy((to, of, after, n), node, context);
    Plain "" "hipGraphAddMemcpyNode1D"
        (to: Out, of: Handle, after: List, n: usize, dst: usize, src: usize, len: usize, kind: c_int)
        graphs::add_hip_copy((to, of, after, n), [dst, src, len], kind);
    Plain "cuGraphAddMemsetNode" ""
        (to: Out, of: Handle, after: List, n: usize, node: &CudaSet, context: Handle)
        graphs::add_cuda_set((to, of, after, n), node, context);
    Plain "" "hipGraphAddMemsetNode" (to: Out, of: Handle, after: List, n: usize, node: &HipSet)
        graphs::add_hip_set((to, of, after, n), node);
    Plain "cuGraphExecKernelNodeSetParams_v2" "" (of: Handle, which: Handle, node: &CudaKernel)
        graphs::update(of, which, node.call());
    Plain "" "hipGraphExecKernelNodeSetParams" (of: Handle, which: Handle, node: &HipKernel)
        graphs::update(of, which, node.call());
}

/// What a version of a driver exports.
pub(crate) fn names(api: Api, version: (u32, u32)) -> impl Iterator<Item = &'static str> {
    let exists =
        move |name: &&str| !SINCE.iter().any(|(late, since)| late == name && version < *since);
    let names = NAMES.iter().chain([&["cuGetErrorName", "hipGetErrorName"]]);
    names.map(move |names| names[api as usize]).filter(|name| !name.is_empty()).filter(exists)
}

extern "C" fn hip_error_name(_status: c_int) -> *const c_char {
    c"STAND_IN_ERROR".as_ptr()
}

unsafe extern "C" fn cuda_error_name(status: c_int, to: Out<*const c_char>) -> c_int {
    give(to, hip_error_name(status)).err().unwrap_or(0)
}

extern "C" fn do_nothing() -> c_int {
    0
}

unsafe extern "C" fn only_get_context(to: Out) -> c_int {
    devices::get_context(to).err().unwrap_or(0)
}

unsafe extern "C" fn only_get_device(to: Out<c_int>) -> c_int {
    devices::get_device(to).err().unwrap_or(0)
}

/// The constructor of the library that [`Driver::install`](crate::Driver::install) makes calls this.
#[unsafe(no_mangle)]
extern "C" fn offload_stand_in_start(api: Api, major: u32, minor: u32, temper: Temper) {
    SETTINGS.get_or_init(|| Settings { api, version: (major, minor), temper });
    state::lock().ignored = env::var(IGNORED_VARIABLE).ok();
}

/// That library resolves each of its names through this.
#[unsafe(no_mangle)]
unsafe extern "C" fn offload_stand_in_symbol(name: *const c_char) -> *const c_void {
    let is_hollow = state::settings().temper == Temper::Hollow;
    match &*CStr::from_ptr(name).to_string_lossy() {
        "cuGetErrorName" => cuda_error_name as _,
        "hipGetErrorName" => hip_error_name as _,
        "cuCtxGetCurrent" if is_hollow => only_get_context as _,
        "hipGetDevice" if is_hollow => only_get_device as _,
        name if is_hollow && WORK.contains(&name) => do_nothing as _,
        name => address(name),
    }
}
