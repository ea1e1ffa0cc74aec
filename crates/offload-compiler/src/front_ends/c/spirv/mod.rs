//! SPIR-V for OpenCL, from SYCL or OpenCL C, to the portable form.
//!
//! Khronos's [`translator`] turns it into the IR of a C program that calls [builtins](builtin). So it takes C's steps, with these
//! between them:
//!
//! 1. [`kernels`] gives each entry point parameters that a launch can fill.
//! 2. What one thread computes alone is written out: [`floats`], [`integers`], [`conversions`], [`vectors`] and [`messages`].
//! 3. The other builtins depend on their kernel, or on arguments that are constants only once it is inlined. Then come
//!    [`places`], [`atomics`], [`sub_groups`] and [`groups`], once [`hierarchy`] has mended how DPC++ starts some kernels.

mod atomics;
mod builtin;
mod conversions;
mod floats;
mod groups;
mod hierarchy;
mod integers;
mod kernels;
mod messages;
mod places;
mod sub_groups;
mod translator;
mod vectors;

use offload_core::image::KernelTable;

pub(crate) use translator::translate;

use super::{Additions, Program, check, describe, printf};
use crate::error::{Error, Result};
use crate::front_ends::common::{self, Library};
use crate::llvm::{Function, Module, Value};
use crate::portable;
use crate::settings::Settings;
use builtin::Call;
use places::Thread;

const DEFINE: &str =
    "link the module that defines it. Of SPIR-V's extensions, only those in the manual are known";

/// Gives the files' kernels, inlined and ready to be [finished](portable::finish). Each takes a range too, if `are_ranged`.
pub(crate) fn read(
    settings: &Settings,
    files: &[&[u8]],
    are_ranged: bool,
    library: impl FnOnce() -> Result<Vec<u8>, String>,
    warnings: &mut Vec<String>,
) -> Result<(Module, KernelTable)> {
    let original = super::link(files)?;
    verify(&original)?;
    kernels::mark(&original)?;
    let mut program = Program::flatten(settings, original, warnings)?;
    let module = &program.module;
    let entries = kernels::wrap(module, &mut program.shared, are_ranged)?;
    let mut table = describe::table(
        module,
        entries.iter().map(|it| (it.function, "the module".into())).collect(),
    )?;
    let sub_groups = kernels::describe(entries, &mut table)?;

    messages::rewrite(module, &mut table);
    lower_each(module, &instructions(module), |call| {
        let lowerings = [floats::lower, integers::lower, conversions::lower, vectors::lower];
        lowerings.into_iter().find_map(|lower| lower(call))
    })?;
    let pinned = builtin::pin_the_rest(module);
    let waiting = pinned.iter().filter(|symbol| !symbol.contains("__spirv_BuiltIn"));
    let barriers = Vec::from_iter(waiting.map(String::as_str));
    program.inline(&mut table, library, &Additions { trusted: Vec::new(), barriers: &barriers })?;

    let scratch = groups::add_scratch(&mut program.shared);
    for kernel in &mut table.kernels {
        let function = portable::function_of(module, kernel);
        hierarchy::start_once(module, function, &program.shared);
        let thread = Thread::new(function, sub_groups[&kernel.symbol], are_ranged);
        if are_ranged {
            kernel.range = Some(thread.end_beyond_range(module, kernel.block.is_some())?);
        }
        lower_each(module, &function.instructions(), |call| {
            let alone = || places::lower(call, &thread).or_else(|| atomics::lower(call));
            alone()
                .or_else(|| sub_groups::lower(call, &thread))
                .or_else(|| groups::lower(call, &thread, scratch))
        })?;
        builtin::refuse_the_rest(function, kernel)?;
    }
    Library::inline_calls(module, &table)?;
    printf::expand(module, &mut table)?;
    common::failures::raise(module)?;
    check::kernels(module, &table, DEFINE)?;
    program.end(table)
}

fn instructions(module: &Module) -> Vec<Value> {
    module.definitions().into_iter().flat_map(Function::instructions).collect()
}

/// Replaces each call of a builtin for which `lower` gives a value.
fn lower_each(
    module: &Module,
    instructions: &[Value],
    lower: impl Fn(&Call<'_>) -> Option<Value>,
) -> Result<()> {
    // Each cuts its block in two, and from the end that moves the least.
    instructions
        .iter()
        .rev()
        .for_each(|&instruction| builtin::replace(module, instruction, &lower));
    // A module can declare a builtin with any types.
    verify(module)
}

fn verify(module: &Module) -> Result<()> {
    module.verify("its translation").map_err(|error| match error {
        Error::Internal(why) => Error::Source(format!("the SPIR-V module is not valid: {why}")),
        other => other,
    })
}
