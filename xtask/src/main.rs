//! `cargo xtask`: the project's development commands.

mod aarch64_checks;
mod code_object;
mod coefficients;
mod cuda_c;
mod generate;
mod gpu_bundle;
mod groups;
mod install_c;
mod install_checks;
mod machine_code;
mod matrix_peers;
mod mpi_checks;
mod opencl_checks;
mod openmp;
mod peers;
mod random_kernels;
mod sycl_checks;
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
    /// Run the tests on PoCL and Intel's CPU runtime, and compile every kernel for Intel's GPUs
    OpenclChecks(opencl_checks::Options),
    /// Install the OpenMP compilers, and run the programs that they build on each kind of device
    OpenmpChecks,
    /// Install the SYCL adapter and DPC++, and run SPIR-V and SYCL programs on each kind of device
    SyclChecks(sycl_checks::Options),
    /// Install Offload outside the checkout in each way that its users do, and run the results, also under gdb and perf
    InstallChecks(install_checks::Options),
    /// Build the tests of kernels for AArch64, and run them under qemu-user
    Aarch64Checks,
    /// Lint the MPI example, and run it under mpirun
    MpiChecks,
    /// Pack the tests, examples and benchmarks into gpu-bundle/, for a machine without Rust
    GpuBundle,
    /// Rewrite the C API's headers, entry points and reference from their description
    Generate,
    /// Build and install the C library, its headers, the OpenMP compilers and the SYCL adapter
    InstallC(install_c::Options),
    /// Derive the polynomials of offload-math, and write them to its source
    Coefficients,
    /// Compare many random kernels with native Rust and the checked device, and assemble their PTX
    RandomKernels(random_kernels::Options),
    /// Time the host beside PoCL and Intel's OpenCL CPU runtime
    Peers(peers::Options),
    /// Time matmul beside OpenBLAS and faer, and the embeddings example beside ONNX Runtime
    MatrixPeers,
    /// Time OpenMP's loops on the host beside LLVM's host plugin
    OpenmpPeers,
    /// Time nvcc's PTX for the workloads on the host, beside the Rust kernels
    PtxSpeed,
    /// Count the workloads' hot-loop instructions, registers and stack, beside nvcc's and clang's
    MachineCode,
}

fn main() -> ExitCode {
    let task = Task::parse();
    let result = Workspace::find().and_then(|workspace| match task {
        Task::VendorChecks => vendor_checks::run(&workspace),
        Task::OpenclChecks(options) => opencl_checks::run(&workspace, &options),
        Task::OpenmpChecks => openmp::checks::run(&workspace),
        Task::SyclChecks(options) => sycl_checks::run(&workspace, &options),
        Task::OpenmpPeers => openmp::peers::run(&workspace),
        Task::Generate => generate::run(&workspace),
        Task::InstallC(options) => install_c::run(&workspace, &options),
        Task::InstallChecks(options) => install_checks::run(&workspace, &options),
        Task::Aarch64Checks => aarch64_checks::run(&workspace),
        Task::MpiChecks => mpi_checks::run(&workspace),
        Task::Coefficients => coefficients::run(&workspace),
        Task::Peers(options) => peers::run(&workspace, &options),
        Task::MatrixPeers => matrix_peers::run(&workspace),
        Task::PtxSpeed => cuda_c::time_on_host(&workspace),
        Task::MachineCode => machine_code::run(&workspace),
        Task::RandomKernels(options) => random_kernels::run(&workspace, &options),
        Task::GpuBundle => gpu_bundle::run(&workspace),
    });
    if let Err(error) = result {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
