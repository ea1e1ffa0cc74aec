//! What only the HIP runtime has. These bindings are for HIP 6 and 7.

use std::env;
use std::ffi::{c_char, c_int, c_uint};
use std::path::PathBuf;

use crate::table::table;
use crate::{
    Attribute, Attributes, Device, DevicePointer, Graph, GraphExec, GraphNode, HipKernelNode,
    HipSetNode, Library, LoadError, Status, Stream,
};

/// Opens the library that `OFFLOAD_HIP_LIBRARY` names. Otherwise it looks for HIP 7 and then 6 on
/// the loader's path, under `ROCM_PATH`, and under `/opt/rocm`.
pub fn library() -> Result<Library, LoadError> {
    let rocm = env::var_os("ROCM_PATH").filter(|path| !path.is_empty());
    let rocm = rocm.map(|path| PathBuf::from(path).join("lib"));
    let folders = [Some(PathBuf::new()), rocm, Some("/opt/rocm/lib".into())].into_iter().flatten();
    let within = |folder: PathBuf| ["libamdhip64.so.7", "libamdhip64.so.6"].map(|n| folder.join(n));
    Library::search("OFFLOAD_HIP_LIBRARY", &folders.flat_map(within).collect::<Vec<_>>())
}

table! {
    /// The calls that CUDA has no twin of.
    Functions {
        error_name = "hipGetErrorName": fn(status: Status) -> *const c_char;
        current = "hipGetDevice": fn(device: *mut Device) -> Status;
        set_current = "hipSetDevice": fn(device: Device) -> Status;
        properties = "hipGetDevicePropertiesR0600":
            fn(properties: *mut Properties, device: Device) -> Status;
        enable_peer = "hipDeviceEnablePeerAccess": fn(peer: Device, flags: c_uint) -> Status;
        copy = "hipMemcpyAsync": fn(
            to: DevicePointer,
            from: DevicePointer,
            bytes: usize,
            kind: c_int,
            stream: Stream,
        ) -> Status;
    }
}

table! {
    /// The calls that make a graph's nodes.
    Nodes {
        add_kernel = "hipGraphAddKernelNode": fn(
            node: *mut GraphNode,
            graph: Graph,
            previous: *const GraphNode,
            previous_count: usize,
            params: *const HipKernelNode,
        ) -> Status;
        add_copy = "hipGraphAddMemcpyNode1D": fn(
            node: *mut GraphNode,
            graph: Graph,
            previous: *const GraphNode,
            previous_count: usize,
            to: DevicePointer,
            from: DevicePointer,
            bytes: usize,
            kind: c_int,
        ) -> Status;
        add_set = "hipGraphAddMemsetNode": fn(
            node: *mut GraphNode,
            graph: Graph,
            previous: *const GraphNode,
            previous_count: usize,
            params: *const HipSetNode,
        ) -> Status;
        update_kernel = "hipGraphExecKernelNodeSetParams":
            fn(instance: GraphExec, node: GraphNode, params: *const HipKernelNode) -> Status;
    }
}

table! {
    /// The call that moves managed memory.
    Migration {
        prefetch = "hipMemPrefetchAsync":
            fn(start: DevicePointer, bytes: usize, to: Device, stream: Stream) -> Status;
    }
}

/// The host, as a place to move managed memory to.
pub const HOST_DEVICE: Device = Device(-1);

table! {
    /// The call that copies rows.
    RowCopies {
        copy = "hipMemcpy2DAsync": fn(
            to: DevicePointer,
            to_pitch: usize,
            from: DevicePointer,
            from_pitch: usize,
            bytes: usize,
            count: usize,
            kind: c_int,
            stream: Stream,
        ) -> Status;
    }
}

/// `hipDeviceProp_tR0600`, with the one field that no attribute gives.
#[repr(C, align(8))]
#[derive(Clone, Debug)]
pub struct Properties {
    before: [u8; 1160],
    /// `gcnArchName`: a C string such as `gfx942:sramecc+:xnack-`.
    pub arch_name: [u8; 256],
    after: [u8; 56],
}

const _: () = assert!(size_of::<Properties>() == 1472);

impl Default for Properties {
    fn default() -> Self {
        Self { before: [0; _], arch_name: [0; _], after: [0; _] }
    }
}

/// HIP's numbers for the attributes that both drivers have.
pub const ATTRIBUTES: Attributes = Attributes {
    block_threads: Attribute(56),
    block: [Attribute(26), Attribute(27), Attribute(28)],
    grid: [Attribute(29), Attribute(30), Attribute(31)],
    shared_bytes: Attribute(74),
    lanes: Attribute(87),
    multiprocessors: Attribute(63),
    managed: Attribute(24),
    concurrent_managed: Attribute(9),
    clock_khz: Attribute(5),
    memory_clock_khz: Attribute(60),
    pci: [Attribute(69), Attribute(67), Attribute(68)],
};
/// Whether the bus carries the device's atomics to the host's memory.
pub const HOST_NATIVE_ATOMICS: Attribute = Attribute(15);

/// A copy whose direction the runtime tells from the addresses.
pub const COPY_DEFAULT: c_int = 4;
/// The option that ends the list of a launch's `extra` options.
pub const LAUNCH_BUFFER_END: usize = 3;

/// Pinned host memory that the device does not cache. Atomics on it need [`HOST_NATIVE_ATOMICS`].
pub const HOST_ALLOC_COHERENT: c_uint = 0x4000_0000;
/// Pinned host memory that the device caches while a kernel runs. Atomics on it work in that cache.
pub const HOST_ALLOC_NON_COHERENT: c_uint = 0x8000_0000;

/// Splits the result of `hipRuntimeGetVersion` into major, minor and patch.
pub const fn split_version(version: c_int) -> [c_int; 3] {
    [version / 10_000_000, version / 100_000 % 100, version % 100_000]
}
