//! `cargo xtask install-checks`: the packaging tests that are too slow for `cargo test`.

use std::process::Stdio;

use anyhow::{Context, Result};

use crate::workspace::{Workspace, output_of};

/// All of its `#[ignore]` tests are of that kind.
pub(crate) const PACKAGE: &str = "offload-packaging-tests";

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    // The tests are offline, and `cargo package` reads every dependency.
    output_of(&mut workspace.cargo(&["fetch", "--locked"]))?;
    let mut tests = workspace.cargo(&["test", "--package", PACKAGE, "--"]);
    tests.args(["--ignored", "--test-threads=1"]);
    output_of(tests.stdout(Stdio::inherit()).stderr(Stdio::inherit()))
        .context("the installation tests")?;
    Ok(())
}
