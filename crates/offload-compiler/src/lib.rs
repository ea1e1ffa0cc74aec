//! Compiles kernels from LLVM IR to an [image](offload_core::image).
#![allow(missing_docs, dead_code, unused_variables)]
use std::path::{Path, PathBuf};

/// Where LLVM, the linker and the compiler builtins are.
pub struct Toolchain(PathBuf);
impl Toolchain {
    /// Finds them in the sysroot of `rustc`, for host code that runs on `triple`. Honours `OFFLOAD_LLVM_LIBRARY`.
    pub fn of_rustc(rustc: &Path, triple: &str) -> Result<Self, Error> { Ok(Self(rustc.into())) }
}

/// What to build code for.
#[derive(Clone, Debug, Default)]
pub struct Targets;
impl std::str::FromStr for Targets {
    type Err = Error;
    /// The syntax of `OFFLOAD_TARGETS`.
    fn from_str(list: &str) -> Result<Self, Error> { Ok(Self) }
}

/// One compilation's settings.
pub struct Compiler;
impl Compiler {
    /// Temporary files go under `work_dir`.
    pub fn new(toolchain: Toolchain, targets: Targets, work_dir: &Path) -> Self { Self }
    /// Compiles the kernels described by the functions whose symbols start with `prefix`.
    pub fn compile_rust(&self, bitcode: &[u8], prefix: &str) -> Result<Output, Error> {
        Ok(Output { image: vec![0; 8], table: Default::default(), warnings: Vec::new() })
    }
}

#[non_exhaustive]
pub struct Output {
    /// Empty if there are no kernels.
    pub image: Vec<u8>,
    pub table: offload_core::image::KernelTable,
    pub warnings: Vec<String>,
}

/// Its `Display` is a complete, possibly multi-line, message for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Internal(String),
}
