//! OpenMP programs, built as users build them. `cargo xtask openmp-checks` installs the compilers and runs this.

mod building;
mod devices;
mod mistakes;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use offload_test_support::commands::{Outcome, copy_of_programs, fails, installed, succeeds};
use tempfile::TempDir;

/// A temporary folder in which commands run.
struct Folder(TempDir);

impl Folder {
    /// It has a copy of `programs/`, and `files` by name and text.
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = copy_of_programs();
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
        self.command(installed("bin").join(name))
    }

    fn app_on(&self, device: &str) -> Command {
        let mut app = self.command(self.path("app"));
        app.env("OFFLOAD_DEVICE", device);
        app
    }
}
