//! Kernels in C and C++.

#[cfg(not(offload_nested))]
mod compile;
#[cfg(not(offload_nested))]
mod math;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use crate::script;
use crate::targets::Choice;

/// One C or C++ file of kernels, and how to compile it to an image that `Program::load` takes.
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
#[cfg_attr(offload_nested, allow(dead_code))]
pub struct CKernels {
    source: PathBuf,
    flags: Vec<OsString>,
    targets: Choice,
    cache_dir: Option<PathBuf>,
}

/// What [`CKernels::compile`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The image.
    pub image: Vec<u8>,
    /// What the user should hear, each of one line or more. clang's come first, as it printed them.
    pub warnings: Vec<String>,
    /// The source file, and the headers of the user's that it includes.
    pub inputs: Vec<PathBuf>,
}

impl Compiled {
    const SKIPPED: Self = Self { image: Vec::new(), warnings: Vec::new(), inputs: Vec::new() };
}

/// Why a file could not be compiled. Its `Display` is a whole message, of one line or more.
#[derive(Clone, Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl CKernels {
    /// Names the file: C if it ends in `.c`, and C++ if in `.cpp`, `.cc` or `.cxx`.
    pub fn new(source: impl AsRef<Path>) -> Self {
        let (flags, targets, cache_dir) = Default::default();
        Self { source: source.as_ref().into(), flags, targets, cache_dir }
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
        self.targets.only = Some(list.into());
        self
    }

    /// Builds for these targets too, besides those that would be chosen otherwise.
    pub fn add_targets(mut self, list: &str) -> Self {
        self.targets.also.push(list.into());
        self
    }

    /// Where to keep the maths library between runs, and the IR under `OFFLOAD_KEEP_IR=1`.
    ///
    /// The default is `OUT_DIR` for [`build`](Self::build), and else `offload` in the user's cache.
    pub fn cache_dir(mut self, directory: impl AsRef<Path>) -> Self {
        self.cache_dir = Some(directory.as_ref().into());
        self
    }

    /// Compiles the file, from any program. The default targets include the checked device.
    ///
    /// It uses the Rust toolchain of `RUSTC`, or of the `rustc` on the path.
    pub fn compile(&self) -> Result<Compiled, Error> {
        #[cfg(not(offload_nested))]
        return compile::run(self, &compile::Setting::standalone(self)).map_err(Error);
        // The device build of Rust kernels runs a build script again, and embeds no image.
        #[cfg(offload_nested)]
        Ok(Compiled::SKIPPED)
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
        let path = Path::new(&script::variable("OUT_DIR")).join(name);
        let written = self.compile_for_cargo().and_then(|compiled| {
            compiled.warnings.iter().for_each(|warning| script::report("warning", warning));
            for input in &compiled.inputs {
                script::instruct("rerun-if-changed", input.display());
            }
            fs::write(&path, compiled.image).map_err(|why| format!("{}: {why}", path.display()))
        });
        if let Err(error) = written {
            script::report("error", &error);
        }
        path
    }

    fn compile_for_cargo(&self) -> Result<Compiled, String> {
        script::watch_compiler_variables();
        ["DOCS_RS", "OFFLOAD_CLANG"].into_iter().for_each(script::watch_variable);
        #[cfg(not(offload_nested))]
        if !script::is_device_build() && !script::generates_no_code() {
            return compile::run(self, &compile::Setting::of_build_script(self));
        }
        Ok(Compiled::SKIPPED)
    }
}
