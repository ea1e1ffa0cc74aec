//! Kernels that panic and print.

pub mod panics;
pub mod prints;
