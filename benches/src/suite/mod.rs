//! Kernels in the manner of the common benchmark suites, in the forms that GPU programmers use.
//!
//! Their indices are `i32`, `u32` or `usize`, and their loops are of every kind. They ask for fused
//! multiply-adds, which CUDA and OpenCL have by default, and for nothing else.
#![allow(clippy::needless_range_loop, reason = "GPU programmers write loops over indices")]

pub mod held_out;
pub mod llm;
pub mod polybench;
pub mod rodinia;
pub mod shoc;
