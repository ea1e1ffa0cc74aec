//! `cargo offload new`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::rust::{cargo, output_of};
use crate::source::{self, Source};

pub(crate) const BUILD_SCRIPT: &str = include_str!("../template/build.rs");

const FILES: [(&str, &str); 2] =
    [("build.rs", BUILD_SCRIPT), ("src/main.rs", include_str!("../template/main.rs"))];

/// Names that Cargo accepts, but that mean something else in such a package.
const TAKEN: [&str; 8] =
    ["alloc", "core", "gen", "offload", "offload_build", "offload_kernel", "proc_macro", "std"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The directory to make, whose last part names the package. It must not exist
    #[arg(value_name = "NAME")]
    dir: PathBuf,
    /// The package's name, if that is not the directory's
    #[arg(long)]
    name: Option<String>,
    #[command(flatten, next_help_heading = "The source of Offload (by default, this tool's own)")]
    source: source::Options,
}

pub(crate) fn run(Options { dir, name, source }: &Options) -> Result<String> {
    let shown = dir.display();
    ensure!(dir.symlink_metadata().is_err(), "{shown} exists already, and is left as it is");
    let name =
        name.clone().unwrap_or_else(|| dir.file_name().unwrap_or_default().display().to_string());
    check_name(&name)?;
    let source = source.choose()?;

    // Cargo knows the keywords, the user's version control and the workspace around the directory.
    output_of(
        cargo()
            .args(["new", "--color=never", "--bin", "--edition=2024", "--name", &name, "--"])
            .arg(dir),
    )?;
    fill(dir, &source).with_context(|| format!("cannot write the package in {shown}"))?;
    Ok(format!(
        "Made the package `{name}` in {shown}. There:\n\n\
         \x20 cargo run                           runs its kernel on the best device\n\
         \x20 OFFLOAD_DEVICE=checked cargo test   tests it, and looks for data races\n"
    ))
}

fn check_name(name: &str) -> Result<()> {
    let library = name.replace('-', "_");
    let reason = if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        "a name starts with an ASCII letter"
    } else if !library.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        "a name is made of ASCII letters, digits, `-` and `_`"
    } else if TAKEN.contains(&&*library) {
        "Rust or Offload uses that name"
    } else {
        return Ok(());
    };
    bail!("{name:?} cannot name a package: {reason}; choose another directory, or give --name")
}

fn fill(dir: &Path, source: &Source) -> Result<()> {
    let path = dir.join("Cargo.toml");
    let mut manifest = fs::read_to_string(&path)?.parse()?;
    source.add_to(&mut manifest, &["offload", "offload-kernel"]);
    fs::write(path, manifest.to_string())?;
    for (path, text) in FILES {
        fs::write(dir.join(path), text)?;
    }
    Ok(())
}
