//! Finding Khronos's translator, and having it turn SPIR-V into bitcode.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::error::{Error, Result};
use crate::front_ends::c::clang;
use crate::llvm;

const VARIABLE: &str = "OFFLOAD_LLVM_SPIRV";

/// The oldest that has been tried.
const OLDEST_MAJOR: u32 = 15;

pub(crate) fn translate(code: &[u8], work_dir: &Path) -> Result<Vec<u8>> {
    let translator = find(llvm::major_version())?;
    let directory = tempfile::tempdir_in(work_dir).map_err(Error::io(work_dir))?;
    let [input, bitcode] = ["in.spv", "out.bc"].map(|name| directory.path().join(name));
    fs::write(&input, code).map_err(Error::io(&input))?;

    let mut command = Command::new(&translator);
    command.args(["-r", "--spirv-target-env=SPV-IR"]).arg(&input).arg("-o").arg(&bitcode);
    let output = command.stdin(Stdio::null()).output().map_err(Error::io(&translator))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        // What follows is a stack trace.
        let reason = said.split("PLEASE").next().unwrap_or_default().trim();
        return Err(Error::Source(format!(
            "{} cannot read the SPIR-V module ({}): {reason}\n   = help: `spirv-val` says whether the module is valid. \
             If it is, set {VARIABLE} to the translator of the compiler that made it",
            translator.display(),
            output.status,
        )));
    }
    fs::read(&bitcode).map_err(Error::io(&bitcode))
}

/// The translator that the user chose, or else the first whose bitcode LLVM `newest` can read.
fn find(newest: u32) -> Result<PathBuf> {
    let wanted = format!(
        "SPIR-V is read with Khronos's `llvm-spirv`, from version {OLDEST_MAJOR} to {newest}"
    );
    let check = |translator: &Path| match major_version(translator)? {
        major if (OLDEST_MAJOR..=newest).contains(&major) => Ok(()),
        major => Err(format!("is version {major}")),
    };
    if let Some(chosen) = env::var_os(VARIABLE).filter(|name| !name.is_empty()).map(PathBuf::from) {
        let explain =
            |why| Error::Toolchain(format!("{wanted}, and {VARIABLE}={} {why}", chosen.display()));
        return check(&chosen).map_err(explain).map(|()| chosen);
    }
    let Err(why) = check(Path::new("llvm-spirv")) else { return Ok("llvm-spirv".into()) };
    let mut numbered =
        (OLDEST_MAJOR..=newest).rev().map(|major| PathBuf::from(format!("llvm-spirv-{major}")));
    numbered.find(|translator| check(translator).is_ok()).ok_or_else(|| {
        Error::Toolchain(format!(
            "{wanted}, and that {why}; install one, such as conda-forge's `llvm-spirv-19`, or set {VARIABLE} to one"
        ))
    })
}

fn major_version(translator: &Path) -> Result<u32, String> {
    clang::version_after("LLVM version ", translator)?
        .ok_or_else(|| "is not that translator".into())
}
