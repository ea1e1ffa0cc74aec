//! `offload-amdgpu` 0.1.0.

use offload_core::{Platform, Result};
use offload_sys::Symbols;

const _: &str = offload_amdgpu::NAME;
fn call_platform() -> Result<Box<dyn Platform>> { offload_amdgpu::platform() }
unsafe fn call_platform_from(symbols: Symbols<'_>) -> Result<Box<dyn Platform>> { unsafe { offload_amdgpu::platform_from(symbols) } }
