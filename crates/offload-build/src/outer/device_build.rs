//! The device build: the [nested](crate::nested) build of the user's library, and what it reports.

use std::fs;
use std::path::Path;
use std::process::Command;

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, BuildScript, CompilerMessage, Message};

use super::consumer::{Consumer, Workspace};
use super::error::{Error, Result, at};
use super::flags::Flags;
use super::inputs::Inputs;
use super::package::Package;
use super::{report, wrapper};
use crate::nested::{BITCODE, Build, UNOPTIMISED};
use crate::script::resolved;

const NO_LIBRARY: &str = "kernels need a library that other crates can link: add `src/lib.rs`, or \
    add \"rlib\" to the library's `crate-type`";

pub(super) struct Built {
    pub(super) bitcode: Vec<u8>,
    pub(super) inputs: Inputs,
}

pub(super) fn run(package: &Package, consumer: &Consumer, flags: &Flags) -> Result<Built> {
    let Some(workspace) = &consumer.workspace else {
        return attempt(package, consumer, flags, None, None);
    };
    let mut failure = None;
    for source in &workspace.sources {
        match attempt(package, consumer, flags, Some(workspace), source.as_deref()) {
            Err(error @ Error::Cargo(_)) => failure = Some(error),
            result => return result,
        }
    }
    // That may not be the workspace being built, as when `cargo package` checks its result.
    let built = attempt(package, consumer, flags, None, None).map_err(|last| match last {
        Error::Refused(_) => last,
        _ => failure.unwrap_or(last),
    })?;
    let lock = workspace.root.join("Cargo.lock");
    report("warning", &format!("the kernels could not be built offline from {}", lock.display()));
    report("warning", "they use the newest dependencies that Cargo has downloaded");
    Ok(built)
}

fn attempt(
    package: &Package,
    consumer: &Consumer,
    flags: &Flags,
    workspace: Option<&Workspace>,
    source: Option<&str>,
) -> Result<Built> {
    let manifest = resolved(&wrapper::write(package, workspace, source)?);
    let bitcode = package.work_dir.join(BITCODE);
    let output =
        command(package, consumer, flags, &manifest).output().map_err(at(&package.cargo))?;

    let own_manifest = resolved(&package.dir.join("Cargo.toml"));
    let mut saw_package = false;
    let mut library = None;
    let mut inputs = Inputs::new(package, workspace);
    let mut errors = String::new();
    for message in Message::parse_stream(&*output.stdout).flatten() {
        match message {
            Message::CompilerArtifact(mut wrapper) if wrapper.manifest_path == manifest => {
                library = wrapper.filenames.pop();
            }
            Message::CompilerArtifact(Artifact {
                manifest_path, package_id, filenames, ..
            }) => {
                saw_package |= resolved(manifest_path.as_ref()) == own_manifest;
                let outputs = Vec::from_iter(filenames.into_iter().map(Into::into));
                inputs.add_crate(&package_id.repr, manifest_path.into(), &outputs);
            }
            Message::BuildScriptExecuted(BuildScript { package_id, out_dir, .. }) => {
                inputs.add_build_script(&package_id.repr, out_dir.as_ref());
            }
            Message::CompilerMessage(CompilerMessage { message, target, .. })
                if message.level == DiagnosticLevel::Error =>
            {
                let is_wrapper = target.src_path.with_file_name("Cargo.toml") == manifest;
                let rendered = message.rendered.unwrap_or(message.message);
                errors +=
                    if is_wrapper && rendered.contains("E0463") { NO_LIBRARY } else { &rendered };
            }
            _ => {}
        }
    }

    if !errors.is_empty() {
        return Err(Error::Refused(errors));
    }
    if !output.status.success() {
        return Err(Error::Cargo(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    let Some(library) = library.filter(|_| saw_package) else {
        return Err(Error::Cargo(format!("it chose another package named `{}`", package.name)));
    };
    // Only the bitcode is wanted. Emptying this large file also empties Cargo's other link to it.
    fs::write(&library, "").map_err(at(library.as_ref()))?;
    Ok(Built { bitcode: fs::read(&bitcode).map_err(at(&bitcode))?, inputs })
}

fn command(package: &Package, consumer: &Consumer, user: &Flags, manifest: &Path) -> Command {
    let mut flags = Vec::from_iter(user.source.iter().chain(&user.processor).map(String::as_str));
    flags.extend(["--cfg=offload_device", "--cfg=offload_nested", "-Cdebuginfo=line-tables-only"]);
    flags.extend(UNOPTIMISED);
    if package.debug_assertions {
        flags.extend(["--cfg=debug_assertions", "-Coverflow-checks=on"]);
    } else {
        flags.push("-Coverflow-checks=off");
    }

    let mut options = vec!["--message-format=json".into()];
    options.extend(consumer.config.iter().flat_map(|setting| ["--config".into(), setting.into()]));
    // With no `--target`, the flags reach build scripts too, which spares them the compiler.
    if package.target_is_explicit {
        options.extend(["--target", &package.target].map(Into::into));
    }

    let (cargo, target_dir) = (&package.cargo, &package.device_dir);
    let mut command = Build { cargo, manifest, target_dir, rustflags: &flags, options }.command();
    command.current_dir(&consumer.cwd);
    for (name, value) in &consumer.variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}
