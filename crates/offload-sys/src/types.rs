//! The types and numbers that are the same in both drivers.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

/// `CUresult` or `hipError_t`. It is not an enum, because drivers keep gaining codes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Status(pub c_int);

impl Status {
    /// The call worked.
    pub const SUCCESS: Self = Self(0);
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
    /// The device cannot do that.
    pub const NOT_SUPPORTED: Self = Self(801);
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
    /// The most bytes of shared memory in a block, without opting in to more.
    pub shared_bytes: Attribute,
    /// The threads in a warp or wavefront.
    pub lanes: Attribute,
    /// The number of multiprocessors.
    pub multiprocessors: Attribute,
}

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident;)*) => {$(
        $(#[$meta])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub *mut c_void);

        impl Default for $name {
            fn default() -> Self {
                Self(ptr::null_mut())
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
}

/// A stream that is not ordered against the null stream.
pub const STREAM_NON_BLOCKING: c_uint = 1;
/// An event that records no time, which makes it cheaper.
pub const EVENT_DISABLE_TIMING: c_uint = 2;
/// Pinned host memory that kernels can address.
pub const HOST_ALLOC_MAPPED: c_uint = 2;
/// The kernel attribute for the most threads in a block.
pub const KERNEL_MAX_BLOCK_THREADS: c_int = 0;
