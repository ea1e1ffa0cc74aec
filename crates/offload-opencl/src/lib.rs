//! The Offload backend for OpenCL devices that take SPIR-V. To run kernels, use the `offload` crate.
//!
//! It opens the OpenCL loader at run time. All the devices of all the loader's drivers make up one
//! platform, with the GPUs first. It has run on PoCL and on Intel's CPU runtime, and on no GPU.
#![allow(unsafe_code)]

mod arguments;
mod binary;
mod context;
mod device;
mod driver;
mod event;
mod fill;
mod fma;
mod foreign;
mod gate;
mod hardware;
mod kernel;
mod log;
mod memory;
mod panic;
mod platform;
mod program;
mod progress;
mod queue;
mod stream;

use std::{env, fs};

use offload_core::{Error, ErrorKind, Platform, Result};
use offload_sys::{LoadError, Symbols, opencl as cl};

/// The platform's name in device ids.
pub const NAME: &str = "opencl";

/// Opens the loader, which loads every driver: `OFFLOAD_OPENCL_LIBRARY`, or else `libOpenCL.so.1`.
///
/// If there is no loader or no device that can be used, the error says why.
pub fn platform() -> Result<Box<dyn Platform>> {
    let library = cl::library().map_err(unavailable)?;
    // SAFETY: the library is an OpenCL loader, and is never unloaded.
    unsafe { platform_from(&|name| library.symbol(name)) }
        .map_err(|error| error.context(library.path().display()))
}

/// Surveys the devices of a loader whose functions `symbols` gives.
///
/// # Safety
///
/// The functions must behave as OpenCL's do, and stay valid until the process ends.
pub unsafe fn platform_from(symbols: Symbols<'_>) -> Result<Box<dyn Platform>> {
    // SAFETY: the caller's promise.
    let driver = unsafe { driver::Driver::load(symbols) }.map_err(unavailable)?;
    Ok(Box::new(platform::OpenCl::survey(driver)?))
}

/// Whether [`platform`] could have a GPU. This loads nothing, whereas a CPU's driver takes tens of milliseconds.
///
/// It is so if the machine has a GPU's device file, or if `OFFLOAD_OPENCL_LIBRARY` is set.
pub fn may_have_gpu() -> bool {
    // Those of Linux's own drivers, of WSL, and of Arm's and Qualcomm's. NVIDIA's takes no SPIR-V.
    const PREFIXES: [(&str, &[&str]); 2] =
        [("/dev/dri", &["renderD"]), ("/dev", &["dxg", "mali", "kgsl"])];
    let has_file = |(folder, prefixes): (&str, &[&str])| {
        let mut names =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name());
        names.any(|name| prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)))
    };
    env::var_os(cl::LIBRARY_VARIABLE).is_some_and(|path| !path.is_empty())
        || PREFIXES.into_iter().any(has_file)
}

fn unavailable(error: LoadError) -> Error {
    Error::new(ErrorKind::Unavailable, error.to_string())
}
