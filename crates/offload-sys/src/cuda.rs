//! What only the CUDA driver has.

use std::ffi::{c_char, c_int};

use crate::table::table;
use crate::{Attribute, Attributes, Context, Device, Library, LoadError, Status};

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
    }
}

/// CUDA's numbers for the attributes that both drivers have.
pub const ATTRIBUTES: Attributes = Attributes {
    block_threads: Attribute(1),
    block: [Attribute(2), Attribute(3), Attribute(4)],
    grid: [Attribute(5), Attribute(6), Attribute(7)],
    shared_bytes: Attribute(8),
    lanes: Attribute(10),
    multiprocessors: Attribute(16),
};
/// The 9 of `sm_90`.
pub const CAPABILITY_MAJOR: Attribute = Attribute(75);
/// The 0 of `sm_90`.
pub const CAPABILITY_MINOR: Attribute = Attribute(76);

/// The module option whose value is a buffer for the compiler's errors.
pub const JIT_ERROR_LOG: c_int = 5;
/// The module option whose value is the size of that buffer.
pub const JIT_ERROR_LOG_BYTES: c_int = 6;

/// The library is the toolkit's stub, which is only for linking.
pub const STUB_LIBRARY: Status = Status(34);
/// The PTX is newer than the driver.
pub const UNSUPPORTED_PTX_VERSION: Status = Status(222);
/// The library does not match the kernel's module.
pub const SYSTEM_DRIVER_MISMATCH: Status = Status(803);
/// The library is a forward-compatibility build, which this device cannot use.
pub const COMPAT_NOT_SUPPORTED: Status = Status(804);
