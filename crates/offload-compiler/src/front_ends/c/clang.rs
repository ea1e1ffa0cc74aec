//! Finding the user's clang, and having it turn a source file into bitcode.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::headers;
use crate::error::{Error, Result};
use crate::llvm;

const VARIABLE: &str = "OFFLOAD_CLANG";

/// The first clang with the `__scoped_atomic` builtins.
const OLDEST_MAJOR: u32 = 18;

/// NVPTX stands for every device: it has address spaces, and passes each argument whole.
const FLAGS: &[&str] = &[
    "--target=nvptx64-nvidia-cuda",
    "-U__NVPTX__",
    "-U__PTX__",
    "-U__CUDA_ARCH__",
    "-D__OFFLOAD__",
    "-nostdlibinc",
    "-gline-tables-only",
    // Files then keep the names that the user gave them.
    "-fdebug-compilation-dir=.",
    "-fno-discard-value-names",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-strict-aliasing",
    "-fno-color-diagnostics",
    // Complex products and quotients then need no library.
    "-fcx-fortran-rules",
    // As builtins, these become NVIDIA's own function, or intrinsics with two results.
    "-fno-builtin-printf",
    "-fno-builtin-frexp",
    "-fno-builtin-frexpf",
    "-fno-builtin-modf",
    "-fno-builtin-modff",
];

/// Asks for IR that is fit to optimise, and leaves that to the rest of this compiler. It follows the
/// user's flags, because `-O0` would leave out the body of a function that is only `inline`.
const FIT_TO_OPTIMISE: &[&str] = &["-O2", "-Xclang", "-disable-llvm-passes"];

const C: &[&str] = &["-xc"];
const CPP: &[&str] = &["-xc++", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"];

/// A C or C++ file that clang has compiled, for `Compiler::compile_c`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Translation {
    pub(crate) bitcode: Vec<u8>,
    /// The source file and the user's headers that it read.
    pub inputs: Vec<PathBuf>,
    /// clang's warnings as it printed them, or nothing.
    pub warnings: String,
}

/// Whether a file is named as C or C++ is.
pub fn is_c_source(source: &Path) -> bool {
    language_flags(source).is_some()
}

fn language_flags(source: &Path) -> Option<&'static [&'static str]> {
    match source.extension()?.to_str()? {
        "c" => Some(C),
        "cpp" | "cc" | "cxx" | "c++" | "C" => Some(CPP),
        _ => None,
    }
}

fn language_of(source: &Path) -> Result<&'static [&'static str]> {
    language_flags(source).ok_or_else(|| {
        let source = source.display();
        Error::Source(format!(
            "{source} is not named as C or C++ is: end it in .c, .cpp, .cc or .cxx"
        ))
    })
}

pub(crate) fn translate(source: &Path, flags: &[OsString], work_dir: &Path) -> Result<Translation> {
    language_of(source)?;
    fs::File::open(source).map_err(Error::io(source))?;
    translate_with(&find(llvm::major_version())?, source, flags, work_dir)
}

pub(super) fn translate_with(
    clang: &Path,
    source: &Path,
    flags: &[OsString],
    work_dir: &Path,
) -> Result<Translation> {
    let language = language_of(source)?;
    fs::create_dir_all(work_dir).map_err(Error::io(work_dir))?;
    let directory = tempfile::tempdir_in(work_dir).map_err(Error::io(work_dir))?;
    let [include, bitcode, rule] =
        ["include", "out.bc", "out.d"].map(|name| directory.path().join(name));
    headers::write(&include)?;

    let mut command = Command::new(clang);
    command.args(FLAGS).args(language).args(flags).args(FIT_TO_OPTIMISE);
    command.arg("-isystem").arg(&include);
    command.args(["-c", "-emit-llvm", "-MMD", "-MT", "out", "-MF"]).arg(&rule);
    command.arg("-o").arg(&bitcode).arg(not_an_option(source));
    let output = command.stdin(Stdio::null()).output().map_err(Error::io(clang))?;
    // The directory is gone by the time anyone reads this.
    let said = String::from_utf8_lossy(&output.stderr)
        .replace(&*include.to_string_lossy(), "<offload>")
        .trim_end()
        .to_owned();
    match output.status.success() {
        true => {}
        false if said.is_empty() => {
            return Err(Error::Toolchain(format!("{} failed: {}", clang.display(), output.status)));
        }
        false => return Err(Error::Source(said)),
    }
    Ok(Translation {
        bitcode: fs::read(&bitcode).map_err(Error::io(&bitcode))?,
        inputs: prerequisites(&fs::read(&rule).map_err(Error::io(&rule))?),
        warnings: said,
    })
}

/// clang takes `-name` for an option, and `@name` for a file of them.
fn not_an_option(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(path),
        _ => path.into(),
    }
}

/// The clang that the user chose, or else the newest whose bitcode LLVM `newest` can read.
fn find(newest: u32) -> Result<PathBuf> {
    let wanted = format!("C kernels need a clang from version {OLDEST_MAJOR} to {newest}");
    let check = |clang: &Path| match major_version(clang)? {
        major if major < OLDEST_MAJOR => Err(format!("is clang {major}, which is too old")),
        major if major > newest => Err(format!(
            "is clang {major}, which is newer than this Rust toolchain's LLVM {newest}"
        )),
        major => Ok(major),
    };
    if let Some(clang) = env::var_os(VARIABLE).filter(|name| !name.is_empty()).map(PathBuf::from) {
        check(&clang).map_err(|why| {
            Error::Toolchain(format!("{wanted}, and {VARIABLE}={} {why}", clang.display()))
        })?;
        return Ok(clang);
    }

    let plain = check(Path::new("clang"));
    let newer = plain.as_ref().map_or(OLDEST_MAJOR, |major| major + 1)..=newest;
    let mut numbered = newer.rev().map(|major| PathBuf::from(format!("clang-{major}")));
    match (numbered.find(|clang| check(clang).is_ok()), plain) {
        (Some(clang), _) => Ok(clang),
        (None, Ok(_)) => Ok("clang".into()),
        (None, Err(why)) => Err(Error::Toolchain(format!(
            "{wanted}, and `clang` {why}; install `clang-{newest}`, or set {VARIABLE} to one"
        ))),
    }
}

fn major_version(clang: &Path) -> Result<u32, String> {
    version_after("clang version ", clang)?.ok_or_else(|| "is not clang".into())
}

/// The major version that a tool of LLVM's prints after `label`.
pub(super) fn version_after(label: &str, tool: &Path) -> Result<Option<u32>, String> {
    let output = Command::new(tool).arg("--version").stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("cannot be run: {cause}"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let version = text.split_once(label).and_then(|(_, rest)| rest.split('.').next());
    Ok(version.and_then(|major| major.parse().ok()))
}

/// The files after the target of a Makefile rule, as clang escapes them.
fn prerequisites(mut rule: &[u8]) -> Vec<PathBuf> {
    let mut words = vec![Vec::new()];
    while !rule.is_empty() {
        let (byte, rest) = match rule {
            [b'\\', b'\n', rest @ ..] | [b' ' | b'\n', rest @ ..] => (None, rest),
            [b'\\', byte @ (b' ' | b'#'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => {
                (Some(*byte), rest)
            }
            _ => (Some(rule[0]), &rule[1..]),
        };
        match (byte, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
        rule = rest;
    }
    let files = words.into_iter().filter(|word| !word.is_empty()).skip(1);
    files.map(|word| OsString::from_vec(word).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_gives_back_its_paths() {
        let files = prerequisites("out: a\\ b/é.c \\\n  c\\#$$:.h\n".as_bytes());
        assert_eq!(files, [Path::new("a b/é.c"), Path::new("c#$:.h")]);
    }
}
