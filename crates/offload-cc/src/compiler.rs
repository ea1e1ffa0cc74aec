//! Finding clang and flang.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

/// The calls that a compiler makes of an OpenMP runtime change with each major version.
const VERSION: u32 = 22;

/// What a compiler runs to pack and to link device code, and Debian's package of each.
const TOOLS: [(&str, &str); 2] =
    [("clang-linker-wrapper", "clang-tools"), ("llvm-offload-binary", "llvm")];

/// The program called `name`, of the right version. `OFFLOAD_CLANG` or `OFFLOAD_FLANG` names one instead of searching.
pub(crate) fn find(name: &str) -> Result<PathBuf> {
    let variable = format!("OFFLOAD_{}", name.to_uppercase());
    let wanted = format!("OpenMP on Offload needs {name} {VERSION}");
    let (program, folder) = match env::var_os(&variable).filter(|path| !path.is_empty()) {
        Some(path) => {
            let context = || format!("{wanted}, and {variable} names {}", path.display());
            examine(name, path.as_ref()).with_context(context)?
        }
        None => examine(name, format!("{name}-{VERSION}").as_ref())
            .or_else(|_| examine(name, name.as_ref()))
            .map_err(|why| {
                anyhow!("{wanted}, and `{name}`: {why:#}; install `{name}-{VERSION}`, or set {variable} to one")
            })?,
    };
    for (tool, package) in TOOLS {
        ensure!(
            folder.join(tool).exists(),
            "{wanted} with its `{tool}`, which {} lacks; install `{package}-{VERSION}`",
            folder.display()
        );
    }
    Ok(program)
}

/// Gives a program that is fit, and the folder of its tools.
fn examine(name: &str, program: &Path) -> Result<(PathBuf, PathBuf)> {
    let mut command = Command::new(program);
    // It may be this program under another name, which would search again without end.
    command.arg("--version").env(crate::driver::ASKING, "1").stdin(Stdio::null());
    let output = command.output().context("it cannot be run")?;
    let text = String::from_utf8_lossy(&output.stdout);
    let after = |words: &str| Some(text.split_once(words)?.1.lines().next().unwrap_or_default());
    let version =
        after(&format!("{name} version ")).with_context(|| format!("it is not {name}"))?;
    let major = version.split('.').next().unwrap_or_default();
    ensure!(major == VERSION.to_string(), "it is {name} {major}");
    Ok((program.into(), after("InstalledDir: ").unwrap_or_default().into()))
}
