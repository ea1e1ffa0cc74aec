//! The library as `cargo xtask install-c` lays it out, from the files that Cargo built for the tests.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::{in_repository, output_of};

pub(crate) const SHARED: &str = "liboffload_c.so";
pub(crate) const STATIC: &str = "liboffload_c.a";

/// A temporary folder, which also takes what a test builds.
pub(crate) struct Prefix(TempDir);

impl Prefix {
    /// It has one of the two libraries.
    pub(crate) fn with(library: &str) -> Self {
        let prefix = Self(tempfile::tempdir().unwrap());
        let generated = in_repository("crates/offload-capi/generated");
        for folder in ["include", "lib/pkgconfig"] {
            fs::create_dir_all(prefix.join(folder)).unwrap();
        }
        symlink(generated.join("include"), prefix.join("include/offload")).unwrap();
        fs::copy(generated.join("offload.pc"), prefix.join("lib/pkgconfig/offload.pc")).unwrap();
        let built = env::current_exe().unwrap().with_file_name(library);
        assert!(built.exists(), "{} is missing", built.display());
        symlink(built, prefix.join("lib").join(library)).unwrap();
        prefix
    }

    pub(crate) fn join(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    /// A command that runs in the folder, and finds the library there.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("OFFLOAD_TRACE");
        command.env("LD_LIBRARY_PATH", self.join("lib"));
        command.env("PKG_CONFIG_PATH", self.join("lib/pkgconfig"));
        command
    }

    pub(crate) fn pkg_config(&self, options: &[&str]) -> Vec<String> {
        let flags = output_of(self.command("pkg-config").args(options).arg("offload"));
        flags.split_whitespace().map(Into::into).collect()
    }
}
