//! `cargo xtask openmp-peers`: times OpenMP's loops on the host, beside LLVM's host plugin.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::{CLANG, Compilers, LOOPS};
use crate::workspace::{Workspace, output_of};

/// How often the two programs take turns at a loop. The machine's memory changes speed, so the middle ratio counts.
const ROUNDS: usize = 5;

/// The least speed beside LLVM's: of an empty region, of the loops' geometric mean, and of each loop.
const TARGETS: (f64, f64, f64) = (3.0, 1.5, 0.9);

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let compilers = Compilers::install(workspace)?;
    let (ours, theirs) = (compilers.build(LOOPS, "host")?, compilers.prefix.join("peer"));
    let mut clang = Command::new(CLANG);
    clang.arg(format!("-fopenmp-targets={}-pc-linux-gnu", env::consts::ARCH));
    clang.args(["-fopenmp", "-O2", "-frtlib-add-rpath"]).arg(workspace.root().join(LOOPS));
    output_of(clang.args(["-lm", "-o"]).arg(&theirs))
        .context("LLVM's plugin is in `liboffload-22-dev`")?;

    println!("{:16}{:>12}{:>12}{:>8}", "", "Offload, µs", "LLVM, µs", "speed");
    let (mut empty, mut loops) = (0.0, Vec::new());
    for line in output(&ours, None)?.lines() {
        let name = line.split(' ').next().unwrap_or_default();
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let ((own, sum), (other, other_sum)) = (time(&ours, name)?, time(&theirs, name)?);
            ensure!(
                (sum - other_sum).abs() <= 1e-4 * sum.abs(),
                "{name} gives {sum}, not {other_sum}"
            );
            rounds.push((own, other));
        }
        rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
        let (ours, theirs) = rounds[ROUNDS / 2];
        let speed = theirs / ours;
        println!("{name:16}{:12.2}{:12.2}{speed:8.2}", ours / 1e3, theirs / 1e3);
        match name.strip_prefix("region_") {
            Some("empty") => empty = speed,
            Some(_) => {}
            None => loops.push(speed),
        }
    }
    let mean = (loops.iter().map(|it| it.ln()).sum::<f64>() / loops.len() as f64).exp();
    let least = loops.iter().copied().fold(f64::INFINITY, f64::min);
    println!("{} loops: geometric mean {mean:.2}, least {least:.2}", loops.len());
    ensure!(
        empty >= TARGETS.0 && mean >= TARGETS.1 && least >= TARGETS.2,
        "the empty region, the mean and the least should reach {TARGETS:?}"
    );
    Ok(())
}

/// Runs one loop, or all.
fn output(program: &Path, name: Option<&str>) -> Result<String> {
    let mut command = Command::new(program);
    output_of(
        command.args(name).env("OFFLOAD_DEVICE", "host").env("OMP_TARGET_OFFLOAD", "mandatory"),
    )
}

/// Gives a loop's nanoseconds and its checksum.
fn time(program: &Path, name: &str) -> Result<(f64, f64)> {
    let line = output(program, Some(name))?;
    let [_, time, sum] = Vec::from_iter(line.split_whitespace())[..] else {
        bail!("{line:?} is not a result")
    };
    Ok((time.parse()?, sum.parse()?))
}
