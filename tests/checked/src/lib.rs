//! Kernels for the checked device to judge. Most take an input `x` and an output `y`.
#![allow(missing_docs, reason = "a kernel's name says what it shows")]

pub mod bugs;
pub mod racy;
pub mod right;
pub mod surroundings;
