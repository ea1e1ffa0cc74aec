//! `cargo xtask install-c`: puts the C library, its headers and its pkg-config file under a prefix.

use std::path::{self, Path, PathBuf};
use std::process::Stdio;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;

use crate::workspace::{Workspace, output_of};

const CRATE: &str = "crates/offload-capi";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The folder that gets include/ and lib/
    #[arg(long)]
    prefix: PathBuf,
    /// The Cargo profile to build
    #[arg(long, default_value = "release")]
    profile: String,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let (source, prefix) = (workspace.root().join(CRATE), path::absolute(&options.prefix)?);
    let mut files =
        Vec::from_iter(build(workspace, &options.profile)?.into_iter().map(|it| (it, "lib")));
    for header in fs::read_dir(source.join("generated/include"))? {
        files.push((header?.path(), "include/offload"));
    }
    files.push((source.join("generated/offload.pc"), "lib/pkgconfig"));
    for (file, folder) in files {
        let to = prefix.join(folder).join(file.file_name().context("a file has a name")?);
        replace(&file, &to).with_context(|| format!("installing {}", to.display()))?;
        println!("installed {}", to.display());
    }
    Ok(())
}

/// Gives the paths of the shared and the static library.
fn build(workspace: &Workspace, profile: &str) -> Result<Vec<PathBuf>> {
    let mut cargo = workspace.cargo(&["build", "--package=offload-capi", "--profile", profile]);
    cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let mut libraries = Vec::new();
    for message in Message::parse_stream(output_of(&mut cargo)?.as_bytes()) {
        if let Message::CompilerArtifact(artifact) = message?
            && artifact.target.name == "offload_c"
        {
            let files = artifact.filenames.into_iter();
            libraries.extend(files.filter(|file| matches!(file.extension(), Some("so" | "a"))));
        }
    }
    ensure!(libraries.len() == 2, "Cargo built {libraries:?}, not a shared and a static library");
    Ok(libraries.into_iter().map(Into::into).collect())
}

/// A program that has the old library mapped keeps it.
fn replace(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    let staged = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(from, &staged)?;
    Ok(staged.persist(to)?)
}
