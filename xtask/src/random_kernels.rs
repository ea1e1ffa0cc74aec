//! `cargo xtask random-kernels`: far more random kernels than `cargo test` draws.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use offload_core::image::{Image, NVPTX_TRIPLE};

use crate::tools::{OpenCl, Tools};
use crate::workspace::{Workspace, output_of};

/// How many kernels are built at once. The package's other kernels are built again each time.
const BATCH: u64 = 200;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The first seed
    first: u64,
    /// How many seeds to draw. The second half is built without overflow checks
    count: u64,
    /// Keep each batch's test program in this directory, to run it on another processor
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Also run the kernels' PTX on the stand-in driver
    #[arg(long)]
    ptx: bool,
    /// Run the kernels on Intel's OpenCL CPU runtime, and not on the host
    #[arg(long, conflicts_with = "ptx")]
    opencl: bool,
    /// Draw nests of loops over slices, and not kernels of the whole language
    #[arg(long)]
    loops: bool,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let tools = Tools::new(workspace)?;
    let end = options.first.checked_add(options.count).context("the last seed is too large")?;
    let middle = options.first + options.count.div_ceil(2);
    let mut failed = Vec::new();
    for (half, checks_overflow) in [(options.first..middle, true), (middle..end, false)] {
        for first in half.clone().step_by(BATCH as usize) {
            let seeds = first..half.end.min(first.saturating_add(BATCH));
            let checks = if checks_overflow { "with" } else { "without" };
            let name = format!("seeds {seeds:?}, {checks} overflow checks");
            match batch(workspace, &seeds, checks_overflow, &tools, options) {
                Ok(()) => println!("{name}: pass"),
                Err(error) => {
                    println!("{name}: {error:#}");
                    failed.push(name);
                }
            }
        }
    }
    ensure!(failed.is_empty(), "these failed: {}", failed.join("; "));
    Ok(())
}

fn batch(
    workspace: &Workspace,
    seeds: &Range<u64>,
    checks_overflow: bool,
    tools: &Tools,
    options: &Options,
) -> Result<()> {
    let package = if options.loops { "offload-loop-tests" } else { "offload-language-tests" };
    let mut cargo = workspace.cargo(&["test", "--quiet", "--no-run", "--package", package]);
    let checks =
        ["debug-assertions", "overflow-checks"].map(|it| format!("{it}={checks_overflow}"));
    for setting in checks.iter().map(String::as_str).chain(["debug=false", "incremental=false"]) {
        cargo.arg("--config").arg(format!("profile.dev.package.{package}.{setting}"));
    }
    cargo
        .env("OFFLOAD_TARGETS", if options.opencl { "spirv" } else { "host,cuda" })
        .env("OFFLOAD_TEST_SEEDS", format!("{seeds:?}"));
    let built = workspace.build_with(cargo)?;

    let tests = built.programs.iter().find(|it| it.is_test).context("no test was built")?;
    if let Some(directory) = &options.keep {
        let kept = directory.join(format!("seeds-{}", seeds.start));
        fs::copy(&tests.path, &kept).with_context(|| kept.display().to_string())?;
    }
    let mut command = Command::new(&tests.path);
    if options.opencl {
        tools.run_on(OpenCl::Intel, command.args(["--nocapture", "--skip", "again_"]))?;
        return output_of(command.stdout(Stdio::inherit()).env("RUST_BACKTRACE", "0")).map(drop);
    }
    command.args(["--quiet", "--skip", "again_on_the_checked_device"]).stdout(Stdio::inherit());
    if options.ptx {
        command.arg("--include-ignored");
    }
    // The stand-in takes minutes to compile a batch's PTX.
    command.env("OFFLOAD_TEST_SCALE", "10");
    output_of(command.env("OFFLOAD_DEVICE", "host").env("RUST_BACKTRACE", "0"))?;

    let (_, image) = built.images.first().context("no kernels were built")?;
    assemble(&fs::read(image)?, &tools.cuda_bin()?.join("ptxas"))
}

fn assemble(image: &[u8], ptxas: &Path) -> Result<()> {
    let image = Image::parse(image)?;
    let entry = image.entries().iter().find(|entry| entry.triple == NVPTX_TRIPLE);
    let (entry, directory) = (entry.context("the image has no PTX")?, tempfile::tempdir()?);
    fs::write(directory.path().join("kernels.ptx"), entry.code)?;
    let mut command = Command::new(ptxas);
    command.args(["-O0", "--gpu-name", entry.arch, "kernels.ptx"]).current_dir(directory.path());
    output_of(&mut command).map(drop)
}
