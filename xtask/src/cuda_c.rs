//! The workloads' twins in CUDA C, and the algorithms' in CUB.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use offload_build::PtxKernels;
use offload_core::image::KernelInfo;
use offload_foreign::Package;

use crate::groups::Group;
use crate::tools::Tools;
use crate::workspace::{Workspace, output_of};

/// The package whose kernels have twins.
pub(crate) const PACKAGE: &str = "offload-benches";
const SOURCE: &str = "benches/peers/kernels.cu";
/// Every card from Volta to Blackwell runs machine code for one of these.
pub(crate) const CHIPS: [u32; 8] = [70, 75, 80, 86, 89, 90, 100, 120];

/// Compiles the workloads' to a fatbin with machine code for each chip, and nvcc's defaults but for `-O3`.
pub(crate) fn compile(
    workspace: &Workspace,
    tools: &Tools,
    chips: &[u32],
    to: &Path,
) -> Result<()> {
    let mut nvcc = Command::new(tools.cuda_bin()?.join("nvcc"));
    nvcc.args(["-O3", "-fatbin", "-Wno-deprecated-gpu-targets", "-o"]).arg(to);
    nvcc.args(chips.iter().map(|chip| format!("-gencode=arch=compute_{chip},code=sm_{chip}")));
    output_of(nvcc.arg(workspace.root().join(SOURCE))).map(drop)
}

/// Builds CUB's twins as a shared library that needs only the driver.
pub(crate) fn build_cub(
    workspace: &Workspace,
    tools: &Tools,
    chips: &[u32],
    to: &Path,
) -> Result<()> {
    let object = tempfile::Builder::new().suffix(".o").tempfile()?;
    let mut nvcc = Command::new(tools.cuda_bin()?.join("nvcc"));
    nvcc.args(["-O3", "-c", "--threads=0", "-Xfatbin=-compress-all", "-Werror=all-warnings"]);
    nvcc.arg("-Xcompiler=-fPIC,-fvisibility=hidden,-Wall").arg("-o").arg(object.path());
    nvcc.args(chips.iter().map(|chip| format!("-gencode=arch=compute_{chip},code=sm_{chip}")));
    output_of(nvcc.arg(workspace.root().join("benches/algorithms/cub.cu")))?;
    let mut link = Command::new("c++");
    link.args(["-shared", "-s", "-Wl,--no-undefined", "-o"]).args([
        to,
        object.path(),
        &tools.cuda_runtime()?,
    ]);
    output_of(link.args(["-ldl", "-lrt", "-pthread"])).map(drop)
}

/// Compiles the workloads' to PTX, and that to an image for the host and the checked device.
pub(crate) fn image(workspace: &Workspace, tools: &Tools) -> Result<PathBuf> {
    let [ptx, image] =
        ["ptx", "image"].map(|it| workspace.target_dir().join("twins").with_extension(it));
    let mut nvcc = Command::new(tools.cuda_bin()?.join("nvcc"));
    nvcc.args(["-O3", "-ptx", "-arch=sm_90", "-lineinfo", "-o"]).arg(&ptx);
    output_of(nvcc.arg(workspace.root().join(SOURCE)))?;
    let kernels =
        PtxKernels::new(ptx).targets("host,checked").cache_dir(workspace.target_dir().join("tmp"));
    fs::write(&image, kernels.compile()?.image)?;
    Ok(image)
}

/// `cargo xtask ptx-speed`: times that image beside the Rust kernels, on the host.
pub(crate) fn time_on_host(workspace: &Workspace) -> Result<()> {
    const TARGET: f64 = 0.7;
    let mut bench = workspace.cargo(&["bench", "--quiet", "--package", PACKAGE, "--bench", "nvcc"]);
    bench
        .env("BENCH_IMAGE", image(workspace, &Tools::new(workspace)?)?)
        .env("OFFLOAD_DEVICE", "host");
    let printed = output_of(bench.stderr(Stdio::inherit()))?;
    println!("workload rust_ns ptx_ns speed\n{printed}");
    let mut speeds = Vec::new();
    for line in printed.lines() {
        let [workload, .., speed] = Vec::from_iter(line.split(' '))[..] else { continue };
        speeds.push((workload, speed.parse()?));
    }
    let (count, mean) = Group::All.mean(&speeds).context("no kernel was timed")?;
    println!("The geometric mean of {count} kernels is {mean:.2}");
    ensure!(mean >= TARGET, "that is below the target of {TARGET}");
    Ok(())
}

/// Checks that each Rust kernel has a twin that takes the same argument struct.
pub(crate) fn check(workspace: &Workspace, tools: &Tools, kernels: &[KernelInfo]) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    compile(workspace, tools, &[90], file.path())?;
    let bytes = fs::read(file.path())?;
    let package = Package::open(&bytes)?;
    let twins = package.modules()?.first().context("the fatbin is empty")?.check()?.kernels;
    for kernel in kernels {
        let name = kernel.name.rsplit("::").next().unwrap_or_default();
        let found = twins.get(name).with_context(|| format!("kernels.cu has no `{name}`"))?;
        let expected = kernel.fields().map(|field| field.offset..field.offset + field.size);
        let expected = Some(Vec::from_iter(expected));
        ensure!(*found == expected, "`{name}` in kernels.cu takes {found:?}, not {expected:?}");
    }
    Ok(())
}
