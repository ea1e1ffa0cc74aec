//! The device build's side of the contract with the kernel compiler.
//!
//! Nothing here is linked. The compiler reads it as LLVM IR and supplies what it leaves undefined.

pub(crate) mod entry;
pub(crate) mod intrinsics;
mod math;

const _: () = assert!(usize::BITS == 64, "Offload kernels need a 64-bit target");
