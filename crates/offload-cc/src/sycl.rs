//! `offload-sycl`, which runs a SYCL program on Offload, and `offload-spirv`, which builds its kernels for the adapter.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const ADAPTER: &str = "lib/liboffload_sycl.so";

const USAGE: &str = "usage: offload-sycl PROGRAM [ARGUMENT...]

Runs a program from DPC++ 2025.3 on Offload's devices. OFFLOAD_DEVICE chooses one, such as host, checked or cuda:1.";

/// Returns only if the program is not started.
pub(crate) fn launch(mut arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let program = arguments.next().with_context(|| format!("no program is given\n{USAGE}"))?;
    if program == "--help" || program == "-h" {
        return Ok(writeln!(io::stdout(), "{USAGE}")?);
    }
    let adapter = crate::installed(ADAPTER)?;
    ensure!(
        !adapter.as_os_str().as_encoded_bytes().contains(&b','),
        "Unified Runtime cannot load {}, which has a comma; install Offload under another prefix",
        adapter.display()
    );
    let mut command = Command::new(&program);
    // The quotes let the path have a colon.
    command.env(
        "UR_ADAPTERS_FORCE_LOAD",
        OsString::from_iter(["'".as_ref(), adapter.as_os_str(), "'".as_ref()]),
    );
    // DPC++'s own list hides the devices that it does not know, and a selector would be meant for other adapters.
    command.env("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl").env_remove("ONEAPI_DEVICE_SELECTOR");
    // The adapter has a cache of its own.
    let error = command.env("SYCL_CACHE_PERSISTENT", "0").args(arguments).exec();
    Err(error).with_context(|| format!("cannot run {}", program.display()))
}

/// Takes a target and the modules' files, and writes their image to standard output.
pub(crate) fn compile(mut arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let target = arguments.next().context("this program is only for the SYCL adapter to run")?;
    let modules =
        arguments.map(fs::read).collect::<io::Result<Vec<_>>>().context("cannot read a module")?;
    let modules = Vec::from_iter(modules.iter().map(Vec::as_slice));
    let compiled =
        offload_build::compile_spirv(Path::new("sycl"), &modules, target.to_str(), true)?;
    crate::warn(&compiled.warnings);
    Ok(io::stdout().write_all(&compiled.image)?)
}
