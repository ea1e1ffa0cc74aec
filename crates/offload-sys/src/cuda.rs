//! What only the CUDA driver has.

use std::ffi::{c_char, c_int, c_uint};

use crate::table::table;
use crate::{
    Attribute, Attributes, Context, CudaCopyNode, CudaKernelNode, CudaSetNode, Device,
    DevicePointer, Graph, GraphExec, GraphNode, Kernel, Library, LoadError, Status, Stream,
};

/// Opens the library that `OFFLOAD_CUDA_LIBRARY` names, or else `libcuda.so.1`.
pub fn library() -> Result<Library, LoadError> {
    Library::search("OFFLOAD_CUDA_LIBRARY", &["libcuda.so.1".into()])
}

table! {
    /// The calls that HIP has no twin of.
    Functions {
        error_name = "cuGetErrorName": fn(status: Status, name: *mut *const c_char) -> Status;
        primary_retain = "cuDevicePrimaryCtxRetain":
            fn(context: *mut Context, device: Device) -> Status;
        primary_release = "cuDevicePrimaryCtxRelease_v2": fn(device: Device) -> Status;
        current = "cuCtxGetCurrent": fn(context: *mut Context) -> Status;
        set_current = "cuCtxSetCurrent": fn(context: Context) -> Status;
        enable_peer = "cuCtxEnablePeerAccess": fn(peer: Context, flags: c_uint) -> Status;
        copy = "cuMemcpyAsync":
            fn(to: DevicePointer, from: DevicePointer, bytes: usize, stream: Stream) -> Status;
        set_kernel_attribute = "cuFuncSetAttribute":
            fn(kernel: Kernel, attribute: c_int, value: c_int) -> Status;
    }
}

table! {
    /// The calls that make a graph's nodes. They came with CUDA 12.0.
    Nodes {
        add_kernel = "cuGraphAddKernelNode_v2": fn(
            node: *mut GraphNode,
            graph: Graph,
            previous: *const GraphNode,
            previous_count: usize,
            params: *const CudaKernelNode,
        ) -> Status;
        add_copy = "cuGraphAddMemcpyNode": fn(
            node: *mut GraphNode,
            graph: Graph,
            previous: *const GraphNode,
            previous_count: usize,
            params: *const CudaCopyNode,
            context: Context,
        ) -> Status;
        add_set = "cuGraphAddMemsetNode": fn(
            node: *mut GraphNode,
            graph: Graph,
            previous: *const GraphNode,
            previous_count: usize,
            params: *const CudaSetNode,
            context: Context,
        ) -> Status;
        update_kernel = "cuGraphExecKernelNodeSetParams_v2":
            fn(instance: GraphExec, node: GraphNode, params: *const CudaKernelNode) -> Status;
    }
}

table! {
    /// The call that copies rows.
    RowCopies {
        copy = "cuMemcpy3DAsync_v2": fn(params: *const CudaCopyNode, stream: Stream) -> Status;
    }
}

table! {
    /// The call that describes a kernel's parameters. It came with CUDA 12.4.
    Parameters {
        info = "cuFuncGetParamInfo":
            fn(kernel: Kernel, index: usize, offset: *mut usize, size: *mut usize) -> Status;
    }
}

table! {
    /// The call that moves managed memory. It came with CUDA 12.2.
    Migration {
        prefetch = "cuMemPrefetchAsync_v2":
            fn(start: DevicePointer, bytes: usize, to: Location, flags: c_uint, stream: Stream) -> Status;
    }
}

/// `CUmemLocation`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Location {
    /// [`LOCATION_DEVICE`] or [`LOCATION_HOST`].
    pub kind: c_int,
    /// Which device.
    pub id: c_int,
}

/// The kind of [`Location`] that is a device.
pub const LOCATION_DEVICE: c_int = 1;
/// The kind that is the host, whose `id` is ignored.
pub const LOCATION_HOST: c_int = 2;

/// CUDA's numbers for the attributes that both drivers have.
pub const ATTRIBUTES: Attributes = Attributes {
    block_threads: Attribute(1),
    block: [Attribute(2), Attribute(3), Attribute(4)],
    grid: [Attribute(5), Attribute(6), Attribute(7)],
    shared_bytes: Attribute(97),
    lanes: Attribute(10),
    multiprocessors: Attribute(16),
    managed: Attribute(83),
    concurrent_managed: Attribute(89),
    clock_khz: Attribute(13),
    memory_clock_khz: Attribute(36),
    pci: [Attribute(50), Attribute(33), Attribute(34)],
};
/// The 9 of `sm_90`.
pub const CAPABILITY_MAJOR: Attribute = Attribute(75);
/// The 0 of `sm_90`.
pub const CAPABILITY_MINOR: Attribute = Attribute(76);

/// The kernel attribute for the most dynamic shared memory that a launch may ask for.
pub const KERNEL_MAX_DYNAMIC_SHARED_BYTES: c_int = 8;
/// Memory whose kind the driver tells from its address.
pub const MEMORY_TYPE_UNIFIED: c_int = 4;
/// The option that ends the list of a launch's `extra` options.
pub const LAUNCH_BUFFER_END: usize = 0;

/// The module option whose value is a buffer for the compiler's errors.
pub const JIT_ERROR_LOG: c_int = 5;
/// The module option whose value is the size of that buffer.
pub const JIT_ERROR_LOG_BYTES: c_int = 6;

/// The library is the toolkit's stub, which is only for linking.
pub const STUB_LIBRARY: Status = Status(34);
/// The PTX is newer than the driver.
pub const UNSUPPORTED_PTX_VERSION: Status = Status(222);
/// The faults that ruin a context, besides [`Status::FAULTS`].
pub const FAULTS: [c_int; 10] = [226, 714, 715, 716, 717, 718, 719, 721, 810, 911];
/// The library does not match the kernel's module.
pub const SYSTEM_DRIVER_MISMATCH: Status = Status(803);
/// The library is a forward-compatibility build, which this device cannot use.
pub const COMPAT_NOT_SUPPORTED: Status = Status(804);
