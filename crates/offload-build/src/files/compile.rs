//! From a [`Job`] to its image.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use offload_compiler::{Compiler, Ptx, RustcVersion, Toolchain};

use super::{Compiled, Job, Language, math};
use crate::script;

/// What differs between a build script and another program.
pub(super) struct Setting {
    pub(super) rustc: PathBuf,
    pub(super) cargo: PathBuf,
    /// The triple that loads the image, unless that is rustc's own.
    target: Option<String>,
    checked_by_default: bool,
    /// There is none for a user with no home.
    pub(super) cache_dir: Option<PathBuf>,
}

fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}

impl Setting {
    pub(super) fn standalone(job: &Job) -> Self {
        let users = || xdg::BaseDirectories::with_prefix("offload").get_cache_home();
        Self {
            rustc: path_in("RUSTC").unwrap_or("rustc".into()),
            cargo: path_in("CARGO").unwrap_or("cargo".into()),
            target: None,
            checked_by_default: true,
            cache_dir: job.cache_dir.clone().or_else(users),
        }
    }

    pub(super) fn of_build_script(job: &Job) -> Self {
        let own = || Path::new(&script::variable("OUT_DIR")).join("offload");
        Self {
            target: Some(script::text("TARGET")),
            checked_by_default: env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some(),
            cache_dir: Some(job.cache_dir.clone().unwrap_or_else(own)),
            ..Self::standalone(job)
        }
    }
}

pub(super) fn run(
    job: &Job,
    language: Language<'_>,
    setting: &Setting,
) -> Result<Compiled, String> {
    let targets = job.targets.resolve(setting.checked_by_default)?;
    let version = rustc_version(&setting.rustc)?;
    let host = version.field("host").unwrap_or_default();
    let triple = setting.target.as_deref().unwrap_or(host);

    let scratch = tempfile::tempdir().map_err(|why| format!("no temporary directory: {why}"))?;
    let kept = setting.cache_dir.as_ref().filter(|_| script::keeps_ir());
    let kept = kept.map(|cache| cache.join("ir").join(job.source.file_name().unwrap_or_default()));
    let toolchain =
        Toolchain::of_rustc(&setting.rustc, triple).map_err(|error| error.to_string())?;
    let compiler = Compiler::new(toolchain, targets, kept.as_deref().unwrap_or(scratch.path()))
        .keep_ir(kept.is_some())
        .line_tables(script::wants_line_tables(false))
        .source_root(Some(Path::new(".")));
    let math = || math::library(setting, &version, host);
    let (output, mut warnings, inputs) = match language {
        Language::C { flags, linked } => {
            let sources = [&job.source].into_iter().chain(linked);
            let files = sources.map(|source| compiler.translate_c(source, flags));
            let files = files.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
            let said = files.iter().map(|file| file.warnings.clone()).filter(|it| !it.is_empty());
            let inputs = files.iter().flat_map(|file| file.inputs.clone());
            (compiler.compile_c_files(&files, math), said.collect(), inputs.collect())
        }
        Language::OpenMp { objects, clang, heap_bytes } => {
            let read = |path: &PathBuf| {
                fs::read(path).map_err(|why| format!("cannot read {}: {why}", path.display()))
            };
            let files = objects.iter().map(read).collect::<Result<Vec<_>, _>>()?;
            let files = Vec::from_iter(files.iter().map(Vec::as_slice));
            (compiler.compile_openmp(&files, clang, heap_bytes, math), Vec::new(), objects.into())
        }
        Language::Ptx { kernels, keep_going } => {
            let mut file = Ptx::default();
            file.bytes = read_ptx(&job.source)
                .map_err(|why| format!("cannot read {}: {why}", job.source.display()))?;
            (file.path, file.kernels, file.keep_going) =
                (job.source.clone(), kernels.into(), keep_going);
            (compiler.compile_ptx(&file, math), Vec::new(), vec![job.source.clone()])
        }
        Language::Spirv { modules, are_ranged } => {
            (compiler.compile_spirv(modules, are_ranged, math), Vec::new(), Vec::new())
        }
    };
    warnings.extend(kept.map(|directory| format!("the kernels' IR is in {}", directory.display())));
    match output {
        Ok(output) => {
            warnings.extend(output.warnings);
            Ok(Compiled { image: output.image, warnings, inputs })
        }
        // A warning often says why.
        Err(error) => Err([vec![error.to_string()], warnings].concat().join("\n\n")),
    }
}

/// Reads no more than shows that a file is too large.
fn read_ptx(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(Ptx::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

fn rustc_version(rustc: &Path) -> Result<RustcVersion, String> {
    RustcVersion::of(rustc).map_err(|why| {
        format!(
            "kernels are compiled with the LLVM of a Rust toolchain from rustup, and {} cannot be run: {why}",
            rustc.display()
        )
    })
}
