//! Taking over the build script's program before its `main`, if it was started under one of our names.
//!
//! That program is the only one that has the compiler, and its `main` is the user's.
#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::{env, fs, panic, process};

use crate::outer::package::Package;
use crate::outer::{BUILDER, RECORDER};
use crate::script::COMPILER_VARIABLES;

// SAFETY: the loader calls each entry of this section as a C function, which may ignore its arguments.
#[unsafe(link_section = ".init_array")]
#[used]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    let program = env::current_exe().unwrap_or_default();
    let role: fn(&[&OsStr]) -> bool = match program.file_name() {
        Some(name) if name == BUILDER => build,
        Some(name) if name == RECORDER => super::recorder::run,
        _ => return,
    };
    // Not every C library has told the standard library the arguments yet.
    let command_line = fs::read("/proc/self/cmdline").unwrap_or_default();
    let arguments = command_line.strip_suffix(b"\0").unwrap_or_default().split(|&byte| byte == 0);
    let arguments = Vec::from_iter(arguments.skip(1).map(OsStr::from_bytes));
    process::exit(if panic::catch_unwind(|| role(&arguments)).unwrap_or(false) { 0 } else { 1 })
}

fn build(arguments: &[&OsStr]) -> bool {
    let package = Package::load();
    let values = package.iter().flat_map(|package| &package.compiler_variables);
    for (name, value) in COMPILER_VARIABLES.into_iter().zip(values) {
        // SAFETY: no other thread has started.
        unsafe {
            value.as_ref().map_or_else(|| env::remove_var(name), |value| env::set_var(name, value))
        }
    }
    super::run(package, arguments)
}
