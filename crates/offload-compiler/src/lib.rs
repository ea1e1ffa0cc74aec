//! Compiles kernels from LLVM IR to an [image](offload_core::image).
//!
//! A build script calls `offload-build`, which calls this. `compiler.rs` has the pipeline:
//!
//! 1. One of the `front_ends` reads what rustc, clang or a compiler of PTX made, and inlines its kernels.
//! 2. `portable` optimises and checks them, in a form that no language and no device owns.
//! 3. Each of the `targets` that was asked for makes its code from that.
//!
//! A Rust crate goes that way in `units` of one kernel, whose code is kept for the next build.
//!
//! Front ends and targets know the portable form, and nothing of each other. All three are written
//! on `ir` and `llvm`, which is the library in the Rust toolchain, loaded at run time.

mod compiler;
mod digest;
mod error;
#[cfg(test)]
mod file_tests;
mod front_ends;
mod ir;
mod llvm;
mod parallel;
mod portable;
mod rustc;
mod settings;
mod stages;
mod symbols;
mod targets;
mod toolchain;
mod units;

pub use compiler::Compiler;
#[doc(hidden)]
pub use compiler::RustCrate;
pub use error::Error;
#[doc(hidden)]
pub use front_ends::c::{Translation, is_c_source};
#[doc(hidden)]
pub use front_ends::ptx::Ptx;
#[doc(hidden)]
pub use front_ends::rust::{Instance, Survey};
#[doc(hidden)]
pub use rustc::RustcVersion;
pub use stages::Output;
pub use targets::Targets;
#[doc(hidden)]
pub use targets::platform_of;
pub use toolchain::Toolchain;
