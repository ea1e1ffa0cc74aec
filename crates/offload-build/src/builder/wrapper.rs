//! The package that the device build's Cargo is given, which depends on what a crate needs.
//!
//! Building the user's own manifest would write a lock file beside it, need its dev-dependencies,
//! and ignore the workspace that it is being built for.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value, toml};

use super::consumer::Workspace;
use super::recorder::CRATE;
use crate::git_source::GitSource;
use crate::outer::error::{Error, Result, at};
use crate::outer::package::{Package, Profile};
use crate::script::digest;

/// A dependency on the package's library. It is taken from `source`, in a lock file's notation, or by path.
pub(super) fn library(package: &Package, source: Option<&str>) -> Result<Table> {
    let mut dependency = match source {
        Some(source) => locked_dependency(source, &package.version),
        None => Table::from_iter([("path".into(), path_value(&package.places.dir)?)]),
    };
    dependency.insert("package".into(), package.name.as_str().into());
    dependency.insert("default-features".into(), false.into());
    dependency.insert("features".into(), package.features.clone().into());
    Ok(dependency)
}

/// Writes the wrapper in `dir`, and gives its manifest's path. `dependencies` is that part of the manifest.
pub(super) fn write(
    package: &Package,
    workspace: Option<&Workspace>,
    dependencies: Table,
    dir: &Path,
) -> Result<PathBuf> {
    // Wrappers share a target directory, so each has a name of its own.
    let name = format!("offload_device_{}", digest(dir));
    // Build scripts see the host's profile. The flags then override it for rustc.
    let Profile { is_release, ref opt_level, has_debug_info, debug_assertions } = package.profile;
    let parent = if is_release { "release" } else { "dev" };
    let opt_level = opt_level.parse().map_or_else(|_| opt_level.as_str().into(), Value::Integer);
    // With `lto`, Cargo has each dependency compiled to bitcode. The example is never read.
    let mut manifest = toml! {
        [package]
        name = name
        edition = "2024"

        [workspace]

        [[example]]
        name = CRATE
        path = "Cargo.toml"

        [profile.device]
        inherits = parent
        opt-level = opt_level
        debug = has_debug_info
        debug-assertions = debug_assertions
        strip = false
        lto = "fat"
        codegen-units = 1
        panic = "abort"
    };
    manifest.extend(dependencies);
    if let Some(workspace) = workspace {
        manifest.extend(overrides(workspace)?);
    }
    let lock = workspace.map(|workspace| &*workspace.lock).filter(|lock| !lock.is_empty());
    for (name, text) in
        [("Cargo.lock", lock.unwrap_or("version = 4\n")), ("Cargo.toml", &manifest.to_string())]
    {
        fs::write(dir.join(name), text).map_err(at(&dir.join(name)))?;
    }
    Ok(dir.join("Cargo.toml"))
}

/// A dependency on what a lock file calls `source`. The lock file pins a Git commit.
fn locked_dependency(source: &str, version: &str) -> Table {
    let mut dependency = dependency_on(source);
    if !dependency.contains_key("git") {
        dependency.insert("version".into(), format!("={version}").into());
    }
    dependency
}

/// The keys that name a source.
pub(super) fn dependency_on(source: &str) -> Table {
    const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";
    let mut dependency = Table::new();
    if let Some(GitSource { url, reference }) = GitSource::from_id(source) {
        dependency.insert("git".into(), url.into());
        dependency.extend(reference.map(|(kind, name)| (kind, name.into())));
    } else if source != CRATES_IO {
        let index = source.strip_prefix("registry+").unwrap_or(source);
        dependency.insert("registry-index".into(), index.into());
    }
    dependency
}

/// The workspace's `[patch]` and `[replace]` tables, with absolute paths.
fn overrides(workspace: &Workspace) -> Result<Table> {
    let mut overrides = workspace.manifest.clone();
    overrides.retain(|key, _| key == "patch" || key == "replace");
    anchor_paths(&mut overrides, &workspace.root)?;
    Ok(overrides)
}

fn anchor_paths(table: &mut Table, root: &Path) -> Result<()> {
    for (key, value) in table {
        match value {
            Value::Table(table) => anchor_paths(table, root)?,
            Value::String(path) if key == "path" => *value = path_value(&root.join(path))?,
            _ => {}
        }
    }
    Ok(())
}

fn path_value(path: &Path) -> Result<Value> {
    path.to_str().map(Value::from).ok_or_else(|| Error::NotText(path.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_git_source_keeps_its_reference() {
        let dependency = locked_dependency("git+file:///a%20b?branch=fix%2F%C3%A9#0123", "1.0.0");
        let expected = toml! {
            git = "file:///a%20b"
            branch = "fix/é"
        };
        assert_eq!(dependency, expected);
    }

    #[test]
    fn another_registry_is_named_by_its_index() {
        let dependency = locked_dependency("sparse+https://example.org/index/", "1.2.3");
        let expected = toml! {
            registry-index = "sparse+https://example.org/index/"
            version = "=1.2.3"
        };
        assert_eq!(dependency, expected);
    }
}
