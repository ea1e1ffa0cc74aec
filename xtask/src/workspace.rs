//! Running Cargo on the workspace, and learning what it built.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, iter, thread};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Message, Metadata, MetadataCommand, PackageId, Target};

pub(crate) struct Workspace(Metadata);

/// What one Cargo command built, or found already built, of the workspace's own packages.
#[derive(Default)]
pub(crate) struct Built {
    pub(crate) programs: Vec<Program>,
    /// Each package that has kernels, with the path of its image.
    pub(crate) images: Vec<(String, PathBuf)>,
}

pub(crate) struct Program {
    pub(crate) package: String,
    /// Its package's.
    pub(crate) directory: PathBuf,
    pub(crate) target: Target,
    /// Whether it was built as a test or a benchmark.
    pub(crate) is_test: bool,
    pub(crate) path: PathBuf,
}

impl Workspace {
    pub(crate) fn find() -> Result<Self> {
        let mut command = MetadataCommand::new();
        command.manifest_path(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).no_deps();
        Ok(Self(command.exec()?))
    }

    pub(crate) fn root(&self) -> &Path {
        self.0.workspace_root.as_ref()
    }

    pub(crate) fn target_dir(&self) -> &Path {
        self.0.target_directory.as_ref()
    }

    /// A Cargo command that builds kernels for the default targets, and the large test packages for all of theirs.
    pub(crate) fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        forget_own_package(&mut cargo);
        cargo.current_dir(self.root()).env_remove("OFFLOAD_TARGETS").args(arguments);
        cargo.env("OFFLOAD_TEST_MORE_TARGETS", "1");
        cargo
    }

    pub(crate) fn build(&self, arguments: &[&str]) -> Result<Built> {
        self.build_with(self.cargo(arguments))
    }

    /// The same, for a [Cargo command](Self::cargo) that needs more than arguments.
    pub(crate) fn build_with(&self, mut cargo: Command) -> Result<Built> {
        cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
        let (mut built, mut candidates) = (Built::default(), Vec::new());
        for message in Message::parse_stream(output_of(&mut cargo)?.as_bytes()) {
            match message? {
                Message::CompilerArtifact(artifact) => {
                    if let Some(package) = self.member(&artifact.package_id)
                        && let Some(path) = artifact.executable
                    {
                        let (target, is_test) = (artifact.target, artifact.profile.test);
                        built.programs.push(Program {
                            package,
                            directory: artifact.manifest_path.with_file_name("").into(),
                            target,
                            is_test,
                            path: path.into(),
                        });
                    }
                }
                Message::BuildScriptExecuted(script) => {
                    if let Some(package) = self.member(&script.package_id)
                        && script.env.iter().any(|(name, _)| name == "OFFLOAD_BUILD")
                    {
                        // The library's is in that directory, and each other crate's in one below it.
                        let dir = script.out_dir.join("offload").into_std_path_buf();
                        let below =
                            Vec::from_iter(dir.read_dir()?.flatten().map(|entry| entry.path()));
                        let images =
                            below.into_iter().chain([dir]).map(|dir| dir.join("image.bin"));
                        candidates.extend(images.map(|image| (package.clone(), image)));
                    }
                }
                _ => {}
            }
        }
        built.images = candidates
            .into_iter()
            .filter(|(_, image)| image.metadata().is_ok_and(|it| it.len() > 0))
            .collect();
        built.images.sort();
        Ok(built)
    }

    /// The command that runs a package's one test program. Cargo would build that alone with other features, and so most again.
    pub(crate) fn tests_of(&self, package: &str) -> Result<Command> {
        let programs = self.build(&["test", "--workspace", "--no-run"])?.programs;
        let suite = programs.iter().find(|it| it.package == package && it.is_test);
        let suite = suite.with_context(|| format!("the tests of {package} were not built"))?;
        let mut tests = Command::new(&suite.path);
        tests.current_dir(&suite.directory);
        forget_own_package(&mut tests);
        Ok(tests)
    }

    fn member(&self, id: &PackageId) -> Option<String> {
        let package = self.0.packages.iter().find(|package| package.id == *id)?;
        Some(package.name.to_string())
    }
}

/// Drops the variables that describe xtask itself. Build scripts that watch them would run again.
fn forget_own_package(command: &mut Command) {
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
}

/// Does each job on one of as many threads as there are cores, and fails with all their errors.
pub(crate) fn on_all_cores<T>(
    jobs: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().expect("no thread panics").next();
    let serve = || Vec::from_iter(iter::from_fn(next).filter_map(|job| work(job).err()));
    let errors = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(serve)));
        Vec::from_iter(threads.into_iter().flat_map(|it| it.join().expect("no thread panics")))
    });
    ensure!(
        errors.is_empty(),
        "{}",
        String::from_iter(errors.iter().map(|it| format!("\n{it:#}")))
    );
    Ok(())
}

/// Runs a command that must succeed, and gives its standard output unless that goes elsewhere.
pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed ({})\n{stderr}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub(crate) fn is_installed(program: &str) -> bool {
    output_of(Command::new(program).arg("--version")).is_ok()
}
