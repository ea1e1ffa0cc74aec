//! `cargo xtask vendor-checks`: all that can be checked about GPU code without a GPU.

mod amdgpu;
mod ptx;
mod tools;

use std::fs;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use offload_core::image::{AMDGPU_TRIPLE, Image, NVPTX_TRIPLE};

use crate::workspace::{Workspace, output_of};
use tools::Tools;

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let tools = Tools::install(&workspace.target_dir().join("vendor-tools"))?;

    // Kernels have overflow checks and debug assertions in one profile and not in the other.
    let debug = workspace.build(&["test", "--workspace", "--no-run"])?.images;
    let mut arguments = vec!["build", "--lib", "--release"];
    arguments.extend(debug.iter().flat_map(|(package, _)| ["--package", package]));
    let release = workspace.build(&arguments)?.images;
    for (profile, images) in [("debug", debug), ("release", release)] {
        ensure!(!images.is_empty(), "the {profile} build has no kernels");
        for (package, path) in images {
            let bytes = fs::read(&path).with_context(|| path.display().to_string())?;
            let summary =
                check(&bytes, &tools).with_context(|| format!("{package} ({profile})"))?;
            println!("{package} ({profile}): {summary}");
        }
    }

    let mut tests = workspace.cargo(&["test", "--workspace", "--tests", "--", "--ignored"]);
    tests.env("PATH", tools.search_path()?).stdout(Stdio::inherit()).stderr(Stdio::inherit());
    output_of(&mut tests).context("the tests that need outside tools")?;
    Ok(())
}

fn check(image: &[u8], tools: &Tools) -> Result<String> {
    let image = Image::parse(image)?;
    let kernels = &image.table().kernels;
    let (mut assembled, mut linked) = (Vec::new(), Vec::new());
    for entry in image.entries() {
        match entry.triple {
            NVPTX_TRIPLE => assembled.extend(ptx::check(entry, kernels, &tools.ptxas())?),
            AMDGPU_TRIPLE => {
                amdgpu::check(entry.code, kernels).with_context(|| entry.arch.to_owned())?;
                linked.push(entry.arch);
            }
            _ => {}
        }
    }
    ensure!(!assembled.is_empty() && !linked.is_empty(), "the image lacks code for a vendor");
    let (count, assembled, linked) = (kernels.len(), assembled.join(" "), linked.join(" "));
    Ok(format!("{count} kernels assemble for {assembled}, and match the table on {linked}"))
}
