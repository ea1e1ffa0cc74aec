//! The image of a Rust package: the one that Cargo's build of its library or of a program embeds.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Message, Metadata, Package, Target};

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
    /// The program to build [default: the library, or else the only program]
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Features to turn on, as a list with commas
    #[arg(long, short = 'F', value_name = "LIST")]
    features: Vec<String>,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
}

impl Options {
    pub(super) fn are_given(&self) -> bool {
        self.package.is_some()
            || self.bin.is_some()
            || !self.features.is_empty()
            || self.no_default_features
    }
}

/// Builds a crate of the package that `input`, a directory or a manifest, belongs to.
pub(super) fn build(
    input: &Path,
    options: &super::Options,
    target_dir: Option<&Path>,
) -> Result<Built> {
    let Options { package, bin, features, no_default_features } = &options.package;
    // From there, Cargo reads the package's own configuration.
    let dir = if input.is_dir() { input } else { super::directory_of(input) };
    let package = find(dir, package.as_deref())?;
    let name = package.name.to_string();
    ensure!(
        package.dependencies.iter().any(|dependency| dependency.name == "offload-build"),
        "`{name}` does not build kernels: add `offload-build` to its `[build-dependencies]`, and a \
         `build.rs` with `fn main() {{ offload_build::kernels(); }}`"
    );

    let target = choose(&package, bin.as_deref())?;
    let mut cargo = cargo();
    cargo.current_dir(dir).stderr(Stdio::inherit());
    cargo.args(["build", "--message-format=json-render-diagnostics"]);
    cargo.arg(if target.is_bin() { format!("--bin={}", target.name) } else { "--lib".into() });
    cargo.args(["--package", &package.id.repr]).args(options.release.then_some("--release"));
    cargo.args(features.iter().map(|list| format!("--features={list}")));
    cargo.args(no_default_features.then_some("--no-default-features"));
    cargo.envs(options.targets.as_ref().map(|list| ("OFFLOAD_TARGETS", list)));
    cargo.envs(target_dir.map(|dir| ("CARGO_TARGET_DIR", dir)));
    let messages = output_of(&mut cargo).with_context(|| format!("cannot build `{name}`"))?;

    let (mut script, mut output) = (None, None);
    for message in Message::parse_stream(messages.as_bytes()).flatten() {
        match message {
            Message::BuildScriptExecuted(it) if it.package_id == package.id => script = Some(it),
            Message::CompilerArtifact(it) if it.target.src_path == target.src_path => {
                output = it.filenames.into_iter().next()
            }
            _ => {}
        }
    }
    // `offload-macros` documents the words of this variable.
    let is_ready = |(variable, words): &(String, String)| {
        variable == "OFFLOAD_BUILD" && words.ends_with(" ready")
    };
    let (script, output) =
        script.filter(|script| script.env.iter().any(is_ready)).zip(output).with_context(|| {
            format!("`{name}` made no image: its build.rs must call `offload_build::kernels()`")
        })?;

    // An image may be left from a crate that has no kernels now, so it counts only if Cargo lists it as a source.
    let rules = output.with_extension("d");
    let sources = fs::read_to_string(&rules)
        .with_context(|| format!("cannot read {rules}"))?
        .replace("\\ ", " ");
    let work_dir = script.out_dir.join("offload");
    let own_dirs = work_dir.read_dir_utf8()?.flatten().map(|entry| entry.into_path());
    let dirs = if target.is_bin() { own_dirs.collect() } else { vec![work_dir] };
    let image = match dirs
        .iter()
        .map(|dir| dir.join("image.bin"))
        .find(|path| sources.contains(path.as_str()))
    {
        Some(path) => fs::read(&path).with_context(|| format!("cannot read {path}"))?,
        None if !target.is_bin() && package.targets.iter().any(Target::is_bin) => {
            bail!("the library of `{name}` has no kernels; give --bin for those of a program")
        }
        None => Vec::new(),
    };
    Ok(Built { name: if target.is_bin() { target.name.clone() } else { name }, image })
}

fn choose<'a>(package: &'a Package, bin: Option<&str>) -> Result<&'a Target> {
    let programs = Vec::from_iter(package.targets.iter().filter(|target| target.is_bin()));
    let is_other = |it: &Target| {
        it.is_bin() || it.is_example() || it.is_test() || it.is_bench() || it.is_custom_build()
    };
    let (name, names) = (&package.name, join(programs.iter().map(|program| &program.name), ", "));
    match (bin, package.targets.iter().find(|target| !is_other(target)), &programs[..]) {
        (Some(bin), ..) => programs
            .iter()
            .copied()
            .find(|program| program.name == bin)
            .with_context(|| format!("`{name}` has no program {bin:?}")),
        (None, Some(only), _) | (None, None, &[only]) => Ok(only),
        _ => bail!("`{name}` has no library, so give --bin and one of {names}"),
    }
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
