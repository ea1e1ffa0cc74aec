//! `cargo xtask vendor-checks`: all that can be checked about GPU code without a GPU.

mod amdgpu;
mod ptx;

use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use offload_core::abi::PanicSink;
use offload_core::image::{AMDGPU_TRIPLE, Image, KernelInfo, NVPTX_TRIPLE};
use offload_foreign::Package;

use crate::tools::Tools;
use crate::workspace::{Workspace, output_of};
use crate::{cuda_c, install_checks, openmp, sycl_checks};

/// Its build script says why.
const WITHOUT_GPU_CODE: &str = "offload-algorithm-tests";

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let tools = Tools::new(workspace)?;
    let mut ruff = Command::new(tools.triton()?.join("bin/ruff"));
    output_of(
        ruff.args(["check", "--no-cache"])
            .arg(workspace.root().join("tests/ptx"))
            .stdout(Stdio::inherit()),
    )?;

    // Kernels have overflow checks and debug assertions in one profile and not in the other.
    let mut debug = workspace.build(&["test", "--workspace", "--no-run"])?.images;
    debug.retain(|(package, _)| package != WITHOUT_GPU_CODE);
    let mut arguments = vec!["build", "--lib", "--release"];
    arguments.extend(debug.iter().flat_map(|(package, _)| ["--package", package]));
    let mut release = workspace.cargo(&arguments);
    release.env("OFFLOAD_TARGETS", "cuda,amdgpu");
    let release = workspace.build_with(release)?.images;
    for (profile, images) in [("debug", debug), ("release", release)] {
        ensure!(!images.is_empty(), "the {profile} build has no kernels");
        for (package, path) in images {
            let bytes = fs::read(&path).with_context(|| path.display().to_string())?;
            let summary =
                check(&bytes, &tools).with_context(|| format!("{package} ({profile})"))?;
            println!("{package} ({profile}): {summary}");
            if (&*package, profile) == (cuda_c::PACKAGE, "release") {
                cuda_c::check(workspace, &tools, &Image::parse(&bytes)?.table().kernels)?;
                println!("{package}: each kernel has a twin in CUDA C");
            }
        }
    }

    let mut tests = workspace.cargo(&["test", "--workspace", "--exclude", install_checks::PACKAGE]);
    tests.args(["--exclude", openmp::checks::PACKAGE, "--exclude", sycl_checks::PACKAGE]);
    tests.args(["--tests", "--no-fail-fast", "--", "--ignored", "--skip", "opencl::"]);
    tests.args(["--skip", sycl_checks::NEEDS_DPCPP]);
    tools.provide(tests.env("BENCH_IMAGE", cuda_c::image(workspace, &tools)?))?;
    tests.stdout(Stdio::inherit()).stderr(Stdio::inherit());
    output_of(&mut tests).context("the tests that need outside tools")?;
    Ok(())
}

fn check(image: &[u8], tools: &Tools) -> Result<String> {
    let image = Image::parse(image)?;
    let ptxas = tools.cuda_bin()?.join("ptxas");
    let kernels = &image.table().kernels;
    let (mut assembled, mut linked) = (Vec::new(), Vec::new());
    for entry in image.entries() {
        match entry.triple {
            NVPTX_TRIPLE => assembled.extend(ptx::check(entry, kernels, &ptxas)?),
            AMDGPU_TRIPLE => {
                check_parameters(entry.code, kernels)?;
                amdgpu::check(entry.code, entry.arch, kernels)
                    .with_context(|| entry.arch.to_owned())?;
                linked.push(entry.arch);
            }
            _ => {}
        }
    }
    ensure!(!assembled.is_empty() && !linked.is_empty(), "the image lacks code for a vendor");
    let (count, assembled, linked) = (kernels.len(), assembled.join(" "), linked.join(" "));
    Ok(format!("{count} kernels assemble for {assembled}, and match the table on {linked}"))
}

/// Reads GPU code as if it were foreign, and compares its kernels' parameters with the table's.
fn check_parameters(code: &[u8], kernels: &[KernelInfo]) -> Result<()> {
    let package = Package::open(code)?;
    let module = package.modules()?.pop().context("the code is empty")?;
    let described = module.check()?.kernels;
    for kernel @ KernelInfo { name, .. } in kernels {
        let found =
            described.get(&kernel.symbol).with_context(|| format!("{module} has no `{name}`"))?;
        let found =
            found.as_ref().map(|found| Vec::from_iter(found.iter().map(|place| place.len())));
        let sizes = kernel.fields().map(|field| field.size).chain([8; size_of::<PanicSink>() / 8]);
        let expected = Some(Vec::from_iter(sizes));
        ensure!(found == expected, "in {module}, `{name}` takes {found:?}, not {expected:?}");
    }
    Ok(())
}
