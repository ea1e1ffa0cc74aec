//! The files and variables that the device build read, so that a change to one builds it again.
//!
//! They must include all that makes Cargo build a crate again for the host.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::consumer::Workspace;
use super::package::Package;
use crate::script::{instruct, resolved, watch_variable};

pub(super) struct Inputs {
    files: BTreeSet<PathBuf>,
    variables: BTreeSet<String>,
    /// Where the build writes. Nothing there is an input.
    outputs: [PathBuf; 2],
    /// The directory of each package so far, by its id.
    packages: HashMap<String, PathBuf>,
}

impl Inputs {
    pub(super) fn new(package: &Package, workspace: Option<&Workspace>) -> Self {
        let files = workspace.into_iter().flat_map(|workspace| {
            ["Cargo.toml", "Cargo.lock"].map(|name| workspace.root.join(name))
        });
        Self {
            files: files.collect(),
            variables: BTreeSet::new(),
            outputs: [package.work_dir.clone(), package.device_dir.clone()],
            packages: HashMap::new(),
        }
    }

    /// Adds the files that rustc read for a crate, if they can change, and its `env!` variables.
    pub(super) fn add_crate(&mut self, package_id: &str, manifest: PathBuf, outputs: &[PathBuf]) {
        let dir = manifest.with_file_name("");
        let rules = outputs.iter().find_map(|output| rules_of(output)).unwrap_or_default();
        let files = prerequisites(&rules).map(|file| dir.join(file)).chain([manifest]);
        self.files.extend(files.filter(|file| is_local(package_id) || !file.starts_with(&dir)));
        self.add_variables(rules.lines().filter_map(|line| line.strip_prefix("# env-dep:")));
        self.packages.insert(package_id.into(), dir);
    }

    /// Adds what a build script says it reads. If it says nothing, Cargo assumes its whole package.
    pub(super) fn add_build_script(&mut self, package_id: &str, out_dir: &Path) {
        let Some(dir) = self.packages.get(package_id).cloned() else { return };
        let said = fs::read(out_dir.with_file_name("output")).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let files = Vec::from_iter(values(&said, "rerun-if-changed").map(|file| dir.join(file)));
        let variables = Vec::from_iter(values(&said, "rerun-if-env-changed"));

        let names_no_input = files.is_empty() && variables.is_empty();
        if names_no_input && is_local(package_id) && !only_builds_kernels(&said, out_dir) {
            self.add_directory(dir);
        }
        // A missing file counts as always changed, and a published package may name one in vain.
        self.files.extend(files.into_iter().filter(|file| is_local(package_id) || file.exists()));
        self.add_variables(variables.into_iter());
    }

    /// Cargo looks at all that is under a directory, so one with a build in it is taken in parts.
    fn add_directory(&mut self, dir: PathBuf) {
        let outputs = self.outputs.each_ref().map(|output| resolved(output));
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
            self.files.insert(dir);
        } else {
            let is_source = |entry: &PathBuf| entry.exists() && !entry.ends_with(".git");
            self.files.extend(others.into_iter().filter(is_source));
            // A link may lead back up.
            let around =
                builds.into_iter().filter(|entry| !is_a_build(entry) && !entry.is_symlink());
            around.for_each(|entry| self.add_directory(entry));
        }
    }

    /// Each is `NAME` or `NAME=VALUE`.
    fn add_variables<'a>(&mut self, settings: impl Iterator<Item = &'a str>) {
        let names = settings.filter_map(|setting| setting.split('=').next());
        self.variables.extend(names.filter(|name| !is_set_by_cargo(name)).map(String::from));
    }

    pub(super) fn watch(&self) {
        for file in &self.files {
            if !self.outputs.iter().any(|dir| file.starts_with(dir)) {
                instruct("rerun-if-changed", file.display());
            }
        }
        self.variables.iter().for_each(|name| watch_variable(name));
    }
}

/// Whether a package is in a directory of the user's, and not from a registry or from Git.
fn is_local(package_id: &str) -> bool {
    package_id.starts_with("path+")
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

/// The values of one instruction among what a build script printed.
fn values<'a>(said: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    said.lines().filter_map(move |line| {
        let line = line.trim();
        let instruction = line.strip_prefix("cargo::").or_else(|| line.strip_prefix("cargo:"))?;
        instruction.strip_prefix(key)?.strip_prefix('=')
    })
}

/// Whether a build script called [`kernels`](crate::kernels), and gave the source nothing else.
fn only_builds_kernels(said: &str, out_dir: &Path) -> bool {
    let variables = Vec::from_iter(values(said, "rustc-env"));
    matches!(variables[..], [only] if only.starts_with("OFFLOAD_BUILD="))
        && values(said, "rustc-cfg").next().is_none()
        && fs::read_dir(out_dir).is_ok_and(|mut entries| entries.next().is_none())
}

/// The Makefile rules that rustc wrote beside one of its outputs.
fn rules_of(output: &Path) -> Option<String> {
    let stem = output.file_stem()?.to_str()?;
    let rules = match stem.strip_prefix("lib") {
        Some(name) => output.with_file_name(format!("{name}.d")),
        // A build script has a directory to itself, and Cargo has renamed it.
        None => (fs::read_dir(output.parent()?).ok()?.flatten().map(|entry| entry.path()))
            .find(|file| file.extension().is_some_and(|extension| extension == "d"))?,
    };
    Some(String::from_utf8_lossy(&fs::read(rules).ok()?).into_owned())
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

    #[test]
    fn a_package_is_watched_all_around_its_target_directory() {
        let package = tempfile::tempdir().unwrap();
        let path = |name| package.path().join(name);
        let outputs = ["build/target/debug/out", "build/target/offload-device"].map(path);
        let sources = ["build/data", "src"].map(path);
        outputs.iter().chain(&sources).for_each(|dir| fs::create_dir_all(dir).unwrap());
        std::os::unix::fs::symlink(package.path(), path("build/up")).unwrap();

        let (files, variables, packages) = Default::default();
        let mut inputs = Inputs { files, variables, outputs, packages };
        inputs.add_directory(package.path().into());
        assert_eq!(inputs.files, BTreeSet::from(sources));
    }
}
