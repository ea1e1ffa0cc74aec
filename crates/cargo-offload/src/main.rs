//! `cargo offload`: Offload's command line.
//!
//! Each command gives its whole output as text, which is written in one place.

mod build;
mod info;
mod inspect;
mod new;
mod rust;
mod source;
mod text;

use std::env;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

/// Kernels in stable Rust, for NVIDIA GPUs, AMD GPUs and every core of the CPU
#[derive(Parser)]
#[command(name = "cargo-offload", bin_name = "cargo offload", version, max_term_width = 100)]
#[command(after_help = "To start:\n  cargo offload new hello\n  cd hello\n  cargo run")]
enum Command {
    /// List the devices, say why a platform is absent, and check that kernels can be built
    Info(info::Options),
    /// Make a package that has a kernel, a program and a test
    New(new::Options),
    /// Compile the kernels of a Rust package, or of one Rust, C or C++ file, to an image
    Build(Box<build::Options>),
    /// Show an image's targets and kernels and how they were vectorised, or print its code
    Inspect(inspect::Options),
}

fn main() -> ExitCode {
    let mut arguments: Vec<_> = env::args_os().collect();
    // Cargo passes the name of its subcommand.
    if arguments.get(1).is_some_and(|first| first == "offload") {
        arguments.remove(1);
    }
    let output = match Command::parse_from(arguments) {
        Command::Info(options) => info::run(&options),
        Command::New(options) => new::run(&options),
        Command::Build(options) => build::run(&options),
        Command::Inspect(options) => inspect::run(&options),
    };
    match output.and_then(|output| print(&output)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "error: {}", text::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn print(output: &str) -> Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(text::printable(output).as_bytes()).and_then(|()| stdout.flush()) {
        // The reader, such as `head`, has had enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}
