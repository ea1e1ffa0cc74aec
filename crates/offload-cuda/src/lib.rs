//! The Offload backend for NVIDIA GPUs. To run kernels, use the `offload` crate.
//!
//! It loads the CUDA driver at run time and gives it PTX, so it needs no toolkit. Each device uses
//! its primary context, which other CUDA libraries in the process share.
#![allow(unsafe_code)]

mod chips;
mod nodes;
mod vendor;

use offload_core::{Error, ErrorKind, Platform, Result};
use offload_sys::{Api, Common, Graphs, Limits, LoadError, Symbols, cuda};

/// The platform's name in device ids.
pub const NAME: &str = "cuda";

/// Loads and initialises the driver: `OFFLOAD_CUDA_LIBRARY`, or else `libcuda.so.1`.
///
/// If there is no driver or no device, the error says why.
pub fn platform() -> Result<Box<dyn Platform>> {
    let library = cuda::library().map_err(unavailable)?;
    // SAFETY: the library is the CUDA driver, and is never unloaded.
    unsafe { platform_from(&|name| library.symbol(name)) }
        .map_err(|error| error.context(library.path().display()))
}

/// Initialises a driver whose functions `symbols` gives.
///
/// # Safety
///
/// The functions must behave as the CUDA driver's do, and stay valid until the process ends.
pub unsafe fn platform_from(symbols: Symbols<'_>) -> Result<Box<dyn Platform>> {
    // SAFETY: the caller's promise.
    unsafe {
        let common = Common::load(Api::Cuda, symbols).map_err(unavailable)?;
        let own = cuda::Functions::load(symbols).map_err(unavailable)?;
        let graphs = Graphs::load(Api::Cuda, symbols).ok().zip(cuda::Nodes::load(symbols).ok());
        let parameters = cuda::Parameters::load(symbols).ok();
        let limits = Limits::load(Api::Cuda, symbols).ok();
        let rows = cuda::RowCopies::load(symbols).ok();
        let migration = cuda::Migration::load(symbols).ok();
        let vendor = vendor::Cuda { api: own, graphs, rows, migration, limits, parameters };
        offload_gpu::platform(common, vendor)
    }
}

fn unavailable(error: LoadError) -> Error {
    Error::new(ErrorKind::Unavailable, error.to_string())
}
