//! The Rust front end: from the whole program that rustc links to the [portable] form.

mod describe;
mod floats;

use offload_core::image::KernelTable;

use super::common::{Library, MATH};
use crate::error::Result;
use crate::llvm::Module;
use crate::portable;
use crate::settings::Settings;

/// Leaves in `module` only the kernels that functions named `prefix...` describe, inlined and ready to
/// be [finished](portable::finish).
pub(crate) fn read(settings: &Settings, module: &Module, prefix: &str) -> Result<KernelTable> {
    portable::keep_only(module, |name| name.starts_with(prefix) || name.starts_with(MATH))?;
    let library = Library::prepare(module)?;
    let (mut table, wishes) = describe::table(module, prefix)?;
    settings.checkpoint(module, "pruned")?;

    wishes.approximate(module, || Library::inline_calls(module, &table))?;
    library.inline(module, &mut table)?;
    wishes.fuse(module);
    settings.checkpoint(module, "inlined")?;
    Ok(table)
}
