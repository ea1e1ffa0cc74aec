//! The types and numbers that are the same in both drivers.

use std::ffi::{c_int, c_uint, c_void};

/// `CUresult` or `hipError_t`. It is not an enum, because drivers keep gaining codes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Status(pub c_int);

impl Status {
    /// The call worked.
    pub const SUCCESS: Self = Self(0);
    /// An argument is out of range.
    pub const INVALID_VALUE: Self = Self(1);
    /// An allocation failed.
    pub const OUT_OF_MEMORY: Self = Self(2);
    /// The driver found no device.
    pub const NO_DEVICE: Self = Self(100);
    /// There is no such device.
    pub const INVALID_DEVICE: Self = Self(101);
    /// The bytes are not a module.
    pub const INVALID_IMAGE: Self = Self(200);
    /// The module has no code for the device.
    pub const NO_BINARY_FOR_GPU: Self = Self(209);
    /// The module's PTX or code object is faulty.
    pub const INVALID_CODE: Self = Self(218);
    /// The module has no such symbol.
    pub const NOT_FOUND: Self = Self(500);
    /// The stream or event has work left. This is not a failure.
    pub const NOT_READY: Self = Self(600);
    /// The launch needs more registers or memory than the device has.
    pub const LAUNCH_OUT_OF_RESOURCES: Self = Self(701);
    /// Peer access was on already.
    pub const PEER_ALREADY_ENABLED: Self = Self(704);
    /// The device has as many peers as it can have. Only CUDA says this.
    pub const TOO_MANY_PEERS: Self = Self(711);
    /// The device cannot do that.
    pub const NOT_SUPPORTED: Self = Self(801);
    /// A bad address, a timeout and a failed assertion, after which a device does no more work.
    pub const FAULTS: [Self; 3] = [Self(700), Self(702), Self(710)];
}

/// `CUdevice` or `hipDevice_t`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Device(pub c_int);

/// `CUdeviceptr` or `hipDeviceptr_t`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DevicePointer(pub u64);

/// `CUdevice_attribute` or `hipDeviceAttribute_t`. The two drivers number them differently.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute(pub c_int);

/// One driver's numbers for the device attributes that both have.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attributes {
    /// The most threads in a block.
    pub block_threads: Attribute,
    /// The most threads along each axis of a block.
    pub block: [Attribute; 3],
    /// The most blocks along each axis of a grid.
    pub grid: [Attribute; 3],
    /// The most bytes of shared memory in a block, after opting in where that is needed.
    pub shared_bytes: Attribute,
    /// The threads in a warp or wavefront.
    pub lanes: Attribute,
    /// The number of multiprocessors.
    pub multiprocessors: Attribute,
    /// Whether there is managed memory.
    pub managed: Attribute,
    /// Whether the host may use managed memory while a kernel runs.
    pub concurrent_managed: Attribute,
    /// The multiprocessors' clock.
    pub clock_khz: Attribute,
    /// The memory's clock.
    pub memory_clock_khz: Attribute,
    /// The domain, the bus and the device of its address on the PCI bus.
    pub pci: [Attribute; 3],
}

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident;)*) => {$(
        $(#[$meta])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub *mut c_void);

        impl Default for $name {
            fn default() -> Self {
                Self(std::ptr::null_mut())
            }
        }

        // SAFETY: it is an opaque name, and the drivers take their handles on any thread.
        #[allow(unsafe_code)]
        unsafe impl Send for $name {}
        // SAFETY: as above.
        #[allow(unsafe_code)]
        unsafe impl Sync for $name {}
    )*};
}

pub(crate) use handles;

handles! {
    /// `CUstream` or `hipStream_t`.
    Stream;
    /// `CUevent` or `hipEvent_t`.
    Event;
    /// `CUmodule` or `hipModule_t`.
    Module;
    /// `CUfunction` or `hipFunction_t`.
    Kernel;
    /// `CUcontext`.
    Context;
    /// `CUgraph` or `hipGraph_t`.
    Graph;
    /// `CUgraphExec` or `hipGraphExec_t`.
    GraphExec;
    /// `CUgraphNode` or `hipGraphNode_t`.
    GraphNode;
}

/// `CUstreamCallback` or `hipStreamCallback_t`.
pub type StreamCallback = unsafe extern "C" fn(stream: Stream, status: Status, data: *mut c_void);

/// A stream that is not ordered against the null stream.
pub const STREAM_NON_BLOCKING: c_uint = 1;
/// An event whose waiters sleep.
pub const EVENT_BLOCKING_SYNC: c_uint = 1;
/// An event that records no time, which makes it cheaper.
pub const EVENT_DISABLE_TIMING: c_uint = 2;
/// Managed memory that any stream may use.
pub const ATTACH_GLOBAL: c_uint = 1;
/// Host memory that is pinned for every device.
pub const HOST_ALLOC_PORTABLE: c_uint = 1;
/// Pinned host memory that kernels can address.
pub const HOST_ALLOC_MAPPED: c_uint = 2;
/// The caller's memory is to be pinned for every device.
pub const HOST_REGISTER_PORTABLE: c_uint = 1;
/// Kernels are to address the caller's memory.
pub const HOST_REGISTER_MAPPED: c_uint = 2;
/// The kernel attribute for the most threads in a block.
pub const KERNEL_MAX_BLOCK_THREADS: c_int = 0;
/// The kernel attribute for the bytes of its static shared memory.
pub const KERNEL_SHARED_BYTES: c_int = 1;
/// The kernel attribute for the bytes of each thread's private memory.
pub const KERNEL_PRIVATE_BYTES: c_int = 3;
/// The kernel attribute for each thread's registers.
pub const KERNEL_REGISTERS: c_int = 4;
/// The shared memory that a kernel may have without opting in to more.
pub const DEFAULT_SHARED_BYTES: usize = 48 << 10;
/// The limit on each thread's stack, for a kernel whose need is not known.
pub const LIMIT_STACK_BYTES: c_int = 0;
/// The launch option whose value is the argument struct.
pub const LAUNCH_BUFFER_POINTER: usize = 1;
/// The launch option whose value points to the size of that struct.
pub const LAUNCH_BUFFER_SIZE: usize = 2;
