//! Release 0.1.0, one module for each crate.

mod amdgpu;
mod build;
mod checked;
mod compiler;
mod conformance;
mod core;
mod cuda;
mod foreign;
mod gpu;
mod host;
mod kernel;
mod math;
mod runtime;
mod sys;
mod tblgen;
