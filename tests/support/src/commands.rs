//! Running the programs that `cargo xtask install-c` installs, and what they build.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

/// A file under the prefix, which the task that runs the tests names in `OFFLOAD_TEST_PREFIX`.
pub fn installed(file: &str) -> PathBuf {
    let prefix =
        env::var_os("OFFLOAD_TEST_PREFIX").expect("run these tests with their `cargo xtask`");
    Path::new(&prefix).join(file)
}

/// How a command has ended.
#[derive(Debug)]
pub struct Outcome {
    /// Its status, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub printed: String,
    /// Its standard error.
    pub errors: String,
}

impl Outcome {
    /// Runs it.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [printed, errors] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        Self { code: output.status.code(), printed, errors }
    }
}

/// Gives what a command prints.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let Outcome { code, printed, errors } = Outcome::of(command);
    assert_eq!(code, Some(0), "{command:?}\n{printed}{errors}");
    printed
}

/// The command must end with status 1, and its errors must have each of `parts`. Gives what it prints.
#[track_caller]
pub fn fails(command: &mut Command, parts: &[&str]) -> String {
    let Outcome { code, printed, errors } = Outcome::of(command);
    assert_eq!(code, Some(1), "{command:?}\n{printed}{errors}");
    parts.iter().for_each(|part| assert!(errors.contains(part), "{part:?} is not in\n{errors}"));
    printed
}

/// A temporary folder with an awkward name, and a copy of the package's `programs/`.
pub fn copy_of_programs() -> TempDir {
    let folder = tempfile::Builder::new().prefix("é $x").tempdir().unwrap();
    for program in fs::read_dir("programs").unwrap().map(Result::unwrap) {
        fs::copy(program.path(), folder.path().join(program.file_name())).unwrap();
    }
    folder
}
