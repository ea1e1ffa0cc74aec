//! The C front end: from files of C or C++ to the [portable] form.
//!
//! [`clang`] compiles each against our [`headers`], with no LLVM pass, and they are linked. Then:
//!
//! 1. [`shared`] notes the shared variables, and [`flatten`] leaves one address space, with room for its
//!    [`short_pointers`].
//! 2. [`describe`] makes the table, and [`lifecycle`] adds the constructors and destructors to it.
//! 3. [`normalise`] and [`builtins`] rewrite what rustc would never have made, and [`failures`]
//!    numbers assertions.
//! 4. [`math`] links the functions of `<math.h>`, and the kernels are inlined as Rust's are.
//! 5. [`printf`] builds what prints, [`check`] reports what C allows and no device can do, and [`pinned`]
//!    does what takes a whole kernel.
//!
//! [`openmp`] and [`spirv`] take the same steps, with their own between them.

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
pub(crate) mod openmp;
mod printf;
mod shared;
mod short_pointers;
pub(crate) mod spirv;

use offload_core::image::KernelTable;

pub(crate) use clang::translate;
pub use clang::{Translation, is_c_source};

use super::common;
use super::common::pinned::{self, SharedVariable};
use crate::error::{Error, Result};
use crate::llvm::{Function, Machine, Module};
use crate::portable;
use crate::settings::Settings;
use crate::symbols::cpp_path;

/// Gives the files' kernels, inlined and ready to be [finished](portable::finish).
pub(crate) fn read(
    settings: &Settings,
    files: &[&[u8]],
    library: impl FnOnce() -> Result<Vec<u8>, String>,
    warnings: &mut Vec<String>,
) -> Result<(Module, KernelTable)> {
    let program = Program::link(settings, files, warnings)?;
    let module = &program.module;
    let mut table = describe::marked_table(module, warnings)?;
    lifecycle::add_kernels(module, &mut table)?;
    program.inline(&mut table, library, &Additions::default())?;
    printf::expand(module, &mut table)?;
    common::failures::raise(module)?;
    check::kernels(module, &table, check::DEFINE)?;
    program.end(table)
}

/// The files as one module, in one address space.
struct Program<'a> {
    settings: &'a Settings,
    module: Module,
    host: Machine,
    shared: Vec<SharedVariable>,
}

/// What a dialect has added to the files, by symbol.
#[derive(Default)]
struct Additions<'a> {
    /// The functions that need no checks.
    trusted: Vec<String>,
    /// The declarations that stand for a barrier.
    barriers: &'a [&'a str],
}

impl<'a> Program<'a> {
    fn link(settings: &'a Settings, files: &[&[u8]], warnings: &mut Vec<String>) -> Result<Self> {
        Self::flatten(settings, link(files)?, warnings)
    }

    fn flatten(
        settings: &'a Settings,
        original: Module,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        check::file(&original)?;
        let shared = shared::find(&original, warnings)?;
        short_pointers::widen(&original);
        let module = flatten::address_spaces(&original)?;
        let host = Machine::new(settings.toolchain.triple(), "", "")?;
        host.adopt(&module);
        Ok(Self { settings, module, host, shared })
    }

    /// Keeps what the table reaches, and inlines its kernels.
    fn inline(
        &self,
        table: &mut KernelTable,
        library: impl FnOnce() -> Result<Vec<u8>, String>,
        additions: &Additions<'_>,
    ) -> Result<()> {
        let module = &self.module;
        table.kernels.sort_by(|a, b| a.name.cmp(&b.name));
        let kernels = table.kernels.iter().map(|kernel| &kernel.symbol);
        let roots: Vec<_> =
            kernels.chain(table.globals.iter().map(|it| &it.symbol)).cloned().collect();
        portable::keep_only(module, |name| roots.iter().any(|root| root == name))?;

        let barriers = additions.barriers.iter().filter_map(|name| module.function(name));
        normalise::module(module, barriers.collect())?;
        builtins::reduce(module);
        let is_users = |function: &Function| !additions.trusted.contains(&function.name());
        failures::number(
            module,
            module.definitions().into_iter().filter(is_users).collect(),
            table,
        );
        shared::pin(module, &self.shared)?;
        common::link_maths(module, &self.host, library, &math::needed(module))?;
        math::redirect(module);
        self.settings.checkpoint(module, "linked")?;
        common::inline_foreign(module, table)
    }

    fn end(self, table: KernelTable) -> Result<(Module, KernelTable)> {
        pinned::resolve(&self.module, &table, &self.shared)?;
        self.settings.checkpoint(&self.module, "inlined")?;
        Ok((self.module, table))
    }
}

fn link(files: &[&[u8]]) -> Result<Module> {
    let module = Module::parse(files.first().copied().unwrap_or_default())?;
    files.iter().skip(1).try_for_each(|file| module.link(file).map_err(explain_link))?;
    Ok(module)
}

/// LLVM says "Linking globals named 'x': symbol multiply defined!".
fn explain_link(error: Error) -> Error {
    let Error::Internal(text) = error else { return error };
    match text.split('\'').nth(1).filter(|_| text.contains("multiply defined")) {
        Some(symbol) => {
            let name = cpp_path(symbol).unwrap_or(symbol.into());
            Error::Source(format!("`{name}` is defined in more than one file"))
        }
        None => Error::Input(text),
    }
}
