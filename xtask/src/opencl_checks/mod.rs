//! `cargo xtask opencl-checks`: the tests on two real OpenCL drivers, and every kernel through Intel's GPU compiler.

mod fusion;
mod modules;
mod ocloc;

use std::process::Stdio;

use anyhow::{Context, Result};

use crate::tools::{OpenCl, Tools};
use crate::workspace::{Workspace, output_of};

/// The test programs that run on the best device.
const SUITES: &[&str] = &[
    "allocations",
    "parameters",
    "profile",
    "runtime",
    "language",
    "library",
    "loops",
    "matrices",
    "instances",
    "algorithms",
    "ptx",
    "guard_pages",
    "workloads",
];

/// Those that have `#[ignore]` tests for a real driver.
const DRIVER_SUITES: &[&str] = &["abi", "opencl", "c_api"];

/// What runs the same tests on other devices, and what takes a minute to pass 2³² threads.
const LEFT_OUT: &[&str] = &["again_", "past_32"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Check the kernels of a release build too, and run PTX from nvcc, clang and Triton
    #[arg(long)]
    all: bool,
    /// Run only this part
    #[arg(long, value_name = "PART")]
    only: Option<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// spirv-val and ocloc
    Modules,
    /// The tests on Intel's CPU runtime
    Intel,
    /// The tests on PoCL
    Pocl,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let (tools, wants) =
        (Tools::new(workspace)?, |part| options.only.is_none_or(|only| only == part));
    if wants(Part::Modules) {
        let mut images = workspace.build(&["test", "--workspace", "--no-run"])?.images;
        if options.all {
            let mut arguments = vec!["build", "--lib", "--release"];
            arguments.extend(images.iter().flat_map(|(package, _)| ["--package", package]));
            let more = workspace.build(&arguments)?.images;
            images.extend(more);
        }
        modules::check(&tools, &images)?;
    }
    if wants(Part::Intel) {
        run_tests(workspace, &tools, OpenCl::Intel, options.all)
            .context("the tests on Intel's CPU runtime")?;
    }
    if wants(Part::Pocl) {
        run_tests(workspace, &tools, OpenCl::Pocl, options.all).context("the tests on PoCL")?;
    }
    Ok(())
}

fn run_tests(workspace: &Workspace, tools: &Tools, driver: OpenCl, all: bool) -> Result<()> {
    let run = |suites: &[&str], arguments: &[&str]| {
        let mut tests = workspace.cargo(&["test", "--workspace", "--no-fail-fast"]);
        tests
            .args(suites.iter().flat_map(|suite| ["--test", suite]))
            .args(["--", "--quiet"])
            .args(arguments);
        tests.args(LEFT_OUT.iter().flat_map(|test| ["--skip", test]));
        if all {
            tools.provide(&mut tests)?;
        }
        tools.run_on(
            driver,
            tests.env("OFFLOAD_TEST_OPENCL_HEADERS", tools.opencl(OpenCl::Pocl)?.join("include")),
        )?;
        output_of(tests.stdout(Stdio::inherit()).stderr(Stdio::inherit())).map(drop)
    };
    run(DRIVER_SUITES, &["--ignored", "opencl::"])?;
    run(&["waiting"], &["functions::", "memory::", "raw::", "--skip", "driver"])?;
    run(&["c_kernels"], &["--ignored", "runs::"])?;
    if all {
        run(&["ptx"], &["--ignored"])?;
    }
    run(SUITES, &[])
}
