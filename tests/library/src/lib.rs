//! Kernels that use what a kernel can call: Offload's own library and macros, and other people's crates.
//! They share one device build.

pub mod assembly;
pub mod cooperation;
pub mod ecosystem;
pub mod forms;
pub mod fragments;
pub mod maths;
pub mod panics;
pub mod prints;
#[allow(unsafe_code)]
#[rustfmt::skip]
#[path = "../../released/kernels-v0_1.rs"]
pub mod released;
pub mod shadows;
pub mod targets;
