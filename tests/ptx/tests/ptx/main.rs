//! PTX that other compilers wrote, against known results, and PTX that is wrong.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod by_hand;
mod cases;
mod faults;
mod fragments;
mod inputs;
mod messages;
mod products;
mod triton;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use offload::Device;
use offload_build::{Compiled, Error, PtxKernels};
use offload_test_support::host_or_opencl;

/// The devices that run here, an AMD chip of each width, and the way back to PTX.
const TARGETS: &str = "host,checked,spirv,gfx942,gfx1100,cuda";

fn source(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels").join(file)
}

fn kernels(path: &Path) -> PtxKernels {
    PtxKernels::new(path).targets(TARGETS).cache_dir(env!("CARGO_TARGET_TMPDIR"))
}

/// Compiles a file with these contents, which messages call `in.ptx`.
fn compile(
    ptx: impl AsRef<[u8]>,
    set: impl Fn(PtxKernels) -> PtxKernels,
) -> Result<Compiled, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ptx"), ptx).unwrap();
    set(kernels(&folder.path().join("in.ptx"))).compile()
}

fn image_of(ptx: impl AsRef<[u8]>) -> Vec<u8> {
    compile(ptx, |kernels| kernels).unwrap_or_else(|error| panic!("{error}")).image
}

fn devices() -> [Device; 3] {
    [host_or_opencl(), Device::checked(32).unwrap(), Device::checked(64).unwrap()]
}

fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|why| panic!("{command:?}: {why}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// A path that `cargo xtask vendor-checks` provides.
fn tool(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

/// The PTX that nvcc 12 or 13 makes of a file under `kernels/`.
fn nvcc(major: u32, file: &str, flags: &[&str]) -> Vec<u8> {
    let mut nvcc = Command::new(tool(&format!("OFFLOAD_TEST_NVCC_{major}")));
    let ptx = tempfile::NamedTempFile::new().unwrap();
    nvcc.args(["-ptx", "-std=c++17", "-arch=sm_90"]).args(flags).arg(source(file));
    output_of(nvcc.arg("-o").arg(ptx.path()));
    fs::read(ptx.path()).unwrap()
}
