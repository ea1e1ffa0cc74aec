//! What the tasks for OpenMP share: its compilers, installed below the target directory.

pub(crate) mod checks;
pub(crate) mod peers;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::install_c;
use crate::workspace::{Workspace, is_installed, output_of};

pub(crate) const LOOPS: &str = "benches/openmp/loops.c";

/// The tests that check their own results on any GPU.
pub(crate) const PROGRAMS: [&str; 7] = [
    "tests/openmp/programs/arrays.f90",
    "tests/openmp/programs/host_threads.c",
    "tests/openmp/programs/loops.c",
    "tests/openmp/programs/mapping.c",
    "tests/openmp/programs/objects.cpp",
    "tests/openmp/programs/recursion.c",
    "tests/openmp/programs/teams.c",
];

const CLANG: &str = "clang-22";

pub(crate) struct Compilers {
    root: PathBuf,
    pub(crate) prefix: PathBuf,
}

impl Compilers {
    pub(crate) fn install(workspace: &Workspace) -> Result<Self> {
        ensure!(
            [CLANG, "flang-22"].into_iter().all(is_installed)
                && libomp().is_ok_and(|it| it.exists()),
            "Debian packages are missing: run `apt-get install clang-22 clang-tools-22 llvm-22 flang-22 libomp-22-dev`"
        );
        Ok(Self { root: workspace.root().into(), prefix: install_c::for_checks(workspace)? })
    }

    /// Compiles a file of the repository for `targets`, which may be empty for the default ones. Gives the program.
    pub(crate) fn build(&self, source: &str, targets: &str) -> Result<PathBuf> {
        let compiler = match Path::new(source).extension().and_then(|it| it.to_str()) {
            Some("cpp") => "bin/offload-c++",
            Some("f90") => "bin/offload-flang",
            _ => "bin/offload-cc",
        };
        let program = self.prefix.join("program");
        let mut command = Command::new(self.prefix.join(compiler));
        // Fortran's modules are written where it runs.
        command.current_dir(&self.prefix).env("OFFLOAD_TARGETS", targets);
        output_of(
            command.arg("-O2").arg(self.root.join(source)).arg("-lm").arg("-o").arg(&program),
        )?;
        Ok(program)
    }

    /// What those programs load, other than the system's own libraries.
    pub(crate) fn libraries(&self) -> Result<[PathBuf; 2]> {
        Ok([self.prefix.join("lib/liboffload_omp.so"), libomp()?])
    }
}

fn libomp() -> Result<PathBuf> {
    let folder = output_of(Command::new(CLANG).arg("-print-resource-dir"))?;
    Ok(Path::new(folder.trim()).join("../../libomp.so.5"))
}
