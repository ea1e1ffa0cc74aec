//! `cargo xtask install-checks`: the packaging tests, which build Offload again and are too slow for `cargo test`.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::openmp::Compilers;
use crate::workspace::{Workspace, is_installed, output_of};

pub(crate) const PACKAGE: &str = "offload-packaging-tests";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Leave out the test of perf, which many containers do not let sample a process
    #[arg(long)]
    without_perf: bool,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    ensure!(
        is_installed("gdb") && (options.without_perf || is_installed("perf")),
        "Debian packages are missing: run `apt-get install gdb linux-perf`"
    );
    // The tests are offline, and `cargo package` reads every dependency.
    output_of(&mut workspace.cargo(&["fetch", "--locked"]))?;
    let compilers = Compilers::install(workspace)?;
    let mut tests = workspace.tests_of(PACKAGE)?;
    tests.env("OFFLOAD_TEST_PREFIX", &compilers.prefix).args(["--ignored", "--test-threads=1"]);
    tests.args(options.without_perf.then_some("--skip=tools::perf"));
    output_of(tests.stdout(Stdio::inherit()).stderr(Stdio::inherit()))
        .context("the installation tests")?;
    Ok(())
}
