//! The files and variables that the device build read, so that a change to one builds the crate again.
//!
//! Cargo knows those that the host's build reads too. These also have what only `cfg(offload_device)` brings in.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::consumer::Workspace;

#[derive(Default)]
pub(super) struct Inputs {
    pub(super) files: BTreeSet<PathBuf>,
    pub(super) variables: BTreeSet<String>,
}

impl Inputs {
    pub(super) fn new(workspace: Option<&Workspace>) -> Self {
        let files = workspace
            .into_iter()
            .flat_map(|it| ["Cargo.toml", "Cargo.lock"].map(|name| it.root.join(name)));
        Self { files: files.collect(), variables: BTreeSet::new() }
    }

    /// Adds the files that rustc read for a crate that Cargo built, if they can change, and its `env!` variables.
    pub(super) fn add_crate(&mut self, package_id: &str, manifest: &Path, outputs: &[PathBuf]) {
        let (dir, is_local) = (manifest.with_file_name(""), package_id.starts_with("path+"));
        self.files.extend(is_local.then(|| manifest.into()));
        if let Some(rules) = outputs.iter().rev().find_map(|output| rules_of(output)) {
            self.add_rules(&rules, &dir, |file| is_local || !file.starts_with(&dir));
        }
    }

    /// Adds what a file of Makefile rules names. rustc wrote it, and ran in `dir`.
    pub(super) fn add_rules(
        &mut self,
        path: &Path,
        dir: &Path,
        can_change: impl Fn(&PathBuf) -> bool,
    ) {
        let rules = fs::read(path).unwrap_or_default();
        let rules = String::from_utf8_lossy(&rules);
        self.files.extend(prerequisites(&rules).map(|file| dir.join(file)).filter(can_change));
        let names =
            rules.lines().filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next());
        self.variables.extend(names.filter(|name| !is_set_by_cargo(name)).map(String::from));
    }
}

fn is_set_by_cargo(name: &str) -> bool {
    const NAMES: [&str; 8] = [
        "CARGO",
        "CARGO_BIN_NAME",
        "CARGO_CRATE_NAME",
        "CARGO_ENCODED_RUSTFLAGS",
        "CARGO_HOME",
        "CARGO_MAKEFLAGS",
        "CARGO_PRIMARY_PACKAGE",
        "OUT_DIR",
    ];
    const PREFIXES: [&str; 4] = ["CARGO_CFG_", "CARGO_FEATURE_", "CARGO_MANIFEST_", "CARGO_PKG_"];
    NAMES.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// The Makefile rules that rustc wrote beside one of its outputs.
fn rules_of(output: &Path) -> Option<PathBuf> {
    match output.file_stem()?.to_str()?.strip_prefix("lib") {
        Some(name) => Some(output.with_file_name(format!("{name}.d"))),
        // A build script has a directory to itself, and Cargo has renamed it.
        None => (fs::read_dir(output.parent()?).ok()?.flatten().map(|entry| entry.path()))
            .find(|file| file.extension().is_some_and(|extension| extension == "d")),
    }
}

/// rustc gives each file that it read an empty rule, and escapes only spaces.
fn prerequisites(rules: &str) -> impl Iterator<Item = PathBuf> {
    let targets = rules.lines().filter(|line| !line.starts_with("# "));
    targets.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ").into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_keep_their_spaces_and_colons() {
        let rules = "/x.d: /a:\\ b/lib.rs /c/é.rs\n\n/a:\\ b/lib.rs:\n/c/é.rs:\n\n# env-dep:A=b:\n";
        let files = Vec::from_iter(prerequisites(rules));
        assert_eq!(files, [Path::new("/a: b/lib.rs"), Path::new("/c/é.rs")]);
    }
}
