//! Has a child process build an image from SPIR-V, and keeps that for later runs.
#![allow(unsafe_code)]

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs, io, path};

use offload::DeviceInfo;
use offload_core::image::Image;
use offload_foreign::Cache;

use crate::release;

const CACHE_VARIABLE: &str = "OFFLOAD_SYCL_CACHE";
const TRANSLATOR_VARIABLE: &str = "OFFLOAD_LLVM_SPIRV";

/// The programs that build, by whole paths, since the program may change its directory.
pub(crate) struct Tools {
    compiler: PathBuf,
    /// With none, the compiler searches.
    translator: Option<PathBuf>,
}

pub(crate) static TOOLS: LazyLock<Tools> = LazyLock::new(|| {
    let beside = |library: PathBuf, path: &str| path::absolute(library.with_file_name(path)).ok();
    let compiler =
        release::loaded("liboffload_sycl.so").and_then(|own| beside(own, "offload/offload-spirv"));
    // DPC++'s own knows all the extensions that it uses.
    let of_dpcpp =
        || beside(release::loader()?, "../bin/compiler/llvm-spirv").filter(|path| path.exists());
    let chosen =
        env::var_os(TRANSLATOR_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    Tools {
        compiler: compiler.unwrap_or("offload-spirv".into()),
        translator: chosen.or_else(of_dpcpp),
    }
});

/// The name in `OFFLOAD_TARGETS` of just the code that a device needs.
fn target_of(device: &DeviceInfo) -> &str {
    match &*device.platform {
        "host" | "amdgpu" => &device.arch,
        "opencl" => "spirv",
        platform => platform,
    }
}

/// Gives the image and the compiler's warnings, or else its errors.
pub(crate) fn build(device: &DeviceInfo, modules: &[&[u8]]) -> Result<(Vec<u8>, String), String> {
    let (target, cache) = (target_of(device), Cache::from_env(CACHE_VARIABLE, "sycl"));
    let key = key(target, modules);
    if let Some(image) = cache.as_ref().and_then(|cache| cache.get(&key)) {
        return Ok((image, String::new()));
    }
    let (image, log) = run(target, modules)?;
    // With no cache, the next run is only slower.
    _ = cache.map(|cache| cache.put(&key, &image));
    Ok((image, log))
}

fn key(target: &str, modules: &[&[u8]]) -> Vec<u8> {
    let edition = |tool: &Path| {
        tool.metadata().ok().map(|facts| (facts.len(), facts.mtime(), facts.mtime_nsec()))
    };
    let Tools { compiler, translator } = &*TOOLS;
    let tools = (edition(compiler), translator, translator.as_deref().map(edition));
    // The checked device's reports name files from there.
    let folder = env::current_dir().ok().filter(|_| target == "checked");
    let lengths = Vec::from_iter(modules.iter().map(|code| code.len()));
    [
        format!("{:?}", (target, tools, folder, env::var_os("OFFLOAD_LINE_TABLES"), lengths))
            .as_bytes(),
        &modules.concat(),
    ]
    .concat()
}

fn run(target: &str, modules: &[&[u8]]) -> Result<(Vec<u8>, String), String> {
    let no_file = |why: io::Error| format!("cannot use a temporary file: {why}");
    let (folder, mut command) =
        (tempfile::tempdir().map_err(no_file)?, Command::new(&TOOLS.compiler));
    let [image, log] = ["image", "log"].map(|name| folder.path().join(name));
    command
        .arg(target)
        .envs(TOOLS.translator.as_ref().map(|path| (TRANSLATOR_VARIABLE, path)))
        .stdin(Stdio::null());
    command
        .stdout(File::create(&image).map_err(no_file)?)
        .stderr(File::create(&log).map_err(no_file)?);
    for (number, code) in modules.iter().enumerate() {
        let file = folder.path().join(format!("{number}.spv"));
        fs::write(&file, code).map_err(no_file)?;
        command.arg(file);
    }
    // A program may ignore `SIGCHLD`. The compiler must not, and its own status is then lost, so the image tells how it went.
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGCHLD, libc::SIG_DFL))) };
    let status = command
        .spawn()
        .map_err(|why| format!("cannot run {}: {why}", TOOLS.compiler.display()))?
        .wait();
    let (image, log) = (
        fs::read(image).map_err(no_file)?,
        String::from_utf8_lossy(&fs::read(log).map_err(no_file)?).into_owned(),
    );
    match status {
        _ if Image::parse(&image).is_ok() => Ok((image, log)),
        Ok(status) if status.code().is_none() => {
            Err(format!("{log}Offload's compiler ended with {status}"))
        }
        _ => Err(log),
    }
}
