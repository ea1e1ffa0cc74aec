//! The PTX front end: from NVIDIA's portable assembly to the [portable] form.
//!
//! It follows NVIDIA's PTX ISA manual, and shares nothing with the target that writes PTX. So running
//! that target's output through here tests it.
//!
//! 1. [`syntax`] reads the declarations, and [`program`] defines the file's variables.
//! 2. [`body`] builds each function that a chosen kernel reaches. A register is a variable, and each of
//!    the [`instructions`] is written out as plain arithmetic.
//! 3. LLVM promotes the registers. [`pointers`] then turns addresses from integers back into pointers,
//!    and [`system`] builds what prints or asserts.
//! 4. The kernels that cannot be built are set aside, and the rest are inlined as C's are. [`habits`]
//!    then allows for what CUDA code does beyond the manual.

mod body;
mod expr;
mod formats;
mod habits;
mod instructions;
mod kernel;
mod lines;
mod operands;
mod pointers;
mod program;
mod rounding;
mod syntax;
mod system;

use std::collections::HashSet;
use std::path::PathBuf;

use offload_core::image::KernelTable;

use program::Program;
use syntax::{Fault, File, quote};

use super::common::{self, failures, pinned};
use crate::error::{Error, Result};
use crate::llvm::{Function, Machine, Module, Value};
use crate::settings::Settings;
use crate::{ir, portable, symbols};

/// A file of PTX, and what to build of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ptx {
    /// What messages call the file.
    pub path: PathBuf,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// The only kernels to build, if there are any here.
    pub kernels: Vec<String>,
    /// Whether a kernel that cannot be built is only a warning.
    pub keep_going: bool,
}

impl Ptx {
    /// The largest file.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Reads all of the file's syntax, with no LLVM, and says whether it is sound. It is for fuzzing.
    pub fn is_well_formed(bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        File::parse(trim(&text)).is_ok_and(|file| {
            let small =
                file.variables.iter().filter(|it| it.bytes <= program::MAX_INITIALISED_BYTES);
            small.into_iter().all(|variable| variable.contents().is_ok())
                && file.functions.iter().all(|function| syntax::statements(function).is_ok())
        })
    }
}

/// NVRTC's output ends in a NUL.
fn trim(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches('\0')
}

/// Gives the file's kernels, inlined and ready to be [finished](portable::finish).
pub(crate) fn read(
    settings: &Settings,
    ptx: &Ptx,
    library: impl FnOnce() -> Result<Vec<u8>, String>,
    warnings: &mut Vec<String>,
) -> Result<(Module, KernelTable)> {
    let path = ptx.path.to_string_lossy();
    if ptx.bytes.len() > Ptx::MAX_BYTES {
        return Err(Error::Source(format!("{path} has more than {} bytes", Ptx::MAX_BYTES)));
    }
    let text = String::from_utf8_lossy(&ptx.bytes);
    let source = Source { path: &path, text: trim(&text) };
    let damaged = |fault| Error::Source(source.describe("the PTX cannot be read", &fault));
    let file = File::parse(source.text).map_err(damaged)?;

    let module = Module::parse(b"")?;
    let host = Machine::new(settings.toolchain.triple(), "", "")?;
    host.adopt(&module);
    let program = Program::new(&module, &file, &path).map_err(damaged)?;
    let chosen = program.choose(&ptx.kernels).map_err(Error::Source)?;
    let program::Built { mut table, shared, mut faults } = program.build(&chosen)?;
    source.accept(&faults, ptx, &table)?;
    settings.checkpoint(&module, "read")?;

    keep_table(&module, &table)?;
    let declared = module.functions().into_iter().map(Function::name);
    let maths = declared.filter(|name| name.starts_with(common::MATH)).collect();
    common::link_maths(&module, &host, library, &maths)?;
    common::inline_foreign(&module, &mut table)?;
    module.calls_to(instructions::MAY_CALL).into_iter().for_each(|call| call.erase());
    fail_at_recursive_exits(&module, &mut table);
    failures::raise(&module)?;
    table.kernels.retain(|kernel| {
        let function = portable::function_of(&module, kernel);
        let fault = size_fault(function).or_else(|| recursion_fault(function));
        fault.map(|reason| faults.push((kernel.name.clone(), Fault { line: 0, reason }))).is_none()
    });
    warnings.extend(source.accept(&faults, ptx, &table)?);
    keep_table(&module, &table)?;
    instructions::count_clock_reads(&module);
    pinned::resolve(&module, &table, &shared)?;
    habits::allow(&module);
    settings.checkpoint(&module, "inlined")?;
    Ok((module, table))
}

fn keep_table(module: &Module, table: &KernelTable) -> Result<()> {
    let kernels = table.kernels.iter().map(|kernel| &*kernel.symbol);
    let globals = table.globals.iter().map(|global| &*global.symbol);
    let roots: HashSet<_> = kernels.chain(globals).collect();
    portable::keep_only(module, |name| roots.contains(name))
}

/// An `exit` cannot be inlined out of a recursive function. LLVM writes one where no thread can get.
fn fail_at_recursive_exits(module: &Module, table: &mut KernelTable) {
    for call in module.calls_to(pinned::EXIT) {
        if !call.block().function().global().is_exported() {
            let message = "ran `exit` in a recursive function";
            failures::fail(&ir::edit::end_block_at(module, call), table, message);
        }
    }
}

/// A few lines of PTX can call each other so often that targets would take hours.
fn size_fault(kernel: Function) -> Option<String> {
    const MAX_SIZE: usize = 250_000;
    let is_over = ir::reachable(&[kernel]).iter().any(|it| it.instructions().len() > MAX_SIZE);
    is_over.then(|| format!("it has more than {MAX_SIZE} instructions once its calls are inlined"))
}

/// What only a kernel can do, and one of this kernel's recursive functions does.
fn recursion_fault(kernel: Function) -> Option<String> {
    let mut helpers = ir::reachable(&[kernel]).into_iter().filter(|&function| function != kernel);
    let is_for_kernel = |call: &Value| call.callee().is_some_and(portable::is_block_wide);
    let helper = helpers.find(|helper| helper.instructions().iter().any(is_for_kernel))?;
    Some(format!(
        "{} is recursive, and has a barrier, a warp's operation, a clock or an address in `.shared`",
        quote(&symbols::path_of(helper))
    ))
}

#[derive(Clone, Copy)]
struct Source<'a> {
    path: &'a str,
    text: &'a str,
}

impl Source<'_> {
    /// Line 0 is none.
    fn describe(self, headline: &str, Fault { line, reason }: &Fault) -> String {
        let Some(index) = line.checked_sub(1) else { return format!("{headline}: {reason}") };
        let code = self.text.lines().nth(index as usize).map(str::trim).filter(|it| !it.is_empty());
        let code = code.filter(|it| !it.contains(['\0', char::REPLACEMENT_CHARACTER]));
        let shown = code.map(|code| format!("\n   | {}", quote(code).trim_matches('`')));
        format!("{headline}: {reason}\n  --> {}:{line}{}", self.path, shown.unwrap_or_default())
    }

    /// Gives the warnings about kernels that cannot be built, or else an error if that is not allowed.
    fn accept(
        self,
        faults: &[(String, Fault)],
        ptx: &Ptx,
        table: &KernelTable,
    ) -> Result<Vec<String>> {
        const MAX_SHOWN: usize = 100;
        let describe = |(name, fault): &(String, Fault)| {
            self.describe(&format!("kernel {} cannot be built", quote(name)), fault)
        };
        let mut said = Vec::from_iter(faults.iter().take(MAX_SHOWN).map(describe));
        said.extend(
            faults.get(MAX_SHOWN).map(|_| format!("nor can {} more", faults.len() - MAX_SHOWN)),
        );
        let has_others = table.kernels.iter().any(|kernel| !kernel.name.starts_with('<'));
        if faults.is_empty() || ptx.keep_going && has_others {
            return Ok(said);
        }
        if has_others {
            said.push(
                "to build the file's other kernels, use `--keep-going`, or `keep_going` in code"
                    .into(),
            );
        }
        Err(Error::Unsupported(said.join("\n\n")))
    }
}
