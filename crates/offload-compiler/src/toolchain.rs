//! Finding LLVM and the linker in a Rust toolchain, and linking with them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::error::{Error, Result};
use crate::llvm;

const LLVM_VARIABLE: &str = "OFFLOAD_LLVM_LIBRARY";

/// Where LLVM, the linker and the compiler builtins are.
#[derive(Clone, Debug)]
pub struct Toolchain {
    triple: String,
    llvm: PathBuf,
    linker: PathBuf,
    /// The standard library's directory for `triple`.
    libraries: PathBuf,
}

impl Toolchain {
    /// Finds them in the sysroot of `rustc`, for host code that runs on `triple`, and loads LLVM.
    ///
    /// `OFFLOAD_LLVM_LIBRARY` names a library to load instead of the sysroot's.
    pub fn of_rustc(rustc: &Path, triple: &str) -> Result<Self> {
        let paths = run(Command::new(rustc).args(["--print", "sysroot", "--print", "host-tuple"]))
            .map_err(Error::Toolchain)?;
        let (sysroot, host) = paths.trim_end().rsplit_once('\n').unwrap_or_default();
        let lib = Path::new(sysroot).join("lib");
        Ok(Self {
            llvm: load_llvm(&lib)?,
            triple: triple.into(),
            linker: lib.join("rustlib").join(host).join("bin/rust-lld"),
            libraries: lib.join("rustlib").join(triple).join("lib"),
        })
    }

    pub(crate) fn triple(&self) -> &str {
        &self.triple
    }

    pub(crate) fn llvm(&self) -> &Path {
        &self.llvm
    }

    /// The directory of the standard library's archives.
    pub(crate) fn libraries(&self) -> &Path {
        &self.libraries
    }

    /// Makes a shared object that holds the builtins it calls, such as 128-bit division.
    pub(crate) fn link_for_host(
        &self,
        objects: &[&[u8]],
        has_lines: bool,
        work_dir: &Path,
    ) -> Result<Vec<u8>> {
        let builtins = largest_file(&self.libraries, "libcompiler_builtins-", ".rlib");
        let builtins = builtins.ok_or_else(|| {
            let triple = &self.triple;
            Error::Toolchain(format!(
                "the standard library for `{triple}` is missing; run `rustup target add {triple}`"
            ))
        })?;
        let flags = ["--exclude-libs=ALL", "--gc-sections", "-Bsymbolic", "-znow"];
        let mut arguments: Vec<&OsStr> = flags.map(OsStr::new).into();
        arguments.push(OsStr::new(if has_lines { "--eh-frame-hdr" } else { "--strip-debug" }));
        // The builtins name it in their unwind tables, and never unwind.
        arguments.extend([OsStr::new("--defsym=rust_eh_personality=0"), builtins.as_ref()]);
        self.link(objects, &arguments, work_dir)
    }

    pub(crate) fn link_for_amdgpu(&self, objects: &[&[u8]], work_dir: &Path) -> Result<Vec<u8>> {
        self.link(objects, &[OsStr::new("--no-undefined")], work_dir)
    }

    fn link(&self, objects: &[&[u8]], arguments: &[&OsStr], work_dir: &Path) -> Result<Vec<u8>> {
        if !self.linker.exists() {
            return Err(Error::Toolchain(format!(
                "Offload links kernels with {}, which is missing; install Rust with rustup",
                self.linker.display()
            )));
        }
        let directory = tempfile::tempdir_in(work_dir).map_err(Error::io(work_dir))?;
        let output = directory.path().join("out.so");
        let mut command = Command::new(&self.linker);
        // Entries are linked side by side, and each is small.
        command.current_dir(&directory).args([
            "-flavor",
            "gnu",
            "--threads=1",
            "-shared",
            "-o",
            "out.so",
        ]);
        for (index, object) in objects.iter().enumerate() {
            let name = format!("{index}.o");
            fs::write(directory.path().join(&name), object).map_err(Error::io(directory.path()))?;
            command.arg(name);
        }
        command.args(arguments);
        run(&mut command).map_err(Error::Internal)?;
        fs::read(&output).map_err(Error::io(&output))
    }
}

fn load_llvm(lib: &Path) -> Result<PathBuf> {
    let help = format!(
        "install Rust with rustup, whose toolchains include it, or set {LLVM_VARIABLE} to the \
         LLVM library that your rustc uses (`rustc -vV` gives its version)"
    );
    let path = match env::var_os(LLVM_VARIABLE).filter(|path| !path.is_empty()) {
        Some(path) => PathBuf::from(path),
        // The smaller files of that name are linker scripts.
        None => largest_file(lib, "libLLVM", "").ok_or_else(|| {
            let lib = lib.display();
            Error::Toolchain(format!("Offload needs LLVM, and {lib} has no libLLVM; {help}"))
        })?,
    };
    llvm::load(&path).map_err(|cause| {
        Error::Toolchain(format!("cannot load LLVM from {}: {cause}; {help}", path.display()))
    })?;
    Ok(path)
}

fn largest_file(directory: &Path, start: &str, end: &str) -> Option<PathBuf> {
    let matches = |name: &str| name.starts_with(start) && name.ends_with(end);
    fs::read_dir(directory)
        .ok()?
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(matches))
        .map(|entry| entry.path())
        .max_by_key(|path| path.metadata().map_or(0, |file| file.len()))
}

fn run(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|cause| format!("cannot run {program}: {cause}"))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr)))
    }
}
