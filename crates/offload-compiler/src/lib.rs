//! Compiles kernels from LLVM IR to an [image](offload_core::image).
//!
//! A build script calls `offload-build`, which calls this. One kernel's path through the modules:
//!
//! 1. `rust` reads what rustc made, or `c` what clang did, and writes the `portable` form, which no
//!    target owns.
//! 2. `gpu` lowers that to PTX and to AMDGPU code objects.
//! 3. `host` vectorises it across threads, once for each instruction set.
//!
//! `checked` branches off before the portable form is optimised, and instruments every access.
//!
//! LLVM itself is the library in the Rust toolchain, loaded at run time.

mod c;
mod checked;
mod error;
#[cfg(test)]
mod file_tests;
mod gpu;
mod host;
mod ir;
mod llvm;
mod portable;
mod rust;
mod symbols;
mod targets;
mod toolchain;
mod tools;
mod workarounds;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, thread};

use offload_core::image::{Entry, Image, KernelTable};

#[doc(hidden)]
pub use c::Translation;
pub use error::Error;
use llvm::Module;
use targets::Target;
pub use targets::Targets;
pub use toolchain::Toolchain;

type Result<T, E = Error> = std::result::Result<T, E>;

/// LLVM's passes recurse over large functions.
const STACK_BYTES: usize = 64 << 20;

/// One compilation's settings.
#[derive(Debug)]
pub struct Compiler {
    toolchain: Toolchain,
    targets: Targets,
    work_dir: PathBuf,
    keep_ir: bool,
    source_root: Option<PathBuf>,
}

/// What a compilation gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Output {
    /// The image. It is empty if there are no kernels and no globals.
    pub image: Vec<u8>,
    /// The image's kernels.
    pub table: KernelTable,
    /// What the user should hear, such as why a kernel is not vectorised.
    pub warnings: Vec<String>,
}

/// The code for one target.
struct Code {
    bytes: Vec<u8>,
    warnings: Vec<String>,
}

impl Compiler {
    /// Temporary files go under `work_dir`.
    pub fn new(toolchain: Toolchain, targets: Targets, work_dir: &Path) -> Self {
        Self { toolchain, targets, work_dir: work_dir.into(), keep_ir: false, source_root: None }
    }

    /// Whether to leave the IR of each stage in the work directory, as `.ll` files.
    #[must_use]
    pub fn keep_ir(self, keep_ir: bool) -> Self {
        Self { keep_ir, ..self }
    }

    /// Makes reports, the checked device's and the vectoriser's, name files under `root` from there.
    #[must_use]
    pub fn source_root(self, root: Option<&Path>) -> Self {
        Self { source_root: root.map(Into::into), ..self }
    }

    /// Compiles the kernels described by the functions whose symbols start with `prefix`.
    ///
    /// `bitcode` is a whole Rust program with line tables, on which no LLVM pass has run.
    pub fn compile_rust(&self, bitcode: &[u8], prefix: &str) -> Result<Output> {
        self.compile(|| {
            let module = Module::parse(bitcode)?;
            let table = rust::read(self, &module, prefix)?;
            Ok((module, table))
        })
    }

    /// Has clang compile a C or C++ file, with Offload's headers and some more `flags`.
    ///
    /// `OFFLOAD_CLANG` names a clang to run instead of searching.
    #[doc(hidden)]
    pub fn translate_c(&self, source: &Path, flags: &[OsString]) -> Result<Translation> {
        c::translate(source, flags, &self.work_dir)
    }

    /// Compiles the kernels of a C or C++ file, for `offload_build::CKernels`.
    ///
    /// `math` is called if they need a library for `<math.h>`. It gives Rust bitcode, on which no
    /// LLVM pass has run, that has each function as `__offload_math_` and then its C name.
    #[doc(hidden)]
    pub fn compile_c(
        &self,
        file: &Translation,
        math: impl Fn() -> Result<Vec<u8>, String> + Sync,
    ) -> Result<Output> {
        let warnings = Mutex::new(Vec::new());
        let mut output = self.compile(|| {
            let warnings = &mut warnings.lock().unwrap_or_else(PoisonError::into_inner);
            c::read(self, &file.bitcode, &math, warnings)
        })?;
        output.warnings.splice(..0, warnings.into_inner().unwrap_or_default());
        Ok(output)
    }

    /// `read` is a front end, which gives inlined kernels.
    fn compile(&self, read: impl Fn() -> Result<(Module, KernelTable)> + Sync) -> Result<Output> {
        let targets = self.targets.resolve(self.toolchain.triple())?;
        fs::create_dir_all(&self.work_dir).map_err(Error::io(&self.work_dir))?;
        let (inlined, portable, mut table) = in_parallel(&[read], |read| {
            let (module, mut table) = read()?;
            let inlined = targets.contains(&Target::Checked).then(|| module.to_bitcode());
            portable::finish(&module, &mut table)?;
            self.checkpoint(&module, "portable")?;
            Ok((inlined.unwrap_or_default(), module.to_bitcode(), table))
        })?
        .remove(0);
        if table.kernels.is_empty() && table.globals.is_empty() {
            return Ok(Output { image: Vec::new(), table, warnings: Vec::new() });
        }

        let codes = in_parallel(&targets, |target| {
            let module =
                Module::parse(if *target == Target::Checked { &inlined } else { &portable })?;
            let mut table = table.clone();
            let code = match *target {
                Target::Checked => checked::compile(self, &module, &mut table),
                Target::Host(isa) => host::compile(self, &module, &mut table, isa),
                Target::Nvptx(chip) => gpu::nvptx::compile(self, &module, &table, chip),
                Target::Amdgpu(chip) => gpu::amdgpu::compile(self, &module, &table, chip),
            };
            Ok((code?, table))
        })?;
        let mut entries = Vec::new();
        let mut warnings = Vec::new();
        for (target, (code, built)) in targets.iter().zip(&codes) {
            if *target == Target::Checked {
                table.panic_sites.clone_from(&built.panic_sites);
            }
            for (kernel, built) in table.kernels.iter_mut().zip(&built.kernels) {
                kernel.vectorisation.extend_from_slice(&built.vectorisation);
            }
            let triple = target.triple(self.toolchain.triple());
            entries.push(Entry::new(triple, target.arch(), &code.bytes));
            for warning in &code.warnings {
                if !warnings.contains(warning) {
                    warnings.push(warning.clone());
                }
            }
        }
        Ok(Output { image: Image::new(table.clone(), entries).to_bytes(), table, warnings })
    }

    /// Ends a stage: verifies its IR, and writes it out if that was asked for.
    fn checkpoint(&self, module: &Module, stage: &str) -> Result<()> {
        if self.keep_ir {
            let path = self.work_dir.join(format!("{stage}.ll"));
            fs::write(&path, module.to_text()).map_err(Error::io(&path))?;
        }
        module.verify(stage)
    }
}

/// Maps `jobs` on every core, and gives the results in order, or the first error.
fn in_parallel<J: Sync, T: Send>(
    jobs: &[J],
    run: impl Fn(&J) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results: Vec<_> = jobs.iter().map(|_| None).collect();
    let waiting = Mutex::new(jobs.iter().zip(&mut results));
    let work = || {
        while let Some((job, result)) = waiting.lock().ok().and_then(|mut jobs| jobs.next()) {
            *result = Some(run(job));
        }
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let workers: Vec<_> = (0..cores.min(jobs.len())).flat_map(spawn).collect();
        // A worker that panicked has said why, and leaves its job with no result.
        workers.into_iter().for_each(|worker| drop(worker.join()));
    });
    let lost = || Err(Error::Internal("a compiler thread stopped early".into()));
    results.into_iter().map(|result| result.unwrap_or_else(lost)).collect()
}
