//! `cargo xtask install-c`: puts the C library, the OpenMP compilers and the SYCL adapter under a prefix.

use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;
use std::{fs, io};

use anyhow::{Context, Result};
use cargo_metadata::Message;

use crate::workspace::{Workspace, output_of};

const PACKAGES: [&str; 4] = ["offload-capi", "offload-openmp", "offload-sycl", "offload-cc"];

/// What those build, and the folder of each.
const BUILT: [(&str, &str); 5] = [
    ("liboffload_c.so", "lib"),
    ("liboffload_c.a", "lib"),
    ("liboffload_omp.so", "lib"),
    ("liboffload_sycl.so", "lib"),
    ("offload-cc", "bin"),
];

const SOURCES: [(&str, &str); 4] = [
    ("crates/offload-capi/generated/include/OffloadAPI.h", "include/offload"),
    ("crates/offload-capi/generated/include/OffloadPrint.hpp", "include/offload"),
    ("crates/offload-capi/generated/offload.pc", "lib/pkgconfig"),
    ("crates/offload-cc/openmp.cfg", "lib/offload"),
];

/// Each symbolic link, and what it holds.
const LINKS: [(&str, &str); 6] = [
    ("bin/offload-c++", "offload-cc"),
    ("bin/offload-flang", "offload-cc"),
    ("bin/offload-sycl", "offload-cc"),
    ("lib/offload/offload-spirv", "../../bin/offload-cc"),
    ("lib/offload/offload-link", "../../bin/offload-cc"),
    ("lib/offload/libomptarget.so", "../liboffload_omp.so"),
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The folder that gets bin/, include/ and lib/
    #[arg(long)]
    prefix: PathBuf,
    /// The Cargo profile to build
    #[arg(long, default_value = "release")]
    profile: String,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    install(workspace, &options.prefix, &options.profile)
}

/// Installs below the target directory, and gives that prefix.
pub(crate) fn for_checks(workspace: &Workspace) -> Result<PathBuf> {
    let prefix = workspace.target_dir().join("installed");
    install(workspace, &prefix, "release").map(|()| prefix)
}

pub(crate) fn install(workspace: &Workspace, prefix: &Path, profile: &str) -> Result<()> {
    let (prefix, built) = (path::absolute(prefix)?, build(workspace, profile)?);
    let put = |to: PathBuf, make: &dyn Fn(&Path) -> io::Result<()>| {
        replace(&to, make).with_context(|| format!("installing {}", to.display()))?;
        println!("installed {}", to.display());
        anyhow::Ok(())
    };
    let mut files = Vec::from(SOURCES.map(|(file, folder)| (workspace.root().join(file), folder)));
    for (name, folder) in BUILT {
        let file = built.iter().find(|file| file.ends_with(name));
        files.push((file.with_context(|| format!("Cargo built no {name}"))?.clone(), folder));
    }
    for (file, folder) in files {
        let to = prefix.join(folder).join(file.file_name().context("a file has a name")?);
        put(to, &|staged| fs::copy(&file, staged).map(drop))?;
    }
    LINKS
        .into_iter()
        .try_for_each(|(link, target)| put(prefix.join(link), &|staged| symlink(target, staged)))
}

/// Gives the path of each file that Cargo has made.
fn build(workspace: &Workspace, profile: &str) -> Result<Vec<PathBuf>> {
    let mut cargo = workspace.cargo(&["build", "--profile", profile]);
    cargo.args(PACKAGES.map(|package| format!("--package={package}")));
    cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let mut files = Vec::new();
    for message in Message::parse_stream(output_of(&mut cargo)?.as_bytes()) {
        if let Message::CompilerArtifact(artifact) = message? {
            files.extend(artifact.filenames.into_iter().map(PathBuf::from));
        }
    }
    Ok(files)
}

/// A program that has the old file mapped keeps it.
fn replace(to: &Path, make: &dyn Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    let stage = tempfile::tempdir_in(folder)?;
    let staged = stage.path().join("new");
    make(&staged)?;
    fs::rename(staged, to)
}
