//! The device build: a crate and its dependencies, compiled to bitcode with `cfg(offload_device)`.
//!
//! A [nested](crate::nested) Cargo builds a library as it would any dependency. For any other crate it builds only the
//! dependencies, and rustc is then called as it was for the host, with those.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, CompilerMessage, Message};
use toml::{Table, toml};

use super::call::{ALL_OF_A_LIBRARY, Detail, Kind};
use super::consumer::Workspace;
use super::inputs::Inputs;
use super::{Job, mirror, recorder, wrapper};
use crate::nested::{Build, UNOPTIMISED};
use crate::outer::RECORDER;
use crate::outer::error::{Error, Result, at};
use crate::outer::flags::Flags;
use crate::script::{instructions, resolved};

pub(super) struct Built {
    /// The crate's bitcode, or its `rlib`.
    pub(super) path: PathBuf,
    /// The other `rlib`s, the last to be built first.
    pub(super) dependencies: Vec<PathBuf>,
    pub(super) inputs: Inputs,
    pub(super) warning: Option<String>,
}

/// One device build's settings.
#[derive(Clone, Copy)]
pub(super) struct DeviceBuild<'a> {
    pub(super) job: &'a Job<'a>,
    /// The job's own, or the library.
    pub(super) kind: Kind,
    pub(super) flags: &'a Flags,
    pub(super) detail: Detail,
}

impl DeviceBuild<'_> {
    pub(super) fn run(self) -> Result<Built> {
        let Some(workspace) = &self.job.consumer.workspace else { return self.attempt(None, None) };
        let mut failure = None;
        for source in &workspace.sources {
            match self.attempt(Some(workspace), source.as_deref()) {
                Err(error @ Error::Cargo(_)) => failure = Some(error),
                result => return result,
            }
        }
        // That may not be the workspace being built, as when `cargo package` checks its result.
        let built = self.attempt(None, None).map_err(|last| match last {
            Error::Refused(_) => last,
            _ => failure.unwrap_or(last),
        })?;
        let warning = format!(
            "the kernels could not be built offline from {}, so they use the newest dependencies that Cargo has downloaded",
            workspace.root.join("Cargo.lock").display()
        );
        Ok(Built { warning: Some(warning), ..built })
    }

    fn attempt(self, workspace: Option<&Workspace>, source: Option<&str>) -> Result<Built> {
        match self.kind {
            Kind::Library => self.library(workspace, source),
            _ => self.other_crate(workspace, source),
        }
    }

    fn library(self, workspace: Option<&Workspace>, source: Option<&str>) -> Result<Built> {
        let package = self.job.package;
        let library = wrapper::library(package, source)?;
        let asked = [
            "--package",
            &format!("{}@{}", package.name, package.version),
            "--lib",
            "--crate-type=rlib",
        ];
        let mut cargo = self.cargo(
            workspace,
            toml! { [dependencies] kernels = library },
            &package.places.work_dir,
            &asked,
        )?;
        let (mut built, own) = match self
            .finish(cargo.args([ALL_OF_A_LIBRARY, self.own_detail().flag()]), workspace)
        {
            // Code that nothing uses may have a constant that fails.
            Err(Error::Refused(errors)) if errors.contains("E0080") => {
                self.finish(cargo.arg("-Clink-dead-code=off"), workspace)
            }
            result => result,
        }?;
        built.path = own.ok_or_else(|| {
            Error::Cargo(format!("it chose another package named `{}`", package.name))
        })?;
        built.dependencies.retain(|path| *path != built.path);
        Ok(built)
    }

    fn other_crate(self, workspace: Option<&Workspace>, source: Option<&str>) -> Result<Built> {
        let Job { package, call, dir, prefix, .. } = self.job;
        let dependencies = mirror::dependencies(package, self.kind, source)?;
        let mut cargo =
            self.cargo(workspace, dependencies, dir, &["--example", recorder::CRATE])?;
        let mut built = self.finish(&mut cargo, workspace)?.0;

        let out_dir = dir.join(super::DEVICE_DIR);
        let mut rustc = call.again_for_devices(prefix, &out_dir);
        rustc.args(self.rustflags()).arg(self.own_detail().flag());
        super::run_rustc(rustc.args(recorder::dependency_options(dir)?))?;
        let cwd = env::current_dir().unwrap_or_default();
        built.inputs.add_rules(&call.output(&out_dir, "d"), &cwd, |_| true);
        Ok(Built { path: call.output(&out_dir, "o"), ..built })
    }

    fn own_detail(&self) -> Detail {
        if self.job.is_debugged { Detail::Types } else { self.detail }
    }

    /// All the packages of a debug build share their dependencies, whichever of them a debugger may look at.
    fn detail_of_dependencies(&self) -> Detail {
        if self.job.package.profile.is_release { Detail::Lines } else { Detail::Types }
    }

    fn rustflags(&self) -> Vec<&str> {
        let mut flags = Vec::from_iter(
            self.flags.source.iter().chain(&self.flags.processor).map(String::as_str),
        );
        flags.extend([
            "--cfg=offload_device",
            "--cfg=offload_nested",
            self.detail_of_dependencies().flag(),
        ]);
        flags.extend(UNOPTIMISED);
        if self.job.package.debug_assertions {
            flags.extend(["--cfg=debug_assertions", "-Coverflow-checks=on"]);
        } else {
            flags.push("-Coverflow-checks=off");
        }
        flags
    }

    /// Writes a wrapper in `dir`, and gives the command that builds what is `asked` of it.
    fn cargo(
        self,
        workspace: Option<&Workspace>,
        dependencies: Table,
        dir: &Path,
        asked: &[&str],
    ) -> Result<Command> {
        let Job { package, consumer, .. } = self.job;
        let manifest = resolved(&wrapper::write(package, workspace, dependencies, dir)?);
        let mut options =
            Vec::from_iter(asked.iter().chain(&["--message-format=json"]).map(OsString::from));
        for setting in &consumer.invocation.config {
            options.extend(["--config".into(), setting.clone()]);
        }
        // With no `--target`, the flags reach build scripts too, which spares them the compiler.
        if package.target_is_explicit {
            options.extend(["--target", &package.target].map(Into::into));
        }

        let (cargo, target_dir) = (&package.places.cargo, &package.places.device_dir);
        let mut command =
            Build { cargo, manifest: &manifest, target_dir, rustflags: &self.rustflags(), options }
                .command();
        command.current_dir(&consumer.invocation.cwd).env("RUSTC", &package.rustc);
        // With an empty wrapper, Cargo would ask rustc about itself five times.
        let recorder = package.places.work_dir.join(RECORDER);
        command.env("RUSTC_WRAPPER", &recorder).env("RUSTC_WORKSPACE_WRAPPER", &recorder);
        // What the package's script gave its own crates is not for their dependencies.
        let said = fs::read(package.places.work_dir.join("../../output")).unwrap_or_default();
        for setting in instructions(&String::from_utf8_lossy(&said), "rustc-env") {
            command.env_remove(setting.split('=').next().unwrap_or_default());
        }
        Ok(command)
    }

    /// Runs Cargo. It also gives the `rlib` of the package's library, if that was built.
    fn finish(
        self,
        cargo: &mut Command,
        workspace: Option<&Workspace>,
    ) -> Result<(Built, Option<PathBuf>)> {
        let places = &self.job.package.places;
        let output = cargo.output().map_err(at(&places.cargo))?;
        let own_manifest = resolved(&places.dir.join("Cargo.toml"));
        let (mut dependencies, mut own, mut inputs, mut errors) =
            (Vec::new(), None, Inputs::new(workspace), String::new());
        for message in Message::parse_stream(&*output.stdout).flatten() {
            match message {
                Message::CompilerArtifact(Artifact {
                    manifest_path,
                    package_id,
                    filenames,
                    ..
                }) => {
                    let outputs = Vec::from_iter(filenames.into_iter().map(PathBuf::from));
                    inputs.add_crate(&package_id.repr, manifest_path.as_ref(), &outputs);
                    let archive = archive_among(&outputs);
                    if archive.is_some() && resolved(manifest_path.as_ref()) == own_manifest {
                        own.clone_from(&archive);
                    }
                    dependencies.extend(archive);
                }
                Message::CompilerMessage(CompilerMessage { message, .. })
                    if message.level == DiagnosticLevel::Error =>
                {
                    errors += &message.rendered.unwrap_or(message.message);
                }
                _ => {}
            }
        }
        if !errors.is_empty() {
            return Err(Error::Refused(errors));
        } else if !output.status.success() {
            return Err(Error::Cargo(String::from_utf8_lossy(&output.stderr).into_owned()));
        }
        dependencies.reverse();
        Ok((Built { path: PathBuf::new(), dependencies, inputs, warning: None }, own))
    }
}

/// For the crate that it was asked for, Cargo names a link that all builds of that name share. Its metadata is the real one's.
fn archive_among(outputs: &[PathBuf]) -> Option<PathBuf> {
    let ending = |extension: &str| {
        outputs.iter().find(|path| path.extension().is_some_and(|it| it == extension))
    };
    ending("rmeta").or(ending("rlib")).map(|path| path.with_extension("rlib"))
}
