//! `offload-build` 0.1.0.

use offload_build::{CKernels, Compiled, Error, Kernels};
use std::ffi::OsStr;
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

fn ckernels_new(source: impl AsRef<Path>) -> CKernels { CKernels::new(source) }
fn ckernels_include(this: CKernels, directory: impl AsRef<Path>) -> CKernels { CKernels::include(this, directory) }
fn ckernels_define(this: CKernels, name: &str, value: &str) -> CKernels { CKernels::define(this, name, value) }
fn ckernels_flag(this: CKernels, flag: impl AsRef<OsStr>) -> CKernels { CKernels::flag(this, flag) }
fn ckernels_targets(this: CKernels, list: &str) -> CKernels { CKernels::targets(this, list) }
fn ckernels_add_targets(this: CKernels, list: &str) -> CKernels { CKernels::add_targets(this, list) }
fn ckernels_cache_dir(this: CKernels, directory: impl AsRef<Path>) -> CKernels { CKernels::cache_dir(this, directory) }
fn ckernels_compile(this: &CKernels) -> std::result::Result<Compiled, Error> { CKernels::compile(this) }
fn ckernels_build(this: &CKernels, name: &str) -> PathBuf { CKernels::build(this, name) }
fn ckernels_traits(this: CKernels) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn compiled_shape(Compiled { image, warnings, inputs, .. }: Compiled) {
    let _: Vec<u8> = image;
    let _: Vec<String> = warnings;
    let _: Vec<PathBuf> = inputs;
}
fn compiled_traits(this: Compiled) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn error_traits(this: Error) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display + std::error::Error { this }
fn call_kernels() { offload_build::kernels() }

fn kernels_new() -> Kernels { Kernels::new() }
fn kernels_targets(this: Kernels, list: &str) -> Kernels { Kernels::targets(this, list) }
fn kernels_add_targets(this: Kernels, list: &str) -> Kernels { Kernels::add_targets(this, list) }
fn kernels_build(this: &Kernels) { Kernels::build(this) }
fn kernels_traits(this: Kernels) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default { this }
