//! Giving the [wrapper] the dependencies that a crate other than the library has.

use std::process::Command;

use cargo_metadata::semver::VersionReq;
use cargo_metadata::{Dependency, DependencyKind, Metadata};
use toml::{Table, Value};

use super::call::Kind;
use super::wrapper;
use crate::outer::error::{Error, Result, at};
use crate::outer::package::Package;
use crate::script::resolved;

/// That part of a manifest. `source` is as for the [library](wrapper::library).
pub(super) fn dependencies(package: &Package, kind: Kind, source: Option<&str>) -> Result<Table> {
    let described = describe(package)?;
    let turned_on =
        package.features.iter().filter_map(|feature| described.features.get(feature)).flatten();
    let turned_on = Vec::from_iter(turned_on.map(String::as_str));

    let mut manifest = Table::new();
    for dependency in &described.dependencies {
        let list = match dependency.kind {
            DependencyKind::Normal => "dependencies",
            DependencyKind::Development if kind != Kind::Program => "dev-dependencies",
            _ => continue,
        };
        let key = dependency.rename.as_ref().unwrap_or(&dependency.name);
        if let Some(entry) = entry(dependency, key, &turned_on, source)? {
            let platform = dependency.target.as_ref().map(ToString::to_string);
            let path = platform.iter().flat_map(|platform| ["target", platform]).chain([list]);
            path.fold(&mut manifest, inner).insert(key.clone(), entry.into());
        }
    }
    let library = described
        .targets
        .iter()
        .find(|it| it.is_lib() || it.is_rlib() || it.is_dylib() || it.is_proc_macro());
    if let Some(library) = library.filter(|_| kind != Kind::LibraryTests) {
        inner(&mut manifest, "dependencies")
            .insert(library.name.clone(), wrapper::library(package, source)?.into());
    }
    Ok(manifest)
}

fn inner<'a>(table: &'a mut Table, key: &str) -> &'a mut Table {
    table
        .entry(key)
        .or_insert(Table::new().into())
        .as_table_mut()
        .expect("only tables are on the way")
}

fn describe(package: &Package) -> Result<cargo_metadata::Package> {
    let (cargo, manifest) = (&package.places.cargo, package.places.dir.join("Cargo.toml"));
    let mut command = Command::new(cargo);
    command.args([
        "metadata",
        "--format-version=1",
        "--no-deps",
        "--offline",
        "--color=never",
        "--manifest-path",
    ]);
    let output = command.arg(&manifest).output().map_err(at(cargo))?;
    let members =
        serde_json::from_slice::<Metadata>(&output.stdout).into_iter().flat_map(|it| it.packages);
    let mut own =
        members.filter(|member| resolved(member.manifest_path.as_ref()) == resolved(&manifest));
    own.next().ok_or_else(|| Error::Cargo(String::from_utf8_lossy(&output.stderr).into_owned()))
}

/// An optional one that no feature has turned on has none. `turned_on` is what the package's features list.
fn entry(
    dependency: &Dependency,
    key: &str,
    turned_on: &[&str],
    own_source: Option<&str>,
) -> Result<Option<Table>> {
    let (mut is_on, mut features) = (!dependency.optional, dependency.features.clone());
    for listed in turned_on {
        let (name, feature) = listed.split_once('/').unzip();
        is_on |= name == Some(key) || listed.strip_prefix("dep:") == Some(key);
        features.extend(
            feature
                .filter(|_| name.map(|name| name.trim_end_matches('?')) == Some(key))
                .map(From::from),
        );
    }
    let mut entry = match (&dependency.path, own_source) {
        // A path in a Git repository leads to another package of that repository.
        (Some(_), Some(source)) => wrapper::dependency_on(source),
        (Some(path), None) => Table::from_iter([("path".into(), Value::from(path.as_str()))]),
        (None, _) => dependency
            .source
            .as_ref()
            .map(|source| wrapper::dependency_on(&source.repr))
            .unwrap_or_default(),
    };
    if dependency.req != VersionReq::STAR
        || !entry.contains_key("path") && !entry.contains_key("git")
    {
        entry.insert("version".into(), dependency.req.to_string().into());
    }
    entry.extend(
        dependency.rename.as_ref().map(|_| ("package".into(), dependency.name.as_str().into())),
    );
    // The runtime's default features are its backends, which add nothing to its interface and are slow to build.
    let has_defaults = dependency.uses_default_features && dependency.name != "offload";
    entry.insert("default-features".into(), has_defaults.into());
    entry.insert("features".into(), features.into());
    Ok(is_on.then_some(entry))
}
