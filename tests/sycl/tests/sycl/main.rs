//! SPIR-V and SYCL. `cargo xtask sycl-checks` installs the adapter and the tools, and runs this with Intel's OpenCL driver.

mod adapter;
mod builtins;
mod dpcpp;
mod modules;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use offload_stand_in::Driver;
use offload_test_support::commands::{copy_of_programs, installed, succeeds};
use tempfile::TempDir;

/// A temporary folder in which commands run. It has a copy of `programs/`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(copy_of_programs())
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.0).env("OFFLOAD_SYCL_CACHE", self.path("cache"));
        command
    }

    /// Makes a module of a file of OpenCL C or of SPIR-V's assembly, and gives its name.
    fn module(&self, source: &str, options: &[&str]) -> String {
        let module = format!("{source}.spv");
        let mut command =
            self.command(if source.ends_with(".cl") { "clang-22" } else { "spirv-as" });
        match source.ends_with(".cl") {
            true => command.args(["--target=spirv64v1.4", "-cl-std=CL3.0", "-O2", "-c"]),
            false => command.args(["--target-env", "spv1.4"]),
        };
        succeeds(command.args(options).args([source, "-o", &module]));
        module
    }

    /// `cargo offload build`, with `out.image` as its output.
    fn build(&self, module: &str, targets: &str) -> Command {
        let mut command = self
            .command(env::current_exe().unwrap().ancestors().nth(2).unwrap().join("cargo-offload"));
        command.args(["build", module, "-o", "out.image", "--targets", targets]);
        command
    }

    fn image(&self, module: &str, targets: &str) -> Vec<u8> {
        succeeds(&mut self.build(module, targets));
        fs::read(self.path("out.image")).unwrap()
    }

    fn launcher(&self, device: &str, arguments: &[&str]) -> Command {
        let mut command = self.command(installed("bin/offload-sycl"));
        command.env("OFFLOAD_DEVICE", device).args(arguments);
        command
    }

    /// The program must print `expected` on each kind of device.
    fn runs_everywhere(&self, arguments: &[&str], expected: &str) {
        let stand_in = Driver::CUDA_13.install();
        for device in ["host", "checked:0", "checked:1", "opencl", "cuda:1"] {
            let mut command = self.launcher(device, arguments);
            command.env(Driver::CUDA_13.variable(), stand_in.folder().join("libcuda.so"));
            assert_eq!(succeeds(&mut command), expected, "on {device}");
        }
    }
}
