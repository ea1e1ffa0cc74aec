//! `offload-cc`, `offload-c++` and `offload-flang`: clang and flang, set up to run OpenMP's target regions on Offload.
//!
//! This one program has all three names, and is also the linker that they use for device code. `cargo xtask install-c`
//! installs it, and the manual is `docs/openmp.md`.

mod compiler;
mod driver;
mod link;

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use driver::Language;

fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let path = PathBuf::from(arguments.next().unwrap_or_default());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let outcome = match &*name {
        "offload-link" => link::run(arguments.collect()),
        name if name.contains("flang") => driver::run(Language::Fortran, arguments),
        name if name.contains("++") => driver::run(Language::Cpp, arguments),
        _ => driver::run(Language::C, arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "{name}: error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
