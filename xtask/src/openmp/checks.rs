//! `cargo xtask openmp-checks`: lints the C that OpenMP brings, and runs its tests and its example.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::{CLANG, Compilers, LOOPS};
use crate::tools::{OpenCl, Tools};
use crate::workspace::{Workspace, output_of};

/// All of its tests need the installed compilers.
pub(crate) const PACKAGE: &str = "offload-openmp-tests";

const EXAMPLE: &str = "examples/openmp/heat.c";
const RUNTIME: &str = "crates/offload-compiler/src/front_ends/c/openmp/runtime/runtime.c";

/// What the compiler defines for the runtime. Any numbers that pass its assertions will do here.
const SIZES: [&str; 6] = [
    "-DLAUNCH_BYTES=56",
    "-DREGION_BYTES=128",
    "-DHEAP_BYTES=1048576",
    "-DTEAM_RUN=1",
    "-DTEAM_STEPS=2",
    "-DTHREAD_STEPS=3",
];

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let compilers = Compilers::install(workspace)?;
    lint(workspace)?;
    let example = compilers.build(EXAMPLE, "host,checked")?;
    for device in ["host", "checked"] {
        print!("{}", output_of(Command::new(&example).arg("24").env("OFFLOAD_DEVICE", device))?);
    }

    let tools = Tools::new(workspace)?;
    for driver in [None, Some(OpenCl::Intel), Some(OpenCl::Pocl)] {
        let mut tests = workspace.tests_of(PACKAGE)?;
        tests.env("OFFLOAD_TEST_PREFIX", &compilers.prefix);
        tests.arg("--ignored").args(driver.is_none().then_some("--skip")).arg("opencl::");
        driver.map(|driver| tools.run_on(driver, &mut tests)).transpose()?;
        ensure!(tests.status()?.success(), "the OpenMP tests failed");
    }
    Ok(())
}

fn lint(workspace: &Workspace) -> Result<()> {
    let runtime =
        ["--target=amdgcn-amd-amdhsa", "-nogpulib", "-ffreestanding", "-std=c23", RUNTIME];
    for arguments in [&[&runtime[..], &SIZES].concat(), &vec!["-fopenmp", EXAMPLE, LOOPS]] {
        let mut clang = Command::new(CLANG);
        clang.args(["-fsyntax-only", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]);
        output_of(clang.current_dir(workspace.root()).args(arguments).stderr(Stdio::inherit()))?;
    }
    Ok(())
}
