//! OpenMP's target regions: from the device code that clang or flang left in a program's objects to the portable form.
//!
//! A team is a block. Its first thread runs the code outside parallel regions, and all run the code inside.
//!
//! 1. [`regions`] makes a kernel of each, [`loops`] reshapes their loops, and [`calls`] and [`fortran`] rewrite the calls
//!    that a library could not answer. The [`runtime`] answers the rest. It leaves [`marks`] for what is not known yet.
//! 2. The kernels are inlined as C's are, and [`state`] gives each thread its variables of the runtime. Those are then
//!    mostly constants, so a region within another has gone.
//! 3. [`team_memory`] shares the variables that the threads of a team must all reach, and [`forks`] has them start and
//!    end each parallel region together.

mod calls;
mod forks;
mod fortran;
mod loops;
mod marks;
mod parts;
mod regions;
mod runtime;
mod state;
mod team_memory;
mod waits;

use offload_core::abi::{MAX_ALIGN, openmp};
use offload_core::image::KernelTable;

pub(crate) use runtime::translate as translate_runtime;

use super::{Additions, Program, check, describe, lifecycle, printf};
use crate::error::Result;
use crate::front_ends::common;
use crate::llvm::Module;
use crate::portable;
use crate::settings::Settings;

const DEFINE: &str = "a device has no operating system, and only part of the C, C++ and Fortran libraries. \
    Put a function or a variable of your own under `declare target`, in the same program or shared library";

/// Gives the regions' kernels, inlined and ready to be [finished](portable::finish).
pub(crate) fn read(
    settings: &Settings,
    files: &[&[u8]],
    runtime: &[u8],
    library: impl FnOnce() -> Result<Vec<u8>, String>,
    warnings: &mut Vec<String>,
) -> Result<(Module, KernelTable)> {
    let mut program = Program::link(settings, files, warnings)?;
    let module = &program.module;
    fortran::rewrite(module);
    align_references(module);
    loops::reshape(module);
    let needs = calls::rewrite(module)?;
    let regions = regions::find(module, &needs);
    let mut table = describe::table(module, regions.iter().map(|it| it.start(module)).collect())?;
    regions::describe(regions, &mut table);
    lifecycle::add_kernels(module, &mut table)?;
    regions::start_lifecycle(module, &table);
    team_memory::mark_variables(module)?;
    let (trusted, state_type) = runtime::link(module, runtime)?;

    program.inline(&mut table, library, &Additions { trusted, barriers: &marks::BARRIERS })?;
    state::provide(module, &table, state_type)?;
    loops::free_simd_reductions(module);
    runtime::number_failures(module, &mut table);
    printf::expand(module, &mut table)?;
    common::failures::raise(module)?;
    check::kernels(module, &table, DEFINE)?;
    settings.checkpoint(module, "marked")?;

    for kernel in &mut table.kernels {
        let function = portable::function_of(module, kernel);
        waits::decide(module, function, kernel);
        let mut memory = team_memory::TeamMemory::new(module, function, &mut program.shared);
        memory.share_variables(kernel.region.as_mut())?;
        forks::lower(module, function, &mut memory, kernel)?;
    }
    program.end(table)
}

/// clang reads the pointer to a `link` variable as if it had the variable's own alignment.
fn align_references(module: &Module) {
    for pointer in
        module.variables().into_iter().filter(|it| it.0.name().ends_with(openmp::REFERENCE))
    {
        pointer.0.aligned(MAX_ALIGN as u64);
    }
}
