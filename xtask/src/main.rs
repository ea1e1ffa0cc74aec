//! `cargo xtask`: the project's development commands.

mod coefficients;
mod cuda_c;
mod gpu_bundle;
mod peers;
mod tools;
mod vendor_checks;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

use workspace::Workspace;

/// Offload's development commands
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check every kernel's GPU code with the vendors' tools, and run the tests that need them
    VendorChecks,
    /// Pack the tests, examples and benchmarks into gpu-bundle/, for a machine without Rust
    GpuBundle,
    /// Derive the polynomials of offload-math, and write them to its source
    Coefficients,
    /// Time the host beside PoCL and Intel's OpenCL CPU runtime
    Peers(peers::Options),
}

fn main() -> ExitCode {
    let task = Task::parse();
    let result = Workspace::find().and_then(|workspace| match task {
        Task::VendorChecks => vendor_checks::run(&workspace),
        Task::Coefficients => coefficients::run(&workspace),
        Task::Peers(options) => peers::run(&workspace, &options),
        Task::GpuBundle => gpu_bundle::run(&workspace),
    });
    if let Err(error) = result {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
