//! The pipeline: a front end, the portable form, and then each target.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fs, thread};

use offload_core::image::{Data, Entry, Image, KernelTable};

use crate::error::{Error, Result};
use crate::front_ends::c::{self, Translation};
use crate::front_ends::ptx::{self, Ptx};
use crate::front_ends::rust;
use crate::llvm::Module;
use crate::portable;
use crate::settings::Settings;
use crate::targets::{Code, Input, Selected, Targets};
use crate::toolchain::Toolchain;

/// LLVM's passes recurse over large functions.
const STACK_BYTES: usize = 64 << 20;

/// One compilation's settings.
#[derive(Debug)]
pub struct Compiler {
    settings: Settings,
    targets: Targets,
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

impl Compiler {
    /// Temporary files go under `work_dir`.
    pub fn new(toolchain: Toolchain, targets: Targets, work_dir: &Path) -> Self {
        let settings =
            Settings { toolchain, work_dir: work_dir.into(), keep_ir: false, source_root: None };
        Self { settings, targets }
    }

    /// Whether to leave the IR of each stage in the work directory, as `.ll` files.
    #[must_use]
    pub fn keep_ir(mut self, keep_ir: bool) -> Self {
        self.settings.keep_ir = keep_ir;
        self
    }

    /// Makes reports, the checked device's and the vectoriser's, name files under `root` from there.
    #[must_use]
    pub fn source_root(mut self, root: Option<&Path>) -> Self {
        self.settings.source_root = root.map(Into::into);
        self
    }

    /// Compiles the kernels described by the functions whose symbols start with `prefix`.
    ///
    /// `bitcode` is a whole Rust program with line tables, on which no LLVM pass has run.
    pub fn compile_rust(&self, bitcode: &[u8], prefix: &str) -> Result<Output> {
        self.compile(|| {
            let module = Module::parse(bitcode)?;
            let table = rust::read(&self.settings, &module, prefix)?;
            Ok((module, table))
        })
    }

    /// Has clang compile a C or C++ file, with Offload's headers and some more `flags`.
    ///
    /// `OFFLOAD_CLANG` names a clang to run instead of searching.
    #[doc(hidden)]
    pub fn translate_c(&self, source: &Path, flags: &[OsString]) -> Result<Translation> {
        c::translate(source, flags, &self.settings.work_dir)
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
        self.compile_with_warnings(|warnings| {
            c::read(&self.settings, &file.bitcode, &math, warnings)
        })
    }

    /// Compiles the kernels of a PTX file, for `offload_build::PtxKernels`. `math` is as for C.
    #[doc(hidden)]
    pub fn compile_ptx(
        &self,
        file: &Ptx,
        math: impl Fn() -> Result<Vec<u8>, String> + Sync,
    ) -> Result<Output> {
        self.compile_with_warnings(|warnings| ptx::read(&self.settings, file, &math, warnings))
    }

    fn compile_with_warnings(
        &self,
        read: impl Fn(&mut Vec<String>) -> Result<(Module, KernelTable)> + Sync,
    ) -> Result<Output> {
        let warnings = Mutex::new(Vec::new());
        let mut output =
            self.compile(|| read(&mut warnings.lock().unwrap_or_else(PoisonError::into_inner)))?;
        output.warnings.splice(..0, warnings.into_inner().unwrap_or_default());
        Ok(output)
    }

    /// `read` is a front end, which gives inlined kernels.
    fn compile(&self, read: impl Fn() -> Result<(Module, KernelTable)> + Sync) -> Result<Output> {
        let Settings { toolchain, work_dir, .. } = &self.settings;
        let selected = self.targets.resolve(toolchain.triple())?;
        fs::create_dir_all(work_dir).map_err(Error::io(work_dir))?;
        let wants_inlined = selected.iter().any(|it| it.target.input() == Input::Inlined);
        let (inlined, portable, table, data) = in_parallel(&[read], |read| {
            let (module, mut table) = read()?;
            let data = portable::data::take_out(&module);
            table.filled = data.iter().map(|(symbol, _)| symbol.clone()).collect();
            let inlined = if wants_inlined { module.to_bitcode() } else { Vec::new() };
            portable::finish(&module, &mut table)?;
            self.settings.checkpoint(&module, "portable")?;
            Ok((inlined, module.to_bitcode(), table, data))
        })?
        .remove(0);
        if table.kernels.is_empty() && table.globals.is_empty() {
            return Ok(Output { image: Vec::new(), table, warnings: Vec::new() });
        }

        let built = in_parallel(&selected, |&Selected { target, arch }| {
            let module = Module::parse(match target.input() {
                Input::Inlined => &inlined,
                Input::Portable => &portable,
            })?;
            let mut table = table.clone();
            Ok((target.compile(&self.settings, &module, &mut table, arch)?, table))
        })?;
        Ok(self.assemble(table, &selected, &built, &data))
    }

    /// Makes the image, with what each target has added to its copy of the table.
    fn assemble(
        &self,
        mut table: KernelTable,
        selected: &[Selected],
        built: &[(Code, KernelTable)],
        data: &[(String, Vec<u8>)],
    ) -> Output {
        let (mut entries, mut warnings) = (Vec::new(), Vec::new());
        for (Selected { target, arch }, (code, own_table)) in selected.iter().zip(built) {
            if target.input() == Input::Inlined {
                table.panic_sites.clone_from(&own_table.panic_sites);
            }
            for (kernel, own) in table.kernels.iter_mut().zip(&own_table.kernels) {
                kernel.vectorisation.extend_from_slice(&own.vectorisation);
            }
            let triple = target.triple(self.settings.toolchain.triple());
            entries.push(Entry::new(triple, arch, &code.bytes));
            for warning in &code.warnings {
                if !warnings.contains(warning) {
                    warnings.push(warning.clone());
                }
            }
        }
        let data = data.iter().map(|(symbol, bytes)| Data::new(symbol, bytes)).collect();
        Output {
            image: Image::new(table.clone(), entries).with_data(data).to_bytes(),
            table,
            warnings,
        }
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
