//! `offload-compiler` 0.1.0.

use offload_compiler::{Compiler, Error, Output, Targets, Toolchain};
use offload_core::image::{Entry, KernelTable};
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;

fn error_shape(this: Error) {
    match this {
        Error::Toolchain { 0: field0 } => { let _: String = field0; }
        Error::Target { 0: field0 } => { let _: String = field0; }
        Error::Input { 0: field0 } => { let _: String = field0; }
        Error::Source { 0: field0 } => { let _: String = field0; }
        Error::Unsupported { 0: field0 } => { let _: String = field0; }
        Error::Io { path, cause, .. } => { let _: PathBuf = path; let _: std::io::Error = cause; }
        Error::Internal { 0: field0 } => { let _: String = field0; }
        _ => {}
    }
}
fn error_traits(this: Error) -> impl Send + Sync + Unpin + Debug + std::error::Error + Display { this }

fn targets_with_checked(this: Targets) -> Targets { Targets::with_checked(this) }
fn targets_and(this: Targets, others: Targets) -> Targets { Targets::and(this, others) }
fn targets_traits(this: Targets) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Default + FromStr<Err = Error> { this }

fn toolchain_of_rustc(rustc: &Path, triple: &str) -> std::result::Result<Toolchain, Error> { Toolchain::of_rustc(rustc, triple) }
fn toolchain_check(this: &Toolchain) -> std::result::Result<(), Error> { Toolchain::check(this) }
fn toolchain_disassemble(this: &Toolchain, entry: &Entry<'_>, code: &[u8], address: u64) -> std::result::Result<Vec<(u64, String)>, Error> { Toolchain::disassemble(this, entry, code, address) }
fn toolchain_traits(this: Toolchain) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }

fn compiler_new(toolchain: Toolchain, targets: Targets, work_dir: &Path) -> Compiler { Compiler::new(toolchain, targets, work_dir) }
fn compiler_keep_ir(this: Compiler, keep_ir: bool) -> Compiler { Compiler::keep_ir(this, keep_ir) }
fn compiler_source_root(this: Compiler, root: Option<&Path>) -> Compiler { Compiler::source_root(this, root) }
fn compiler_compile_rust(this: &Compiler, bitcode: &[u8], prefix: &str) -> std::result::Result<Output, Error> { Compiler::compile_rust(this, bitcode, prefix) }
fn compiler_traits(this: Compiler) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug { this }

fn output_shape(Output { image, table, warnings, .. }: Output) {
    let _: Vec<u8> = image;
    let _: KernelTable = table;
    let _: Vec<String> = warnings;
}
fn output_traits(this: Output) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug { this }
