//! `cargo xtask openmp-peers`: times OpenMP's loops on the host, beside LLVM's host plugin.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{CLANG, Compilers, LOOPS};
use crate::workspace::{Workspace, output_of};

/// How often the two programs take turns. Each loop's best median counts.
const ROUNDS: usize = 3;

/// The least speed beside LLVM's: of an empty region, of the loops' geometric mean, and of each loop.
const TARGETS: (f64, f64, f64) = (3.0, 1.5, 0.9);

/// By each loop's name, its nanoseconds and its checksum.
type Times = BTreeMap<String, (f64, f64)>;

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let compilers = Compilers::install(workspace)?;
    let (ours, theirs) = (compilers.build(LOOPS, "host")?, compilers.prefix.join("peer"));
    let mut clang = Command::new(CLANG);
    clang.arg(format!("-fopenmp-targets={}-pc-linux-gnu", env::consts::ARCH));
    clang.args(["-fopenmp", "-O2", "-frtlib-add-rpath"]).arg(workspace.root().join(LOOPS));
    output_of(clang.args(["-lm", "-o"]).arg(&theirs))
        .context("LLVM's plugin is in `liboffload-22-dev`")?;

    let (mut own, mut other) = (Times::new(), Times::new());
    for _ in 0..ROUNDS {
        time(&ours, &mut own)?;
        time(&theirs, &mut other)?;
    }
    println!("{:16}{:>12}{:>12}{:>8}", "", "Offload, µs", "LLVM, µs", "speed");
    let (mut empty, mut loops) = (0.0, Vec::new());
    for ((name, (ours, sum)), (theirs, their_sum)) in own.iter().zip(other.values()) {
        ensure!((sum - their_sum).abs() <= 1e-4 * sum.abs(), "{name} gives {sum}, not {their_sum}");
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

fn time(program: &Path, best: &mut Times) -> Result<()> {
    let mut command = Command::new(program);
    command.env("OFFLOAD_DEVICE", "host").env("OMP_TARGET_OFFLOAD", "mandatory");
    for line in output_of(&mut command)?.lines() {
        let words = Vec::from_iter(line.split_whitespace());
        let [name, time, sum] = words[..] else { anyhow::bail!("{line:?} is not a result") };
        let (time, sum) = (time.parse()?, sum.parse()?);
        let known = best.entry(name.into()).or_insert((time, sum));
        known.0 = known.0.min(time);
    }
    Ok(())
}
