//! `cargo xtask opencl-checks`: the tests on two real OpenCL drivers, and every kernel through Intel's GPU compiler.

mod fusion;
mod modules;
mod ocloc;

use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{OpenCl, Tools};
use crate::workspace::{Built, Program, Workspace, on_all_cores};

/// Some test programs, and the arguments that choose among their tests.
struct Run {
    suites: &'static [&'static str],
    arguments: &'static [&'static str],
}

/// The longest are first.
const RUNS: &[Run] = &[
    Run { suites: &["algorithms"], arguments: &[] },
    Run { suites: &["matrices", "instances", "workloads"], arguments: &[] },
    Run { suites: &["abi", "opencl", "c_api"], arguments: &["--ignored", "opencl::"] },
    // Its other tests are of the stand-in drivers.
    Run {
        suites: &["waiting"],
        arguments: &["functions::", "memory::", "raw::", "--skip", "driver"],
    },
    Run { suites: &["c_kernels"], arguments: &["--ignored", "runs::"] },
    Run { suites: &["allocations", "parameters", "profile", "runtime"], arguments: &[] },
    Run { suites: &["language", "library", "loops", "guard_pages", "ptx"], arguments: &[] },
];

/// The matrix products take these drivers many minutes.
const OTHER_COMPILERS: Run =
    Run { suites: &["ptx"], arguments: &["--ignored", "--skip", "products::"] };

/// What runs the same tests on other devices, and what takes a minute to pass 2³² threads.
const LEFT_OUT: &[&str] = &["again_", "past_32"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Compile every kernel for every chip, and the kernels of a release build too. Also run PTX from nvcc, clang and Triton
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
    // Cargo would build for fewer tests with other features, and so build most again.
    let Built { programs, mut images } = workspace.build(&["test", "--workspace", "--no-run"])?;
    if wants(Part::Modules) {
        if options.all {
            let mut arguments = vec!["build", "--lib", "--release"];
            arguments.extend(images.iter().flat_map(|(package, _)| ["--package", package]));
            let more = workspace.build(&arguments)?.images;
            images.extend(more);
        }
        modules::check(&tools, &images, options.all)?;
    }
    let drivers =
        [(Part::Intel, OpenCl::Intel, "Intel's CPU runtime"), (Part::Pocl, OpenCl::Pocl, "PoCL")];
    let mut jobs = Vec::new();
    for run in options.all.then_some(&OTHER_COMPILERS).into_iter().chain(RUNS) {
        let mut found = Vec::from_iter(programs.iter().filter(|it| it.target.is_test()));
        found.retain(|it| run.suites.contains(&&*it.target.name));
        ensure!(found.len() >= run.suites.len(), "one of {:?} is not a test program", run.suites);
        for program in found {
            for (_, driver, name) in drivers.into_iter().filter(|it| wants(it.0)) {
                let label = format!("`{}` of {} on {name}", program.target.name, program.package);
                let mut tests = command(&tools, program, driver, options)?;
                tests.args(run.arguments);
                jobs.push((label, tests));
            }
        }
    }
    // Most of the time goes on a driver's compiler, and Intel's uses one core.
    on_all_cores(jobs.into_iter(), |(label, mut tests)| {
        let output = tests.output()?;
        let [printed, errors] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        ensure!(output.status.success(), "{label} failed ({})\n{printed}{errors}", output.status);
        println!("{label}: {}", printed.trim_end().lines().last().unwrap_or_default());
        Ok(())
    })
}

fn command(tools: &Tools, program: &Program, driver: OpenCl, options: &Options) -> Result<Command> {
    let mut tests = Command::new(&program.path);
    tests
        .current_dir(&program.directory)
        .arg("--quiet")
        .args(LEFT_OUT.iter().flat_map(|test| ["--skip", test]));
    tests.env("OFFLOAD_TEST_OPENCL_HEADERS", tools.opencl(OpenCl::Pocl)?.join("include"));
    tools.run_on(driver, tests.env_remove("OFFLOAD_TARGETS"))?;
    if options.all {
        tools.provide(&mut tests)?;
    }
    Ok(tests)
}
