//! `cargo xtask sycl-checks`: runs the tests of the SPIR-V front end and the SYCL adapter, and times a submission.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::install_c;
use crate::tools::{OpenCl, Tools, add_to_path};
use crate::workspace::{Workspace, is_installed, output_of};

/// All of its tests need the installed adapter or outside tools.
pub(crate) const PACKAGE: &str = "offload-sycl-tests";

/// Is in the name of each test that needs DPC++.
pub(crate) const NEEDS_DPCPP: &str = "dpcpp";

const SUBMISSIONS: &str = "benches/sycl/submit.cpp";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Leave out all that needs DPC++, which takes 3 GB
    #[arg(long)]
    without_dpcpp: bool,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    ensure!(
        is_installed("clang-22"),
        "a Debian package is missing: run `apt-get install clang-22`"
    );
    let (prefix, tools) = (install_c::for_checks(workspace)?, Tools::new(workspace)?);
    let dpcpp = (!options.without_dpcpp).then(|| tools.dpcpp()).transpose()?;

    for package in [PACKAGE, "offload-sycl"] {
        let mut tests = workspace.tests_of(package)?;
        tests.env("OFFLOAD_TEST_PREFIX", &prefix).arg("--ignored");
        match &dpcpp {
            Some(dpcpp) => tests.env("OFFLOAD_TEST_DPCPP", dpcpp),
            None => tests.args(["--skip", NEEDS_DPCPP]),
        };
        // It has Khronos's translator and assembler.
        add_to_path(&mut tests, tools.opencl(OpenCl::Pocl)?.join("bin"))?;
        tools.run_on(OpenCl::Intel, &mut tests)?;
        ensure!(tests.status()?.success(), "the tests of {package} failed");
    }
    dpcpp.map_or(Ok(()), |dpcpp| time_submissions(workspace, &tools, &prefix, &dpcpp))
}

fn time_submissions(
    workspace: &Workspace,
    tools: &Tools,
    prefix: &Path,
    dpcpp: &Path,
) -> Result<()> {
    let (program, mut icpx) = (prefix.join("submit"), Command::new(dpcpp.join("bin/icpx")));
    icpx.args(["-fsycl", "-O2", "-Wall", "-Wextra", "-Werror"])
        .arg(workspace.root().join(SUBMISSIONS));
    output_of(
        icpx.arg("-o")
            .arg(&program)
            .args(["-Xlinker", "-rpath", "-Xlinker"])
            .arg(dpcpp.join("lib")),
    )?;

    let (mut ours, mut theirs) =
        (Command::new(prefix.join("bin/offload-sycl")), Command::new(&program));
    tools.run_on(OpenCl::Intel, &mut theirs)?;
    let (ours, theirs) =
        (output_of(ours.arg(&program).env("OFFLOAD_DEVICE", "host"))?, output_of(&mut theirs)?);
    println!("{:16}{:>12}{:>12}", "", "Offload, ns", "Intel, ns");
    for (own, other) in ours.lines().zip(theirs.lines()) {
        let ((name, own), (_, other)) =
            own.split_once(' ').zip(other.split_once(' ')).context("a line has no time")?;
        println!("{name:16}{own:>12}{other:>12}");
    }
    Ok(())
}
