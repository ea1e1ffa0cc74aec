//! The programs that are compared: installing, building and running them.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::Options;
use crate::tools::{OpenCl, Tools};
use crate::workspace::{Workspace, output_of};

const SOURCES: [&str; 6] =
    ["main.c", "harness.c", "workloads.c", "arrays.c", "images.c", "replay.c"];

/// What holds each runtime to AVX2. PoCL chooses its built-in functions apart from its target.
const AVX2: [(&str, &str); 4] = [
    ("OFFLOAD_HOST_ISA", "x86-64-v3"),
    ("CL_CONFIG_CPU_TARGET_ARCH", "core-avx2"),
    ("POCL_LLVM_CPU_NAME", "haswell"),
    ("POCL_KERNELLIB_NAME", "avx2"),
];

/// A program that prints `name median_ns min_ns` for each workload.
pub(super) struct Side {
    pub(super) name: &'static str,
    command: Command,
    /// Each workload's best median so far, in the order in which they ran.
    medians: Vec<(String, f64)>,
}

impl Side {
    pub(super) fn offload(
        workspace: &Workspace,
        options: &Options,
        scratch: &Path,
    ) -> Result<Self> {
        let bench = |arguments: [&str; 2]| {
            let mut cargo = workspace.cargo(&["bench", "-p", "offload-benches", "--bench=kernels"]);
            // Other targets than the caller's would mean another build.
            cargo.envs(env::var_os("OFFLOAD_TARGETS").map(|list| ("OFFLOAD_TARGETS", list)));
            cargo.args(arguments).env("OFFLOAD_DEVICE", "host").stderr(Stdio::inherit());
            cargo
        };
        output_of(&mut bench(["--no-run", "--"]))?;
        let mut command = bench(["--quiet", "--"]);
        command.args(&options.workloads);
        if options.opencl {
            Tools::new(workspace)?.run_on(OpenCl::Intel, &mut command)?;
        }
        Ok(Self::new("Offload", command, options, scratch))
    }

    /// Installs the OpenCL runtimes, and builds the program that drives them into `scratch`.
    pub(super) fn peers(
        workspace: &Workspace,
        options: &Options,
        scratch: &Path,
        workloads: &[&str],
    ) -> Result<Vec<Self>> {
        let (sources, program) = (workspace.root().join("benches/peers"), scratch.join("peer"));
        let tools = Tools::new(workspace)?;
        let pocl = tools.opencl(OpenCl::Pocl)?;
        let mut cc = Command::new("cc");
        cc.args(["-std=c11", "-O2", "-o"]).arg(&program);
        cc.args(SOURCES.map(|file| sources.join(file))).arg("-I").arg(pocl.join("include"));
        cc.arg("-L").arg(pocl.join("lib")).args(["-lOpenCL", "-lm"]);
        output_of(cc.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(pocl.join("lib")))?;

        let peer = |name, platform: &str, driver, compiler_options: &str| -> Result<Self> {
            let mut command = Command::new(&program);
            tools.run_on(driver, command.arg(platform).args(workloads))?;
            command.current_dir(&sources).env_remove("PEER_KERNELS");
            command.env("PEER_OPTIONS", format!("-I . {compiler_options}"));
            Ok(Self::new(name, command, options, scratch))
        };
        let mut peers = Vec::new();
        if !options.opencl {
            peers.push(peer("PoCL", "Portable", OpenCl::Pocl, "")?);
        }
        for index in ["", "-DINDEX=size_t"].into_iter().filter(|_| cfg!(target_arch = "x86_64")) {
            peers.push(peer("Intel", "Intel", OpenCl::Intel, index)?);
        }
        Ok(peers)
    }

    fn new(name: &'static str, mut command: Command, options: &Options, scratch: &Path) -> Self {
        for (variable, value) in AVX2 {
            // An inherited setting would hold back one side only.
            command.env_remove(variable).envs(options.avx2.then_some((variable, value)));
        }
        command.env("BENCH_SCALE", options.scale.to_string());
        command.env("BENCH_CASES", scratch).stderr(Stdio::inherit());
        Self { name, command, medians: Vec::new() }
    }

    pub(super) fn run(&mut self) -> Result<()> {
        let output = output_of(&mut self.command).context(self.name)?;
        self.record(&output)
    }

    fn record(&mut self, output: &str) -> Result<()> {
        for line in output.lines() {
            let (workload, median) = parse(line)
                .with_context(|| format!("{} printed {line:?}, which is no timing", self.name))?;
            match self.medians.iter_mut().find(|(name, _)| name == workload) {
                Some((_, best)) => *best = best.min(median),
                None => self.medians.push((workload.to_owned(), median)),
            }
        }
        Ok(())
    }

    pub(super) fn workloads(&self) -> impl Iterator<Item = &str> {
        self.medians.iter().map(|(name, _)| name.as_str())
    }

    pub(super) fn best_median(&self, workload: &str) -> Result<f64> {
        let found = self.medians.iter().find(|(name, _)| name == workload);
        Ok(found.with_context(|| format!("{} did not time {workload}", self.name))?.1)
    }
}

fn parse(line: &str) -> Option<(&str, f64)> {
    let [workload, median, _] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
    Some((workload, median.parse().ok().filter(|&median| median > 0.0)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_side_keeps_each_best_median() {
        let mut side = Side { name: "PoCL", command: Command::new("peer"), medians: Vec::new() };
        side.record("scan 30 1\nhash 5 1\n").unwrap();
        side.record("scan 20 1\nhash 9 1\n").unwrap();
        assert_eq!(side.medians, [("scan".to_owned(), 20.0), ("hash".to_owned(), 5.0)]);
        assert_eq!(side.best_median("spmv").unwrap_err().to_string(), "PoCL did not time spmv");
        assert!(side.record("scan fast 1").is_err());
    }
}
