//! OpenMP programs, built as users build them. `cargo xtask openmp-checks` installs the compilers and runs this.

mod building;
mod devices;
mod mistakes;
mod settings;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

/// Names the folder that `cargo xtask install-c` has filled.
const PREFIX_VARIABLE: &str = "OFFLOAD_TEST_PREFIX";

fn installed(program: &str) -> PathBuf {
    let prefix = env::var_os(PREFIX_VARIABLE).expect("run `cargo xtask openmp-checks`");
    Path::new(&prefix).join("bin").join(program)
}

/// How a command has ended.
#[derive(Debug)]
struct Outcome {
    code: Option<i32>,
    printed: String,
    errors: String,
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [printed, errors] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        Self { code: output.status.code(), printed, errors }
    }
}

/// Gives what a command prints.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let Outcome { code, printed, errors } = Outcome::of(command);
    assert_eq!(code, Some(0), "{command:?}\n{printed}{errors}");
    printed
}

/// The command must end with status 1, and its errors must have each of `parts`. Gives what it prints.
#[track_caller]
fn fails(command: &mut Command, parts: &[&str]) -> String {
    let Outcome { code, printed, errors } = Outcome::of(command);
    assert_eq!(code, Some(1), "{command:?}\n{printed}{errors}");
    parts.iter().for_each(|part| assert!(errors.contains(part), "{part:?} is not in\n{errors}"));
    printed
}

/// A temporary folder in which commands run.
struct Folder(TempDir);

impl Folder {
    /// It has a copy of `programs/`, and `files` by name and text.
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("é $x").tempdir().unwrap();
        for program in fs::read_dir("programs").unwrap().map(Result::unwrap) {
            fs::copy(program.path(), folder.path().join(program.file_name())).unwrap();
        }
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    /// It has `app`, which is one of `programs/` with code for `targets`.
    fn built(file: &str, targets: &str, options: &[&str]) -> Self {
        let folder = Self::with(&[]);
        let mut compiler = folder.compiler(match file.rsplit('.').next() {
            Some("cpp") => "offload-c++",
            Some("f90") => "offload-flang",
            _ => "offload-cc",
        });
        compiler.env("OFFLOAD_TARGETS", targets).args(options);
        succeeds(compiler.args([file, "-o", "app", "-lm"]));
        folder
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.0).env("OFFLOAD_TARGETS", "host,checked");
        command
    }

    fn compiler(&self, name: &str) -> Command {
        self.command(installed(name))
    }

    fn app_on(&self, device: &str) -> Command {
        let mut app = self.command(self.path("app"));
        app.env("OFFLOAD_DEVICE", device);
        app
    }
}
