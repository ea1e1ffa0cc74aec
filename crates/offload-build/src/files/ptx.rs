//! Kernels in PTX.

use std::path::{Path, PathBuf};

use super::{Compiled, Error, Job, Language};

/// One file of PTX, and how to compile it to an image that `Program::load` takes on any device.
///
/// It needs no tool but the Rust toolchain.
///
/// ```no_run
/// // In a build script. The package then has `include_bytes!(concat!(env!("OUT_DIR"), "/blur.image"))`.
/// offload_build::PtxKernels::new("src/blur.ptx").build("blur.image");
///
/// // In any other program.
/// let compiled = offload_build::PtxKernels::new("blur.ptx").targets("host,gfx942").compile()?;
/// std::fs::write("blur.image", compiled.image)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PtxKernels {
    job: Job,
    kernels: Vec<String>,
    keep_going: bool,
}

impl PtxKernels {
    /// Names the file, which may have up to 64 MiB.
    pub fn new(source: impl AsRef<Path>) -> Self {
        Self { job: Job::new(source.as_ref()), kernels: Vec::new(), keep_going: false }
    }

    /// Builds this kernel, and no other that is not named in the same way.
    ///
    /// The name is the one in the file, or that in C++, such as `blur::row<float>`.
    pub fn kernel(mut self, name: &str) -> Self {
        self.kernels.push(name.into());
        self
    }

    /// Whether a kernel that cannot be built is only a warning, so long as another can be.
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.keep_going = keep_going;
        self
    }

    /// Builds for these targets, such as `host,checked,gfx942`, whatever `OFFLOAD_TARGETS` says.
    pub fn targets(mut self, list: &str) -> Self {
        self.job.targets.only = Some(list.into());
        self
    }

    /// Builds for these targets too, besides those that would be chosen otherwise.
    pub fn add_targets(mut self, list: &str) -> Self {
        self.job.targets.also.push(list.into());
        self
    }

    /// As [`CKernels::cache_dir`](super::CKernels::cache_dir).
    pub fn cache_dir(mut self, directory: impl AsRef<Path>) -> Self {
        self.job.cache_dir = Some(directory.as_ref().into());
        self
    }

    /// As [`CKernels::compile`](super::CKernels::compile): compiles the file, from any program.
    pub fn compile(&self) -> Result<Compiled, Error> {
        self.job.compile(self.language())
    }

    /// As [`CKernels::build`](super::CKernels::build): compiles the file from a build script, to `name`
    /// in `OUT_DIR`.
    ///
    /// # Panics
    ///
    /// If it is not called from a build script.
    pub fn build(&self, name: &str) -> PathBuf {
        self.job.build(self.language(), name)
    }

    fn language(&self) -> Language<'_> {
        Language::Ptx { kernels: &self.kernels, keep_going: self.keep_going }
    }
}
