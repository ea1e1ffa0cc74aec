//! The image of a Rust package: the one that its build script makes.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Message, Metadata, Package};

use super::Built;
use crate::rust::{cargo, output_of};
use crate::text::join;

#[derive(clap::Args)]
#[command(next_help_heading = "For a Rust package")]
#[group(skip)]
pub(super) struct Options {
    /// The member of the workspace to build
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// Features to turn on, as a list with commas
    #[arg(long, short = 'F', value_name = "LIST")]
    features: Vec<String>,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
}

impl Options {
    pub(super) fn are_given(&self) -> bool {
        self.package.is_some() || !self.features.is_empty() || self.no_default_features
    }
}

/// Builds the library of the package that `input`, a directory or a manifest, belongs to.
pub(super) fn build(
    input: &Path,
    options: &super::Options,
    target_dir: Option<&Path>,
) -> Result<Built> {
    let Options { package, features, no_default_features } = &options.package;
    // From there, Cargo reads the package's own configuration.
    let dir = if input.is_dir() { input } else { super::directory_of(input) };
    let package = find(dir, package.as_deref())?;
    let name = package.name.to_string();
    ensure!(
        package.dependencies.iter().any(|dependency| dependency.name == "offload-build"),
        "`{name}` does not build kernels: add `offload-build` to its `[build-dependencies]`, and a \
         `build.rs` with `fn main() {{ offload_build::kernels(); }}`"
    );

    let mut cargo = cargo();
    cargo.current_dir(dir).stderr(Stdio::inherit());
    cargo.args(["build", "--lib", "--message-format=json-render-diagnostics"]);
    cargo.args(["--package", &package.id.repr]).args(options.release.then_some("--release"));
    cargo.args(features.iter().map(|list| format!("--features={list}")));
    cargo.args(no_default_features.then_some("--no-default-features"));
    cargo.envs(options.targets.as_ref().map(|list| ("OFFLOAD_TARGETS", list)));
    cargo.envs(target_dir.map(|dir| ("CARGO_TARGET_DIR", dir)));
    let messages = output_of(&mut cargo).with_context(|| format!("cannot build `{name}`"))?;

    let script =
        Message::parse_stream(messages.as_bytes()).flatten().find_map(|message| match message {
            Message::BuildScriptExecuted(script) if script.package_id == package.id => Some(script),
            _ => None,
        });
    // `offload-macros` documents the words of this variable.
    let is_built = |(variable, words): &(String, String)| {
        variable == "OFFLOAD_BUILD" && words.split(' ').nth(1) == Some("built")
    };
    let script = script.filter(|script| script.env.iter().any(is_built)).with_context(|| {
        format!("`{name}` made no image: its build.rs must call `offload_build::kernels()`")
    })?;
    let path = script.out_dir.join("offload/image.bin");
    let image = fs::read(&path).with_context(|| format!("cannot read {path}"))?;
    Ok(Built { name, image })
}

/// The member called `name` of the workspace around `dir`, or else the package around `dir`.
fn find(dir: &Path, name: Option<&str>) -> Result<Package> {
    let metadata = ["metadata", "--color=never", "--no-deps", "--format-version=1"];
    let metadata: Metadata =
        serde_json::from_str(&output_of(cargo().current_dir(dir).args(metadata))?)?;
    let (dir, members) = (dir.canonicalize()?, metadata.packages);
    let is_wanted = |package: &&Package| match name {
        Some(name) => package.name == name,
        None => package.manifest_path.parent().is_some_and(|root| dir.starts_with(root)),
    };
    let innermost =
        members.iter().filter(is_wanted).max_by_key(|it| it.manifest_path.as_str().len());
    let names = join(members.iter().map(|member| &member.name), ", ");
    match (innermost, name) {
        (Some(package), _) => Ok(package.clone()),
        (None, Some(name)) => bail!("the workspace has no member {name:?}; it has {names}"),
        (None, None) => {
            bail!("{} is a workspace, so give --package and one of {names}", dir.display())
        }
    }
}
