//! When Cargo runs the build script again.
//!
//! It does so for any change in the package, unless the script names an input. Ours names some variables, and so must
//! name the package's files too for a script that relies on that.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::error::{Result, at};
use super::package::Places;
use crate::script::{MACRO_VARIABLE, instruct, instructions, resolved};

/// A script cannot read what it prints, so it is run as the device build runs it, where it names no input of ours.
pub(super) fn keep_cargos_default(places: &Places, script: &Path) -> Result<()> {
    let out_dir = tempfile::tempdir_in(&places.work_dir).map_err(at(&places.work_dir))?;
    let mut trial = Command::new(script);
    trial.env("CARGO_CFG_OFFLOAD_DEVICE", "").env("OUT_DIR", out_dir.path()).stdin(Stdio::null());
    let said = trial.output().map_err(at(script))?.stdout;
    let said = String::from_utf8_lossy(&said);

    let says = |key| instructions(&said, key).any(|value| !value.starts_with(MACRO_VARIABLE));
    let has_written = fs::read_dir(&out_dir).is_ok_and(|mut entries| entries.next().is_some());
    let gives_more = has_written || says("rustc-env") || says("rustc-cfg");
    if gives_more && !says("rerun-if-changed") && !says("rerun-if-env-changed") {
        let mut files = BTreeSet::new();
        let outputs = [&places.work_dir, &places.device_dir].map(|output| resolved(output));
        add_directory(&mut files, places.dir.clone(), &outputs);
        files.iter().for_each(|file| instruct("rerun-if-changed", file.display()));
    }
    Ok(())
}

/// Cargo looks at all that is under a directory, so one with a build in it is taken in parts.
fn add_directory(files: &mut BTreeSet<PathBuf>, dir: PathBuf, outputs: &[PathBuf]) {
    let is_a_build = |entry: &PathBuf| {
        ["CACHEDIR.TAG", ".rustc_info.json", "offload-device"]
            .iter()
            .any(|name| entry.join(name).exists())
    };
    let holds_a_build = |entry: &PathBuf| {
        is_a_build(entry) || outputs.iter().any(|output| output.starts_with(resolved(entry)))
    };
    let entries = fs::read_dir(&dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let (builds, others): (Vec<_>, Vec<_>) = entries.partition(holds_a_build);
    if builds.is_empty() {
        files.insert(dir);
    } else {
        files.extend(others.into_iter().filter(|entry| entry.exists() && !entry.ends_with(".git")));
        // A link may lead back up.
        let around = builds.into_iter().filter(|entry| !is_a_build(entry) && !entry.is_symlink());
        around.for_each(|entry| add_directory(files, entry, outputs));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_watched_all_around_its_target_directory() {
        let package = tempfile::tempdir().unwrap();
        let path = |name| resolved(package.path()).join(name);
        let outputs = ["build/target/debug/out", "build/target/offload-device"].map(path);
        let sources = ["build/data", "src"].map(path);
        outputs.iter().chain(&sources).for_each(|dir| fs::create_dir_all(dir).unwrap());
        std::os::unix::fs::symlink(package.path(), path("build/up")).unwrap();

        let mut files = BTreeSet::new();
        add_directory(&mut files, resolved(package.path()), &outputs);
        assert_eq!(files, BTreeSet::from(sources));
    }
}
