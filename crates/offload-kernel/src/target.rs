//! What a kernel is being compiled for.
//!
//! Each answer is a constant. A target drops the code that its answers rule out before it looks at the
//! kernel, so that code takes no registers or shared memory there, and may be code that it could not run.
//!
//! ```
//! use offload_kernel::prelude::*;
//!
//! /// How many elements each thread takes.
//! fn run_length() -> usize {
//!     if target::kind() == target::Kind::Host { 1024 } else { 4 }
//! }
//! # assert_eq!(run_length(), 1024);
//! ```

use crate::intrinsics;

/// A kind of device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// The host's processor, in a launch or outside one.
    Host,
    /// The checked device.
    Checked,
    /// An NVIDIA GPU.
    Nvidia,
    /// An AMD GPU.
    Amd,
    /// An OpenCL device, such as an Intel GPU.
    Spirv,
}

/// The kind of device that this code is for.
#[inline]
#[must_use]
pub fn kind() -> Kind {
    match intrinsics::target_kind() {
        0 => Kind::Host,
        1 => Kind::Checked,
        2 => Kind::Nvidia,
        3 => Kind::Amd,
        _ => Kind::Spirv,
    }
}

/// On NVIDIA, the oldest chip that this code is for: 80 for `sm_80`. It may run on any later one.
#[doc(alias = "__CUDA_ARCH__")]
#[inline]
#[must_use]
pub fn nvidia_sm() -> Option<u32> {
    if kind() == Kind::Nvidia { Some(intrinsics::target_chip()) } else { None }
}

/// On AMD, the chip that this code is for, in hexadecimal: `0x90a` for `gfx90a`.
///
/// Code for a family gets its first chip, such as `0x1100` for `gfx11-generic`.
#[inline]
#[must_use]
pub fn amd_gfx() -> Option<u32> {
    if kind() == Kind::Amd { Some(intrinsics::target_chip()) } else { None }
}

/// On the host, the bytes of a vector register: 64 with AVX-512, 32 with AVX2, and otherwise 16, as outside a launch.
#[inline]
#[must_use]
pub fn vector_bytes() -> Option<usize> {
    if kind() == Kind::Host { Some(intrinsics::target_vector_bytes() as usize) } else { None }
}
