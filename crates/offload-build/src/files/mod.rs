//! Kernels in a file of their own, in C, C++, PTX or SPIR-V.

mod c;
#[cfg(not(offload_nested))]
mod compile;
#[cfg(not(offload_nested))]
mod math;
mod ptx;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

pub use c::CKernels;
pub use ptx::PtxKernels;

use crate::script;
use crate::targets::Choice;

/// What [`CKernels::compile`] and [`PtxKernels::compile`] give.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The image.
    pub image: Vec<u8>,
    /// What the user should hear, each of one line or more. clang's come first, as it printed them.
    pub warnings: Vec<String>,
    /// The source files, and the headers of the user's that they include.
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

/// Links the device code of an OpenMP program into an image, for `offload-cc`. Each of `objects` is bitcode.
#[doc(hidden)]
pub fn link_openmp(
    program: &Path,
    objects: &[PathBuf],
    clang: &Path,
    heap_bytes: u64,
) -> Result<Compiled, Error> {
    Job::new(program).compile(Language::OpenMp { objects, clang, heap_bytes })
}

/// Links SPIR-V modules into an image, for `cargo offload` and the SYCL adapter. `offload-foreign` must have checked each.
///
/// `name` names the folder of any IR that is kept. If `are_ranged`, the kernels are for SYCL's launches.
#[doc(hidden)]
pub fn compile_spirv(
    name: &Path,
    modules: &[&[u8]],
    targets: Option<&str>,
    are_ranged: bool,
) -> Result<Compiled, Error> {
    let mut job = Job::new(name);
    job.targets.only = targets.map(From::from);
    job.compile(Language::Spirv { modules, are_ranged })
}

/// A file's language, and the settings that only it has.
#[derive(Clone, Copy)]
#[cfg_attr(offload_nested, allow(dead_code))]
enum Language<'a> {
    C { flags: &'a [OsString], linked: &'a [PathBuf] },
    OpenMp { objects: &'a [PathBuf], clang: &'a Path, heap_bytes: u64 },
    Ptx { kernels: &'a [String], keep_going: bool },
    Spirv { modules: &'a [&'a [u8]], are_ranged: bool },
}

/// A file, and the settings that every language has.
#[derive(Clone, Debug)]
#[cfg_attr(offload_nested, allow(dead_code))]
struct Job {
    source: PathBuf,
    targets: Choice,
    cache_dir: Option<PathBuf>,
}

#[cfg_attr(offload_nested, allow(unused_variables))]
impl Job {
    fn new(source: &Path) -> Self {
        Self { source: source.into(), targets: Choice::default(), cache_dir: None }
    }

    fn compile(&self, language: Language<'_>) -> Result<Compiled, Error> {
        #[cfg(not(offload_nested))]
        return compile::run(self, language, &compile::Setting::standalone(self)).map_err(Error);
        // The device build of Rust kernels runs a build script again, and embeds no image.
        #[cfg(offload_nested)]
        Ok(Compiled::SKIPPED)
    }

    fn build(&self, language: Language<'_>, name: &str) -> PathBuf {
        let path = Path::new(&script::variable("OUT_DIR")).join(name);
        let written = self.compile_for_cargo(language).and_then(|compiled| {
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

    fn compile_for_cargo(&self, language: Language<'_>) -> Result<Compiled, String> {
        script::watch_compiler_variables();
        script::watch_variable("DOCS_RS");
        #[cfg(not(offload_nested))]
        if !script::is_device_build() && !script::generates_no_code() {
            return compile::run(self, language, &compile::Setting::of_build_script(self));
        }
        Ok(Compiled::SKIPPED)
    }
}
