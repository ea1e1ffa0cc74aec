//! The adapter itself.

use std::ffi::c_char;
use std::sync::LazyLock;

use crate::abi::numbers::{adapter_info, backend, version};
use crate::abi::{Object, Out, Shared, Unused};
use crate::answer::Answer;
use crate::error::Result;

/// Under any other name, DPC++'s runtime offers it no SPIR-V or refuses to build that.
pub(crate) const BACKEND: u32 = backend::OPENCL;

pub(crate) static ADAPTER: LazyLock<Shared<()>> = LazyLock::new(|| Object::new(()));

pub(crate) fn get() -> Result<Vec<usize>> {
    Ok(vec![ADAPTER.address()])
}

/// For the calls that have nothing to do: counting references to what lasts for ever, and hints.
pub(crate) fn accept(_handle: Unused) -> Result {
    Ok(())
}

pub(crate) fn info(_adapter: Unused, name: u32) -> Result<Answer> {
    match name {
        adapter_info::BACKEND => Answer::of(BACKEND),
        adapter_info::REFERENCE_COUNT | adapter_info::VERSION => Answer::of(1u32),
        _ => Answer::unsupported(),
    }
}

pub(crate) fn version(_platform: Unused, to: Out<u32>) -> Result {
    to.put(version::CURRENT)
}

/// No option of the compiler's changes how kernels are built.
pub(crate) fn backend_option(_platform: Unused, _option: Unused, to: Out<*const c_char>) -> Result {
    to.put(c"".as_ptr())
}
