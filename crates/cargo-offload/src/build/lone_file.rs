//! The image of one Rust file, which becomes the library of a package in the user's cache.

use std::env;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, value};

use super::{Built, Options, package};
use crate::new::BUILD_SCRIPT;

pub(super) fn build(file: &Path, options: &Options) -> Result<Built> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let path = file.canonicalize()?;
    let path = path.to_str().with_context(|| {
        format!("{} is not valid UTF-8, so a Cargo manifest cannot name it", path.display())
    })?;
    let mut manifest: DocumentMut =
        "[package]\nedition = \"2024\"\n[lib]\n[workspace]\n".parse()?;
    manifest["package"]["name"] = value(format!("kernels-of-{}", library_name(&stem)));
    manifest["lib"]["name"] = value(library_name(&stem));
    manifest["lib"]["path"] = value(path);
    options.source.choose()?.add_to(&mut manifest, &["offload-kernel"]);

    let (manifest, mut hasher) = (manifest.to_string(), DefaultHasher::new());
    // Each installation of this tool starts a new lock file, and so gets Offload afresh.
    let installed = env::current_exe().and_then(|tool| tool.metadata()?.modified()).ok();
    (&manifest, installed).hash(&mut hasher);
    let cache = xdg::BaseDirectories::with_prefix("offload").get_cache_file("packages");
    let cache = cache.context("there is no home directory; set XDG_CACHE_HOME")?;
    let dir = cache.join(format!("{:016x}", hasher.finish()));
    let _turn =
        write(&dir, &manifest).with_context(|| format!("cannot write in {}", dir.display()))?;
    // All such packages share one build of Offload.
    let target_dir = match env::var_os("CARGO_TARGET_DIR").filter(|dir| !dir.is_empty()) {
        Some(dir) => std::path::absolute(dir)?,
        None => cache.join("target"),
    };
    let built = package::build(&dir, options, Some(&target_dir))?;
    Ok(Built { name: stem.into(), ..built })
}

/// The file's name as an identifier, which starts the names of its kernels.
fn library_name(stem: &str) -> String {
    let name = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_fit = name.starts_with(|c: char| c.is_ascii_alphabetic());
    if is_fit { name } else { format!("kernels_{name}") }
}

/// Writes the package, and gives a lock that keeps another build of it waiting.
fn write(dir: &Path, manifest: &str) -> Result<File> {
    fs::create_dir_all(dir)?;
    let turn = File::create(dir.join("turn"))?;
    turn.lock()?;
    for (name, text) in [("Cargo.toml", manifest), ("build.rs", BUILD_SCRIPT)] {
        // A file that is written again is built again.
        if !fs::read(dir.join(name)).is_ok_and(|old| old == text.as_bytes()) {
            fs::write(dir.join(name), text)?;
        }
    }
    Ok(turn)
}
