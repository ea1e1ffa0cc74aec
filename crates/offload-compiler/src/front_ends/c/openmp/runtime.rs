//! The device runtime, which is C on `gpuintrin.h`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use offload_core::abi::openmp::Launch;
use offload_core::image::KernelTable;

use crate::error::{Error, Result};
use crate::front_ends::c::{Translation, clang, flatten};
use crate::front_ends::common::failures::fail;
use crate::ir::{constant, edit};
use crate::llvm::{Builder, Module, Type, Value};

macro_rules! embed {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("runtime/", $name)))),*] };
}

const FILES: [(&str, &str); 10] = embed! {
    "runtime.c" "fortran.h" "heap.h" "library.h" "locks.h" "loops.h" "parallel.h" "reductions.h" "state.h"
    "tasks.h"
};

/// At least the size of a `Region`.
pub(super) const REGION_BYTES: u64 = 128;

/// The schedules of the loops that [`loops`](super::loops) has reshaped. With `TEAM_RUN` a team has one run of turns.
/// With the others a team or a thread goes from its first turn to the end, by the stride.
pub(super) const TEAM_RUN: u32 = 1091;
pub(super) const TEAM_STEPS: u32 = 1092;
pub(super) const THREAD_STEPS: u32 = 1033;

/// `noreturn void (ptr text)`
const FAIL: &str = "__offload_fail_with";

/// Has clang compile it, for the processor that the programs' own code is compiled for.
pub(crate) fn translate(clang: &Path, heap_bytes: u64, work_dir: &Path) -> Result<Translation> {
    let directory = tempfile::tempdir_in(work_dir).map_err(Error::io(work_dir))?;
    for (name, text) in FILES {
        let path = directory.path().join(name);
        fs::write(&path, text).map_err(Error::io(&path))?;
    }
    let numbers = [
        ("HEAP_BYTES", heap_bytes),
        ("LAUNCH_BYTES", size_of::<Launch>() as u64),
        ("REGION_BYTES", REGION_BYTES),
        ("TEAM_RUN", TEAM_RUN.into()),
        ("TEAM_STEPS", TEAM_STEPS.into()),
        ("THREAD_STEPS", THREAD_STEPS.into()),
    ];
    // With no lines of its own, it is reported at the lines that call it.
    let flags = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-std=c23", "-g0"];
    let defines = numbers.map(|(name, number)| format!("-D{name}={number}").into());
    let flags = Vec::from_iter(flags.map(OsString::from).into_iter().chain(defines));
    clang::translate_with(clang, &directory.path().join(FILES[0].0), &flags, work_dir)
}

/// Gives the symbols of the functions that it has added, and the type of a thread's state.
pub(super) fn link(module: &Module, bitcode: &[u8]) -> Result<(Vec<String>, Type)> {
    let (runtime, own) = (flatten::address_spaces(&Module::parse(bitcode)?)?, module.definitions());
    module.link(&runtime.to_bitcode())?;
    let added = module.definitions().into_iter().filter(|function| !own.contains(function));
    let state = module.variable(&symbol("state")).expect("the runtime defines it");
    Ok((added.map(|function| function.name()).collect(), state.value_type()))
}

/// Calls `__offload_omp_{name}`, before that is linked.
pub(super) fn call(b: &Builder<'_>, name: &str, result: Type, arguments: &[Value]) -> Value {
    let types = Vec::from_iter(arguments.iter().map(|argument| argument.ty()));
    b.call(b.module.declare(&symbol(name), result.function(&types)), arguments)
}

pub(super) fn symbol(name: &str) -> String {
    format!("__offload_omp_{name}")
}

/// Gives its failures their sites. Once they are inlined, those are the user's lines.
pub(super) fn number_failures(module: &Module, table: &mut KernelTable) {
    for call in module.calls_to(FAIL) {
        let message = constant::c_text(module, call.operand(0));
        fail(&edit::end_block_at(module, call), table, message.as_deref().unwrap_or("failed"));
    }
}
