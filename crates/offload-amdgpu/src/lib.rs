//! The Offload backend for AMD GPUs. To run kernels, use the `offload` crate.
//!
//! It loads the HIP 6 or 7 runtime at run time and gives it finished code objects, so it needs none
//! of ROCm's compilers.
#![allow(unsafe_code)]

mod chips;
mod nodes;
mod vendor;

use offload_core::{Error, ErrorKind, Platform, Result};
use offload_sys::{Api, Common, Graphs, Limits, LoadError, Symbols, hip};

/// The platform's name in device ids.
pub const NAME: &str = "amdgpu";

/// Loads and initialises the runtime: `OFFLOAD_HIP_LIBRARY`, or else `libamdhip64.so.7` or `.6`
/// from the loader's path, `ROCM_PATH` or `/opt/rocm`.
///
/// If there is no runtime or no device, the error says why.
pub fn platform() -> Result<Box<dyn Platform>> {
    let library = hip::library().map_err(unavailable)?;
    // SAFETY: the library is the HIP runtime, and is never unloaded.
    unsafe { platform_from(&|name| library.symbol(name)) }
        .map_err(|error| error.context(library.path().display()))
}

/// Initialises a runtime whose functions `symbols` gives.
///
/// # Safety
///
/// The functions must behave as the HIP runtime's do, and stay valid until the process ends.
pub unsafe fn platform_from(symbols: Symbols<'_>) -> Result<Box<dyn Platform>> {
    // SAFETY: the caller's promise.
    unsafe {
        let common = Common::load(Api::Hip, symbols).map_err(unavailable)?;
        let own = hip::Functions::load(symbols).map_err(unavailable)?;
        let graphs = Graphs::load(Api::Hip, symbols).ok().zip(hip::Nodes::load(symbols).ok());
        let limits = Limits::load(Api::Hip, symbols).ok();
        let rows = hip::RowCopies::load(symbols).ok();
        let migration = hip::Migration::load(symbols).ok();
        let vendor = vendor::Hip { api: own, graphs, rows, migration, limits };
        offload_gpu::platform(common, vendor)
    }
}

fn unavailable(error: LoadError) -> Error {
    Error::new(ErrorKind::Unavailable, error.to_string())
}
