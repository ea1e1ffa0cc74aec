//! Front ends. Each reads one compiler's output, and gives a kernel table and
//! [inlined](crate::portable::inline) kernels that call the portable intrinsics.
//!
//! None imports another, or a target. What several need is in [`common`].

pub(crate) mod c;
mod common;
pub(crate) mod ptx;
pub(crate) mod rust;
