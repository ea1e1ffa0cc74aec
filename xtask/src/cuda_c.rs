//! The workloads' twins in CUDA C.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use offload_core::image::KernelInfo;
use offload_foreign::Package;

use crate::tools::Tools;
use crate::workspace::{Workspace, output_of};

/// The package whose kernels have twins.
pub(crate) const PACKAGE: &str = "offload-benches";
/// Every card from Volta to Blackwell runs machine code for one of these.
pub(crate) const CHIPS: [u32; 8] = [70, 75, 80, 86, 89, 90, 100, 120];

/// Compiles them to a fatbin with machine code for each chip, and nvcc's defaults but for `-O3`.
pub(crate) fn compile(
    workspace: &Workspace,
    tools: &Tools,
    chips: &[u32],
    to: &Path,
) -> Result<()> {
    let mut nvcc = Command::new(tools.cuda_bin()?.join("nvcc"));
    nvcc.args(["-O3", "-fatbin", "-Wno-deprecated-gpu-targets", "-o"]).arg(to);
    nvcc.args(chips.iter().map(|chip| format!("-gencode=arch=compute_{chip},code=sm_{chip}")));
    output_of(nvcc.arg(workspace.root().join("benches/peers/kernels.cu"))).map(drop)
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
