//! `offload-cc`, `offload-c++` and `offload-flang`: clang and flang, set up to run OpenMP's target regions on Offload.
//! `offload-sycl` runs SYCL programs there.
//!
//! This one program has all those names, and also builds the device code of both languages. `cargo xtask install-c`
//! installs it, and the manuals are `docs/openmp.md` and `docs/sycl.md`.

mod compiler;
mod driver;
mod link;
mod sycl;

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use driver::Language;

fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let path = PathBuf::from(arguments.next().unwrap_or_default());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let outcome = match &*name {
        "offload-link" => link::run(arguments.collect()),
        "offload-spirv" => sycl::compile(arguments),
        "offload-sycl" => sycl::launch(arguments),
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

/// A file of the prefix that this program is installed under.
fn installed(file: &str) -> Result<PathBuf> {
    let own = env::current_exe().context("this program cannot find itself")?;
    let path = own.ancestors().nth(2).unwrap_or(&own).join(file);
    ensure!(
        path.is_file(),
        "{} is missing; install this program with `cargo xtask install-c`",
        path.display()
    );
    Ok(path)
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| _ = writeln!(io::stderr(), "warning: {warning}"));
}
