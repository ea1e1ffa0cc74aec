//! The files and variables that the device build read, so that a change to one builds it again.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::consumer::Workspace;
use super::error::{Result, at};
use super::package::Package;
use crate::script::{instruct, watch_variable};

pub(super) struct Inputs {
    files: BTreeSet<PathBuf>,
    variables: BTreeSet<String>,
    /// Where the build writes. Nothing there is an input.
    outputs: [PathBuf; 2],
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
        }
    }

    /// Adds a crate's manifest, if it can change, and the variables that it reads with `env!`.
    pub(super) fn add_crate(&mut self, package_id: &str, manifest: PathBuf, outputs: &[PathBuf]) {
        if package_id.starts_with("path+") {
            self.files.insert(manifest);
        }
        for output in outputs {
            if let Some(stem) = output.file_stem().and_then(|stem| stem.to_str()) {
                let name = format!("{}.d", stem.strip_prefix("lib").unwrap_or(stem));
                self.add_variables(&output.with_file_name(name), &["# env-dep:"]);
            }
        }
    }

    /// Adds the variables that a build script says it reads.
    pub(super) fn add_build_script(&mut self, out_dir: &Path) {
        let prefixes = ["cargo:rerun-if-env-changed=", "cargo::rerun-if-env-changed="];
        self.add_variables(&out_dir.with_file_name("output"), &prefixes);
    }

    fn add_variables(&mut self, file: &Path, prefixes: &[&str]) {
        let text = fs::read_to_string(file).unwrap_or_default();
        let names = text
            .lines()
            .filter_map(|line| prefixes.iter().find_map(|prefix| line.strip_prefix(prefix)))
            .filter_map(|setting| setting.split('=').next())
            .filter(|name| !name.starts_with("CARGO") && *name != "OUT_DIR");
        self.variables.extend(names.map(String::from));
    }

    /// Adds the sources of every path package, which Cargo lists beside the wrapper's `library`.
    pub(super) fn add_sources(&mut self, library: &Path) -> Result<()> {
        let rule = library.with_extension("d");
        self.files.extend(prerequisites(&fs::read_to_string(&rule).map_err(at(&rule))?));
        Ok(())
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

/// The files after the colon of a Makefile rule, in which Cargo escapes only spaces.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let rule = rule.trim_end().replace("\\ ", "\0");
    rule.split(' ').skip(1).map(|word| word.replace('\0', " ").into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_keep_their_spaces_and_colons() {
        let files = prerequisites("/a:\\ b/lib.a: /a:\\ b/lib.rs /c/é.rs\n");
        assert_eq!(files, [Path::new("/a: b/lib.rs"), Path::new("/c/é.rs")]);
    }
}
