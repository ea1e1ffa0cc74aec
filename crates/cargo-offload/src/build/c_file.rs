//! The image of one C or C++ file.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use offload_build::CKernels;

use super::Built;
use crate::text;

#[derive(clap::Args)]
#[command(next_help_heading = "For a C or C++ file")]
#[group(skip)]
pub(super) struct Options {
    /// A directory to search for headers
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// A macro to define
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// More arguments for clang, such as -std=c++20 or -Wall
    #[arg(last = true, value_name = "CLANG_ARGUMENTS")]
    flags: Vec<OsString>,
}

impl Options {
    pub(super) fn are_given(&self) -> bool {
        !(self.include.is_empty() && self.define.is_empty() && self.flags.is_empty())
    }
}

pub(super) fn build(file: &Path, options: &super::Options) -> Result<Built> {
    let Options { include, define, flags } = &options.c;
    let mut kernels = include.iter().fold(CKernels::new(file), CKernels::include);
    if options.release {
        kernels = kernels.define("NDEBUG", "1").targets("host,cuda,amdgpu");
    }
    if let Some(list) = options.targets.as_ref().filter(|list| !list.is_empty()) {
        kernels = kernels.targets(list);
    }
    for definition in define {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        kernels = kernels.define(name, value);
    }
    let compiled = flags.iter().fold(kernels, CKernels::flag).compile()?;
    for warning in &compiled.warnings {
        // clang's own have their label.
        let label = if warning.contains("warning: ") { "" } else { "warning: " };
        _ = writeln!(io::stderr(), "{label}{}", text::printable(warning.trim_end()));
    }
    Ok(Built {
        name: file.file_stem().unwrap_or_default().to_string_lossy().into(),
        image: compiled.image,
    })
}
