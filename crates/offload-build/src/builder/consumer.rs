//! The workspace that is being built, whose lock file, patches and configuration the device build follows.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use toml::Table;

use crate::outer::invocation::Invocation;
use crate::outer::package::{Package, Places};

pub(super) struct Consumer {
    pub(super) invocation: Invocation,
    /// Absent if no lock file names the package, as under `cargo install` from a registry.
    pub(super) workspace: Option<Workspace>,
}

pub(super) struct Workspace {
    pub(super) root: PathBuf,
    /// The text of `Cargo.lock`, or nothing if Cargo is not following it.
    pub(super) lock: String,
    /// Where the lock file may have the package from: there can be namesakes. `None` is a path.
    pub(super) sources: Vec<Option<String>>,
    pub(super) manifest: Table,
}

impl Consumer {
    pub(super) fn find(package: &Package) -> Self {
        let Places { cargo, work_dir, dir, .. } = &package.places;
        let invocation = Invocation::above(cargo).unwrap_or_else(|| package.invocation.clone());
        let mut workspace = [invocation.asked_in.as_ref(), &**work_dir, dir]
            .into_iter()
            .find_map(|dir| Workspace::around(dir, package));
        if let Some(workspace) = &mut workspace
            && invocation.ignores_lock_file
        {
            workspace.lock.clear();
        }
        Self { invocation, workspace }
    }

    /// Makes the paths in `text` that are in the workspace relative to it, as Cargo has them.
    pub(super) fn shorten_paths(&self, text: &str) -> String {
        match &self.workspace {
            Some(Workspace { root, .. }) => strip_directory(text, &root.to_string_lossy()),
            None => text.into(),
        }
    }
}

impl Workspace {
    /// The workspace that `dir` is in, if it uses the package.
    fn around(dir: &Path, package: &Package) -> Option<Self> {
        #[derive(Deserialize)]
        struct Lock {
            package: Vec<Locked>,
        }
        #[derive(Deserialize)]
        struct Locked {
            name: String,
            version: String,
            source: Option<String>,
        }

        let located = Command::new(&package.places.cargo)
            .args(["locate-project", "--workspace", "--message-format=plain"])
            .current_dir(dir)
            .output()
            .ok()?;
        let manifest = Path::new(OsStr::from_bytes(located.stdout.strip_suffix(b"\n")?));
        let root = manifest.parent()?.to_owned();
        let lock = fs::read_to_string(root.join("Cargo.lock")).ok()?;
        let sources: Vec<_> = (toml::from_str::<Lock>(&lock).ok()?.package.into_iter())
            .filter(|locked| locked.name == package.name && locked.version == package.version)
            .map(|locked| locked.source)
            .collect();
        let manifest = fs::read_to_string(manifest).ok()?.parse().ok()?;
        (!sources.is_empty()).then_some(Self { root, lock, sources, manifest })
    }
}

/// Removes `dir/` wherever it starts a path.
fn strip_directory(text: &str, dir: &str) -> String {
    let prefix = format!("{dir}/");
    let mut pieces = text.split(&prefix);
    let mut stripped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if stripped.ends_with(|last: char| !last.is_whitespace() && !"(`".contains(last)) {
            stripped += &prefix;
        }
        stripped += piece;
    }
    stripped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_start_of_a_path_is_stripped() {
        let text = "/src/src/lib.rs:3 calls /rust/core/src/ops.rs (/src/a.rs)";
        assert_eq!(
            strip_directory(text, "/src"),
            "src/lib.rs:3 calls /rust/core/src/ops.rs (a.rs)"
        );
    }
}
