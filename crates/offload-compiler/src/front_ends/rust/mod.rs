//! The Rust front end: from a crate's bitcode, and that of the crates below it, to the [portable] form.
//!
//! 1. [`Program::read`] links what the kernels reach of the user's crates, and reads their descriptions.
//! 2. [`Program::complete`] adds the standard library and the maths, for the kernels that must be compiled.
//! 3. [`Completed::extract`] takes some of those out, and inlines them.

mod assembly;
mod describe;
mod floats;
mod instances;
mod libraries;

use offload_core::image::KernelTable;

use floats::Wishes;
pub use instances::{Instance, Survey};
pub(crate) use libraries::{Libraries, bitcode_in};

use super::common::{Library, system};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::llvm::{Global, Module};
use crate::settings::Settings;
use crate::{ir, portable, symbols};

/// Where `#[global]` puts its variable in the device build.
const GLOBAL_SECTION: &str = "offload_global";

/// What to take from a crate.
#[derive(Clone, Copy)]
pub(crate) struct Roots<'a> {
    /// Starts the symbols of the functions that describe its kernels and variables.
    pub(crate) prefix: &'a str,
    pub(crate) instances: &'a [Instance],
    /// Whether its kernels that are no instances may have a copy of another crate's `#[global]`.
    pub(crate) copies_globals: bool,
}

/// A crate's kernels, as rustc gave them.
pub(crate) struct Program {
    pub(crate) module: Module,
    pub(crate) table: KernelTable,
    wishes: Wishes,
    libraries: Libraries,
}

/// Some of them, with all that they call.
pub(crate) struct Completed {
    bitcode: Vec<u8>,
    library: Library,
    wishes: Wishes,
}

impl Program {
    pub(crate) fn read(libraries: Libraries, roots: Roots<'_>) -> Result<Self> {
        let Roots { prefix, instances, copies_globals } = roots;
        let mut symbols = libraries.own_symbols_from(prefix);
        symbols.extend(instances.iter().map(|instance| instance.describer.clone()));
        let mut module = declaring(&symbols)?;
        libraries.link_crates(&mut module)?;
        for Instance { name, describer, .. } in instances {
            module.function(describer).inspect(|it| it.0.set_name(&format!("{prefix}{name}")));
        }
        let (table, wishes) = describe::table(&module, prefix)?;
        let is_instance = |name: &str| instances.iter().any(|instance| instance.name == name);
        refuse_foreign_globals(&module, &table, |name| !copies_globals || is_instance(name))?;
        Ok(Self { module, table, wishes, libraries })
    }

    /// The symbols of the functions that a kernel is made from.
    pub(crate) fn roots_of(&self, kernel: &String) -> Vec<String> {
        let approximations =
            self.wishes.approximations.values().filter(|_| self.wishes.fast.contains(kernel));
        [kernel].into_iter().chain(approximations).cloned().collect()
    }

    /// Stands for what decides a kernel's code, besides the IR of its [roots](Self::roots_of) and its row of the table.
    pub(crate) fn digest_of_rest(&self, kernel: &String) -> Digest {
        let Wishes { fused, fast, .. } = &self.wishes;
        Digest::of((fused.contains(kernel), fast.contains(kernel), self.libraries.maths_stamp()))
    }

    /// Keeps only the functions and variables with these symbols, and what they reach.
    pub(crate) fn complete(self, roots: &[String]) -> Result<Completed> {
        let Self { mut module, wishes, libraries, .. } = self;
        let is_root = |symbol: &str| roots.iter().any(|root| root == symbol);
        for function in module.definitions().into_iter().filter(|it| it.global().is_exported()) {
            if !is_root(&function.name()) {
                function.global().internalise();
            }
        }
        module.run("globaldce", None)?;
        system::cut_off(&module);
        module.run("globaldce", None)?;
        libraries.link_all(&mut module)?;
        let library = prepare(&module, is_root)?;
        Ok(Completed { bitcode: module.to_bitcode(), library, wishes })
    }
}

impl Completed {
    /// A module of these roots alone.
    pub(crate) fn extract(&self, roots: &[String]) -> Result<Module> {
        let mut module = declaring(roots)?;
        module.link_needed(&self.bitcode)?;
        for global in module.globals().into_iter().filter(|global| !global.is_declaration()) {
            if roots.contains(&global.0.name()) { global.export() } else { global.internalise() }
        }
        Ok(module)
    }

    /// Makes the kernels of such a module ready to be [finished](portable::finish).
    pub(crate) fn inline(
        &self,
        settings: &Settings,
        module: &Module,
        table: &mut KernelTable,
    ) -> Result<()> {
        inline(settings, module, table, &self.library, &self.wishes)
    }
}

fn declaring(symbols: &[String]) -> Result<Module> {
    let module = Module::parse(b"")?;
    // The definition takes the place of this, whatever its kind.
    symbols.iter().for_each(|symbol| _ = module.declare_variable(symbol, module.cx.bytes(0)));
    Ok(module)
}

fn prepare(module: &Module, is_root: impl Fn(&str) -> bool) -> Result<Library> {
    portable::keep_only(module, |name| is_root(name) || name.starts_with(super::common::MATH))?;
    Library::prepare(module)
}

fn inline(
    settings: &Settings,
    module: &Module,
    table: &mut KernelTable,
    library: &Library,
    wishes: &Wishes,
) -> Result<()> {
    settings.checkpoint(module, "pruned")?;
    if settings.is_debugged {
        portable::marks::insert(module);
    }
    wishes.approximate(module, || Library::inline_calls(module, table))?;
    library.inline(module, table)?;
    assembly::read(module)?;
    wishes.fuse(module);
    settings.checkpoint(module, "inlined")
}

/// The host could not reach the copy that such a kernel would have.
fn refuse_foreign_globals(
    module: &Module,
    table: &KernelTable,
    is_strict: impl Fn(&str) -> bool,
) -> Result<()> {
    let is_foreign =
        |global: &Global| global.0.as_variable().is_some() && global.section() == GLOBAL_SECTION;
    if !module.variables().iter().any(is_foreign) {
        return Ok(());
    }
    for kernel in table.kernels.iter().filter(|kernel| is_strict(&kernel.name)) {
        let reached = ir::reach(&[portable::function_of(module, kernel)]).0;
        if let Some(variable) = reached.into_iter().find(is_foreign) {
            let name = symbols::rust_path(&variable.0.name()).unwrap_or_default();
            return Err(Error::Unsupported(format!(
                "kernel `{}` uses `{name}`, which is a `#[global]` of another crate\n   \
                 = note: a kernel sees the globals of the crate that compiles it, and an instance is \
                 compiled where its types are chosen\n   \
                 = help: give the kernel a slice for it, and pass what `device.global(&...)` gives",
                kernel.name
            )));
        }
    }
    Ok(())
}

/// All the steps, on a module that has all that it needs.
#[cfg(test)]
pub(crate) fn read_whole(
    settings: &Settings,
    module: &Module,
    prefix: &str,
) -> Result<KernelTable> {
    let (mut table, wishes) = describe::table(module, prefix)?;
    let symbols =
        table.kernels.iter().map(|it| &it.symbol).chain(table.globals.iter().map(|it| &it.symbol));
    let library = prepare(module, |name| symbols.clone().any(|symbol| symbol == name))?;
    inline(settings, module, &mut table, &library, &wishes)?;
    Ok(table)
}
