//! Has NVIDIA's assembler compile PTX, as the driver will.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use offload_core::image::{Entry, KernelInfo};

use super::check_parameters;
use crate::workspace::output_of;

/// Hopper and Blackwell, which run the same PTX.
const LATER_CHIPS: [&str; 2] = ["sm_90", "sm_120"];

/// Gives the chips that the entry assembled for.
pub(super) fn check<'a>(
    entry: &Entry<'a>,
    kernels: &[KernelInfo],
    ptxas: &Path,
) -> Result<Vec<&'a str>> {
    check_parameters(entry.code, kernels)?;
    let dir = tempfile::tempdir()?;
    let (source, binary) = (dir.path().join("kernels.ptx"), dir.path().join("kernels.cubin"));
    fs::write(&source, entry.code)?;

    let chips: Vec<_> = [entry.arch].into_iter().chain(LATER_CHIPS).collect();
    for chip in &chips {
        let mut command = Command::new(ptxas);
        command.args(["--gpu-name", chip, "--output-file"]).args([&binary, &source]);
        output_of(&mut command).with_context(|| format!("assembling for {chip}"))?;

        check_parameters(&fs::read(&binary)?, kernels)?;
    }
    Ok(chips)
}
