//! The Rust front end: from the whole program that rustc links to the [portable](crate::portable)
//! form.

mod describe;
mod library;
mod messages;
mod prune;

use offload_core::image::KernelTable;

pub(crate) use library::MATH;
pub(crate) use prune::keep_only;

use crate::llvm::{Function, Module};
use crate::{Compiler, Result, portable};

/// Leaves in `module` only the kernels that functions named `prefix...` describe, inlined and ready to
/// be [finished](portable::finish).
pub(crate) fn read(compiler: &Compiler, module: &Module, prefix: &str) -> Result<KernelTable> {
    prune::keep_only(module, |name| name.starts_with(prefix) || name.starts_with(library::MATH))?;
    let panics = messages::Panics::cut_off(module);
    prune::cut_off_system(module);
    library::substitute(module)?;

    let mut table = describe::table(module, prefix)?;
    compiler.checkpoint(module, "pruned")?;

    portable::inline(module, &table)?;
    messages::record(module, &panics, &mut table)?;
    compiler.checkpoint(module, "inlined")?;
    Ok(table)
}

/// Inlines another language's kernels, which may call Rust functions in `module`.
pub(crate) fn inline_with_library(module: &Module, table: &mut KernelTable) -> Result<()> {
    let panics = messages::Panics::cut_off(module);
    library::substitute(module)?;
    portable::inline(module, table)?;
    messages::record(module, &panics, table)
}

/// Whether a function is the method of one of `core::fmt`'s traits.
pub(crate) fn is_formatter(function: Function) -> bool {
    messages::formatted_by(function).is_some()
}
