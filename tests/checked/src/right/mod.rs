//! Kernels with no bug, many of them close to one.

pub mod atomics;
pub mod blocks;
pub mod lanes;
