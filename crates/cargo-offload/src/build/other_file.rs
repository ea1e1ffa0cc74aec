//! The image of one file of C, C++ or PTX.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use offload_build::{CKernels, Compiled, PtxKernels};

use super::Built;
use crate::text;

#[derive(clap::Args)]
#[command(next_help_heading = "For a C or C++ file")]
#[group(skip)]
pub(super) struct COptions {
    /// A directory to search for headers
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// A macro to define
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Another file to link with it; may be given many times
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,
    /// More arguments for clang, such as -std=c++20 or -Wall
    #[arg(last = true, value_name = "CLANG_ARGUMENTS")]
    flags: Vec<OsString>,
}

impl COptions {
    pub(super) fn are_given(&self) -> bool {
        !(self.include.is_empty()
            && self.define.is_empty()
            && self.link.is_empty()
            && self.flags.is_empty())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "For a PTX file")]
#[group(skip)]
pub(super) struct PtxOptions {
    /// Build only this kernel; may be given many times
    #[arg(long, short, value_name = "NAME")]
    kernel: Vec<String>,
    /// Warn of a kernel that cannot be built, and build the others
    #[arg(long)]
    keep_going: bool,
}

impl PtxOptions {
    pub(super) fn are_given(&self) -> bool {
        self.keep_going || !self.kernel.is_empty()
    }
}

pub(super) fn build_c(file: &Path, options: &super::Options) -> Result<Built> {
    let COptions { include, define, link, flags } = &options.c;
    let kernels = link.iter().fold(CKernels::new(file), CKernels::link);
    let mut kernels = include.iter().fold(kernels, CKernels::include);
    if options.release {
        kernels = kernels.define("NDEBUG", "1");
    }
    if let Some(list) = targets(options) {
        kernels = kernels.targets(list);
    }
    for definition in define {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        kernels = kernels.define(name, value);
    }
    Ok(finish(file, flags.iter().fold(kernels, CKernels::flag).compile()?))
}

pub(super) fn build_ptx(file: &Path, options: &super::Options) -> Result<Built> {
    let PtxOptions { kernel, keep_going } = &options.ptx;
    let mut kernels = kernel.iter().fold(PtxKernels::new(file), |all, name| all.kernel(name));
    if let Some(list) = targets(options) {
        kernels = kernels.targets(list);
    }
    Ok(finish(file, kernels.keep_going(*keep_going).compile()?))
}

/// It is `None` for the usual ones and the checked device.
pub(super) fn targets(options: &super::Options) -> Option<&str> {
    let stated = options.targets.as_deref().filter(|list| !list.is_empty());
    stated.or(options.release.then_some("host,cuda,amdgpu,spirv"))
}

pub(super) fn finish(file: &Path, compiled: Compiled) -> Built {
    for warning in &compiled.warnings {
        // clang's own have their label.
        let label = if warning.contains("warning: ") { "" } else { "warning: " };
        _ = writeln!(io::stderr(), "{label}{}", text::printable(warning.trim_end()));
    }
    Built {
        name: file.file_stem().unwrap_or_default().to_string_lossy().into(),
        image: compiled.image,
    }
}
