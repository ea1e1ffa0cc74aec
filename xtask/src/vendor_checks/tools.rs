//! The vendors' tools, installed under the target directory from their own Python packages.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::workspace::output_of;

const NVCC: &str = "nvidia-cuda-nvcc-cu12==12.9.86";

pub(super) struct Tools {
    nvcc_bin: PathBuf,
}

impl Tools {
    pub(super) fn install(dir: &Path) -> Result<Self> {
        Ok(Self { nvcc_bin: pip_install(dir, NVCC)?.join("nvidia/cuda_nvcc/bin") })
    }

    pub(super) fn ptxas(&self) -> PathBuf {
        self.nvcc_bin.join("ptxas")
    }

    /// `PATH`, with the tools first.
    pub(super) fn search_path(&self) -> Result<OsString> {
        let path = env::var_os("PATH").unwrap_or_default();
        Ok(env::join_paths([self.nvcc_bin.clone()].into_iter().chain(env::split_paths(&path)))?)
    }
}

/// Unpacks one package, unless that is done, and gives its directory.
fn pip_install(dir: &Path, requirement: &str) -> Result<PathBuf> {
    let installed = dir.join(requirement.replace("==", "-"));
    if !installed.exists() {
        eprintln!("installing {requirement}");
        fs::create_dir_all(dir).with_context(|| dir.display().to_string())?;
        // An interrupted installation must not look like a whole one.
        let staging = tempfile::tempdir_in(dir)?;
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--no-deps", "--only-binary=:all:", requirement]);
        output_of(pip.arg("--target").arg(staging.path()))
            .with_context(|| format!("installing {requirement}, which needs Python 3 and pip"))?;
        fs::rename(staging.path(), &installed)?;
    }
    Ok(installed)
}
