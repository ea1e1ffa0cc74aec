//! The pipeline: a front end, the portable form, and then each target.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, slice};

use offload_core::image::KernelTable;

use crate::error::{Error, Result};
use crate::front_ends::c::{self, Translation};
use crate::front_ends::ptx::{self, Ptx};
use crate::front_ends::rust::{self, Instance, Libraries, Program, Roots, Survey};
use crate::llvm::Module;
use crate::settings::Settings;
use crate::stages::{self, Finished, Output};
use crate::targets::{Input, Selected, Targets};
use crate::toolchain::Toolchain;
use crate::{parallel, portable, units};

/// One compilation's settings.
#[derive(Debug)]
pub struct Compiler {
    settings: Settings,
    targets: Targets,
}

/// A crate, as the device build left it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RustCrate {
    /// Its bitcode, or an `rlib` with that. It has line tables, and no LLVM pass has run on it.
    pub path: PathBuf,
    /// The `rlib` of each crate below it.
    pub dependencies: Vec<PathBuf>,
    /// Starts the symbols of the functions that describe its kernels and variables.
    pub prefix: String,
    /// The instances to compile too.
    pub instances: Vec<Instance>,
    /// Whether it is a package's library, whose own kernels may have a copy of another crate's `#[global]`.
    pub is_library: bool,
}

impl Compiler {
    /// Temporary files go under `work_dir`.
    pub fn new(toolchain: Toolchain, targets: Targets, work_dir: &Path) -> Self {
        Self { settings: Settings::new(toolchain, work_dir.into()), targets }
    }

    /// Whether to leave the IR of each stage in the work directory, as `.ll` files.
    #[must_use]
    pub fn keep_ir(mut self, keep_ir: bool) -> Self {
        self.settings.keep_ir = keep_ir;
        self
    }

    /// Whether the code for the host, NVIDIA and AMD has line tables, for profilers.
    #[must_use]
    pub fn line_tables(mut self, line_tables: bool) -> Self {
        self.settings.has_lines = line_tables;
        self
    }

    /// Whether a debugger can follow Rust kernels on the checked device. Their bitcode must have full debug information.
    #[must_use]
    #[doc(hidden)]
    pub fn for_debugger(mut self, is_debugged: bool) -> Self {
        self.settings.is_debugged = is_debugged;
        self
    }

    /// Makes reports, the checked device's and the vectoriser's, name files under `root` from there.
    #[must_use]
    pub fn source_root(mut self, root: Option<&Path>) -> Self {
        self.settings.source_root = root.map(Into::into);
        self
    }

    /// Keeps the code of Rust kernels there, for later compilations by the same program.
    #[must_use]
    #[doc(hidden)]
    pub fn cache_dir(mut self, directory: &Path) -> Self {
        self.settings.cache_dir = Some(directory.into());
        self
    }

    /// Compiles the kernels described by the functions whose symbols start with `prefix`.
    ///
    /// `bitcode` is a whole Rust program with line tables, on which no LLVM pass has run.
    pub fn compile_rust(&self, bitcode: &[u8], prefix: &str) -> Result<Output> {
        let roots = Roots { prefix, instances: &[], copies_globals: true };
        self.compile_by_units(|| Ok(Module::parse(bitcode)?.to_bitcode()), &[], roots)
    }

    /// Says what one build of a crate has for devices. `path` and `prefix` are as in a [`RustCrate`].
    #[doc(hidden)]
    pub fn survey(&self, path: &Path, prefix: &str) -> Result<Survey> {
        parallel::on_deep_stack(|| Survey::of(&rust::bitcode_in(path)?, prefix))
    }

    /// Compiles the kernels of a crate, for `offload_build::kernels`.
    #[doc(hidden)]
    pub fn compile_crate(&self, own: &RustCrate) -> Result<Output> {
        let roots = Roots {
            prefix: &own.prefix,
            instances: &own.instances,
            copies_globals: own.is_library,
        };
        self.compile_by_units(|| rust::bitcode_in(&own.path), &own.dependencies, roots)
    }

    fn compile_by_units(
        &self,
        bitcode: impl Fn() -> Result<Vec<u8>> + Sync,
        dependencies: &[PathBuf],
        roots: Roots<'_>,
    ) -> Result<Output> {
        let selected = self.targets.with_later(self.start()?, self.settings.toolchain.triple())?;
        let compile = |is_debugged| {
            let settings = Settings { is_debugged, ..self.settings.clone() };
            parallel::on_deep_stack(|| {
                let libraries = Libraries::new(&settings.toolchain, bitcode()?, dependencies)?;
                units::compile(&settings, &selected, Program::read(libraries, roots)?)
            })
        };
        if !self.settings.is_debugged
            || selected.iter().all(|it| it.target.input() != Input::Inlined)
        {
            return compile(false);
        }
        // What is kept for a debugger takes room, and may be something that no device can compute.
        compile(true).or_else(|error| {
            let mut output = compile(false)?;
            output
                .warnings
                .push(format!("a debugger cannot see these kernels. Built for one, {error}"));
            Ok(output)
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
        self.compile_c_files(slice::from_ref(file), math)
    }

    /// The same for several files, which are linked.
    #[doc(hidden)]
    pub fn compile_c_files(
        &self,
        files: &[Translation],
        math: impl Fn() -> Result<Vec<u8>, String> + Sync,
    ) -> Result<Output> {
        let files = Vec::from_iter(files.iter().map(|file| &*file.bitcode));
        self.compile_whole(|warnings| c::read(&self.settings, &files, &math, warnings))
    }

    /// Compiles the target regions of an OpenMP program, for `offload-cc`. `math` is as for C.
    ///
    /// `files` are the bitcode of its device code, and `clang` compiles the runtime that they call.
    #[doc(hidden)]
    pub fn compile_openmp(
        &self,
        files: &[&[u8]],
        clang: &Path,
        heap_bytes: u64,
        math: impl Fn() -> Result<Vec<u8>, String> + Sync,
    ) -> Result<Output> {
        self.start()?;
        let runtime = c::openmp::translate_runtime(clang, heap_bytes, &self.settings.work_dir)?;
        self.compile_whole(|warnings| {
            c::openmp::read(&self.settings, files, &runtime.bitcode, &math, warnings)
        })
    }

    /// Compiles the kernels of some SPIR-V modules, which are linked. `math` is as for C.
    ///
    /// If `are_ranged`, they are for [SYCL's launches](offload_core::abi::ranged). `OFFLOAD_LLVM_SPIRV` names a translator
    /// to run instead of searching.
    #[doc(hidden)]
    pub fn compile_spirv(
        &self,
        modules: &[&[u8]],
        are_ranged: bool,
        math: impl Fn() -> Result<Vec<u8>, String> + Sync,
    ) -> Result<Output> {
        self.start()?;
        let files = modules.iter().map(|code| c::spirv::translate(code, &self.settings.work_dir));
        let files = files.collect::<Result<Vec<_>>>()?;
        let files = Vec::from_iter(files.iter().map(Vec::as_slice));
        self.compile_whole(|warnings| {
            c::spirv::read(&self.settings, &files, are_ranged, &math, warnings)
        })
    }

    /// Compiles the kernels of a PTX file, for `offload_build::PtxKernels`. `math` is as for C.
    #[doc(hidden)]
    pub fn compile_ptx(
        &self,
        file: &Ptx,
        math: impl Fn() -> Result<Vec<u8>, String> + Sync,
    ) -> Result<Output> {
        self.compile_whole(|warnings| ptx::read(&self.settings, file, &math, warnings))
    }

    /// `read` is a front end, which gives inlined kernels and may add warnings.
    fn compile_whole(
        &self,
        read: impl Fn(&mut Vec<String>) -> Result<(Module, KernelTable)> + Sync,
    ) -> Result<Output> {
        let (settings, selected, warnings) =
            (&self.settings, self.start()?, Mutex::new(Vec::new()));
        let (finished, data) = parallel::on_deep_stack(|| {
            let (module, mut table) =
                read(&mut warnings.lock().unwrap_or_else(PoisonError::into_inner))?;
            let data = portable::data::take_out(&module);
            table.filled = data.iter().map(|(symbol, _)| symbol.clone()).collect();
            Ok((Finished::new(settings, &module, table, &selected)?, data))
        })?;
        let (mut table, mut warnings) =
            (finished.table.clone(), warnings.into_inner().unwrap_or_default());
        if table.kernels.is_empty() && table.globals.is_empty() {
            return Ok(Output { image: Vec::new(), table, warnings });
        }

        let built = parallel::map(&selected, |&selected| {
            let generated = finished.generate(settings, selected)?;
            Ok((selected.target.link(settings, &[&generated.code])?, generated))
        })?;
        let (linked, generated): (Vec<_>, Vec<_>) = built.into_iter().unzip();
        generated.iter().for_each(|generated| generated.add_to(&mut table, &mut warnings));
        Ok(Output {
            image: stages::image(settings, &table, &selected, &linked, &data),
            table,
            warnings,
        })
    }

    fn start(&self) -> Result<Vec<Selected>> {
        let Settings { toolchain, work_dir, .. } = &self.settings;
        let selected = self.targets.resolve(toolchain.triple())?;
        fs::create_dir_all(work_dir).map_err(Error::io(work_dir))?;
        Ok(selected)
    }
}
