//! The conformance suite on a real driver, with each kind of memory.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::LazyLock;

use offload_core::{Platform, Result};
use offload_sys::Library;
use offload_sys::opencl as cl;

pub(crate) static LOADER: LazyLock<Library> = LazyLock::new(|| cl::library().unwrap());
// SAFETY: it is an OpenCL loader.
pub(crate) static API: LazyLock<cl::Functions> =
    LazyLock::new(|| unsafe { cl::Functions::load(&|name| LOADER.symbol(name)) }.unwrap());

/// The real driver, whose devices deny that they have USM, and all kinds of SVM but `KINDS`.
fn with_svm<const KINDS: u64>() -> Result<Box<dyn Platform>> {
    unsafe extern "C" fn device_info<const KINDS: u64>(
        device: cl::Device,
        name: u32,
        room: usize,
        value: *mut c_void,
        size: *mut usize,
    ) -> cl::Status {
        // SAFETY: the caller keeps the real call's contract, and the capabilities are a `u64`.
        unsafe {
            let status = (API.device_info.call)(device, name, room, value, size);
            match name {
                cl::DEVICE_DEVICE_MEM_CAPABILITIES_INTEL => *value.cast::<u64>() = 0,
                cl::DEVICE_SVM_CAPABILITIES => *value.cast::<u64>() &= KINDS,
                _ => {}
            }
            status
        }
    }
    let symbols = |name: &str| match name {
        "clGetDeviceInfo" => NonNull::new(device_info::<KINDS> as *mut c_void),
        // So nothing can use USM even by mistake.
        "clGetExtensionFunctionAddressForPlatform" => NonNull::new(no_function as *mut c_void),
        _ => LOADER.symbol(name),
    };
    // SAFETY: these are the loader's functions, or have their signatures.
    let platform = unsafe { offload_opencl::platform_from(&symbols) }?;
    let is_fine = KINDS & cl::DEVICE_SVM_FINE_GRAIN_BUFFER != 0;
    assert!(platform.devices()?.iter().all(|info| is_fine || !info.features.pinned_memory));
    Ok(platform)
}

extern "C" fn no_function(_: cl::Platform, _: *const std::ffi::c_char) -> *mut c_void {
    std::ptr::null_mut()
}

mod as_it_comes {
    offload_conformance::suite!(offload_opencl::platform, ignore = "needs an OpenCL driver");
}

mod fine_grained_svm {
    use super::with_svm;
    offload_conformance::suite!(with_svm::<{ u64::MAX }>, ignore = "needs an OpenCL driver");
}

/// The host cannot read this, so panic records are copied.
mod coarse_grained_svm {
    use super::{cl, with_svm};
    offload_conformance::suite!(
        with_svm::<{ cl::DEVICE_SVM_COARSE_GRAIN_BUFFER }>,
        ignore = "needs an OpenCL driver"
    );
}
