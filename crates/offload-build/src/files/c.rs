//! Kernels in C and C++.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{Compiled, Error, Job, Language};
use crate::script;

/// A C or C++ file of kernels, and how to compile it to an image that `Program::load` takes.
///
/// The file includes `<gpuintrin.h>`, and its name says its language. It needs clang, from version
/// 18 to that of the Rust toolchain's LLVM.
///
/// ```no_run
/// // In a build script. The package then has `include_bytes!(concat!(env!("OUT_DIR"), "/blur.image"))`.
/// offload_build::CKernels::new("src/blur.c").define("RADIUS", "4").build("blur.image");
///
/// // In any other program.
/// let compiled = offload_build::CKernels::new("blur.cpp").targets("host,sm_90").compile()?;
/// std::fs::write("blur.image", compiled.image)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CKernels {
    job: Job,
    flags: Vec<OsString>,
    linked: Vec<PathBuf>,
}

impl CKernels {
    /// Names the file: C if it ends in `.c`, and C++ if in `.cpp`, `.cc` or `.cxx`.
    pub fn new(source: impl AsRef<Path>) -> Self {
        Self { job: Job::new(source.as_ref()), flags: Vec::new(), linked: Vec::new() }
    }

    /// Adds another file, which is compiled with the same settings. The files can use each other's functions and
    /// variables, and the image has the kernels of all.
    pub fn link(mut self, source: impl AsRef<Path>) -> Self {
        self.linked.push(source.as_ref().into());
        self
    }

    /// Adds a directory to search for headers.
    pub fn include(self, directory: impl AsRef<Path>) -> Self {
        // By itself, clang would read `@name` as a file of options, and `=name` as under a sysroot.
        let directory = directory.as_ref();
        match directory.as_os_str().as_encoded_bytes() {
            [b'-' | b'@' | b'=', ..] => self.flag("-I").flag(Path::new(".").join(directory)),
            _ => self.flag("-I").flag(directory),
        }
    }

    /// Defines a macro.
    pub fn define(self, name: &str, value: &str) -> Self {
        self.flag(format!("-D{name}={value}"))
    }

    /// Gives clang one more argument about the source, such as `-std=c++20` or `-Wall`.
    pub fn flag(mut self, flag: impl AsRef<OsStr>) -> Self {
        self.flags.push(flag.as_ref().into());
        self
    }

    /// Builds for these targets, such as `host,checked,sm_90`, whatever `OFFLOAD_TARGETS` says.
    pub fn targets(mut self, list: &str) -> Self {
        self.job.targets.only = Some(list.into());
        self
    }

    /// Builds for these targets too, besides those that would be chosen otherwise.
    pub fn add_targets(mut self, list: &str) -> Self {
        self.job.targets.also.push(list.into());
        self
    }

    /// Where to keep the maths library between runs, and the IR under `OFFLOAD_KEEP_IR=1`.
    ///
    /// The default is `OUT_DIR` for [`build`](Self::build), and else `offload` in the user's cache.
    pub fn cache_dir(mut self, directory: impl AsRef<Path>) -> Self {
        self.job.cache_dir = Some(directory.as_ref().into());
        self
    }

    /// Compiles the file, from any program. The default targets include the checked device.
    ///
    /// It uses the Rust toolchain of `RUSTC`, or of the `rustc` on the path.
    pub fn compile(&self) -> Result<Compiled, Error> {
        self.job.compile(self.language())
    }

    /// Compiles the file from a build script, and gives the image's path: `name` in `OUT_DIR`.
    ///
    /// Errors and warnings go to Cargo, which fails the build if there are errors, and runs the
    /// script again when the file or one of its headers changes. The default targets are those of
    /// [`kernels`](crate::kernels). Under Clippy and on docs.rs the image is empty.
    ///
    /// # Panics
    ///
    /// If it is not called from a build script.
    pub fn build(&self, name: &str) -> PathBuf {
        script::watch_variable("OFFLOAD_CLANG");
        self.job.build(self.language(), name)
    }

    fn language(&self) -> Language<'_> {
        Language::C { flags: &self.flags, linked: &self.linked }
    }
}
