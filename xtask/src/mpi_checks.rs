//! `cargo xtask mpi-checks`: lints the MPI example, which is outside the workspace, and runs it under `mpirun`.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::workspace::{Workspace, is_installed, output_of};

const EXAMPLE: &str = "examples/mpi-stencil";

/// The ranks, the device and the plate's rows. Four rows leave two ranks no interior.
const RUNS: [(usize, &str, usize); 5] =
    [(2, "host", 101), (2, "checked", 21), (2, "host", 4), (1, "host", 9), (3, "host", 20)];

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    ensure!(
        is_installed("mpirun") && is_installed("mpicc"),
        "Debian packages are missing: run `apt-get install openmpi-bin libopenmpi-dev libclang1-22`"
    );
    // With the workspace's versions and its target directory, what they share is not built again.
    let example = workspace.root().join(EXAMPLE);
    fs::copy(workspace.root().join("Cargo.lock"), example.join("Cargo.lock")).context(EXAMPLE)?;
    for arguments in [&["fmt", "--check"][..], &["build"], &["clippy", "--", "-D", "warnings"]] {
        let mut cargo = workspace.cargo(arguments);
        cargo.current_dir(&example).env("CARGO_TARGET_DIR", workspace.target_dir());
        output_of(cargo.stdout(Stdio::inherit()).stderr(Stdio::inherit()))?;
    }

    for (ranks, device, height) in RUNS {
        let printed = output_of(&mut mpirun(workspace, ranks, device, height))?;
        print!("{printed}");
        ensure!(
            printed.matches("match the sequential result").count() == ranks,
            "a rank is silent"
        );
    }
    let refused =
        output_of(&mut mpirun(workspace, 2, "host", 3)).err().context("three rows were taken")?;
    ensure!(refused.to_string().contains("need two rows each"), "{refused}");
    Ok(())
}

/// The ranks talk through shared memory, and may be more than the cores.
fn mpirun(workspace: &Workspace, ranks: usize, device: &str, height: usize) -> Command {
    let mut mpirun = Command::new("mpirun");
    mpirun.args([
        "--allow-run-as-root",
        "--oversubscribe",
        "--timeout",
        "120",
        "--mca",
        "btl",
        "self,vader",
    ]);
    mpirun.arg("-n").arg(ranks.to_string()).arg(workspace.target_dir().join("debug/mpi-stencil"));
    mpirun.args(["--width", "70", "--steps", "12", "--height"]).arg(height.to_string());
    mpirun.env("OFFLOAD_DEVICE", device);
    mpirun
}
