//! The C front end: from a C or C++ file to the [portable] form.
//!
//! [`clang`] compiles the file against our [`headers`], with no LLVM pass. Then:
//!
//! 1. [`shared`] notes the shared variables, and [`flatten`] leaves one address space.
//! 2. [`describe`] makes the table, and [`lifecycle`] adds the constructors and destructors to it.
//! 3. [`normalise`] and [`builtins`] rewrite what rustc would never have made, and [`failures`]
//!    numbers assertions.
//! 4. [`math`] links the functions of `<math.h>`, and the kernels are inlined as Rust's are.
//! 5. [`check`] reports what C allows and no device can do, and [`pinned`] does what takes a whole
//!    kernel.

mod builtins;
mod check;
mod clang;
mod describe;
mod failures;
mod flatten;
mod headers;
mod lifecycle;
mod math;
mod normalise;
mod shared;

use offload_core::image::KernelTable;

pub(crate) use clang::translate;
pub use clang::{Translation, is_c_source};

use super::common::{self, Library, pinned};
use crate::error::Result;
use crate::llvm::{Machine, Module};
use crate::portable;
use crate::settings::Settings;

/// Gives the file's kernels, inlined and ready to be [finished](portable::finish).
pub(crate) fn read(
    settings: &Settings,
    bitcode: &[u8],
    library: impl FnOnce() -> Result<Vec<u8>, String>,
    warnings: &mut Vec<String>,
) -> Result<(Module, KernelTable)> {
    let original = Module::parse(bitcode)?;
    check::file(&original)?;
    let variables = shared::find(&original, warnings)?;
    let module = flatten::address_spaces(&original)?;
    let host = Machine::new(settings.toolchain.triple(), "", "")?;
    host.adopt(&module);

    let mut table = describe::table(&module, warnings)?;
    lifecycle::add_kernels(&module, &mut table)?;
    table.kernels.sort_by(|a, b| a.name.cmp(&b.name));
    let kernels = table.kernels.iter().map(|kernel| &kernel.symbol);
    let roots: Vec<_> = kernels.chain(table.globals.iter().map(|it| &it.symbol)).cloned().collect();
    portable::keep_only(&module, |name| roots.iter().any(|root| root == name))?;

    normalise::module(&module)?;
    builtins::reduce(&module);
    failures::number(&module, &mut table);
    shared::pin(&module, &variables)?;
    common::link_maths(&module, &host, library, &math::needed(&module))?;
    math::redirect(&module);
    settings.checkpoint(&module, "linked")?;

    Library::prepare(&module)?.inline(&module, &mut table)?;
    common::failures::raise(&module)?;
    check::kernels(&module, &table)?;
    pinned::resolve(&module, &table, &variables)?;
    settings.checkpoint(&module, "inlined")?;
    Ok((module, table))
}
