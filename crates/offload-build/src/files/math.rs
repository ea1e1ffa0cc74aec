//! The library behind `<math.h>`: the code that Rust kernels use, as bitcode.
//!
//! A nested Cargo builds it from sources that this crate embeds, so it needs no checkout. It takes
//! `libm` from where the build of this crate left it.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use offload_compiler::RustcVersion;

use super::compile::Setting;
use crate::nested::{Build, UNOPTIMISED};
use crate::script::digest;

/// The file that the build leaves beside its manifest.
const BITCODE: &str = "library.bc";

/// Each file by its path in the package that is built, besides those of `offload-math`.
const FILES: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("math/package.toml")),
    ("exports.rs", include_str!("math/exports.rs")),
    ("opencl.rs", include_str!("math/opencl.rs")),
    ("math/Cargo.toml", include_str!("math/math.toml")),
];

/// `host` is the triple of the rustc that has `version`.
pub(super) fn library(
    setting: &Setting,
    version: &RustcVersion,
    host: &str,
) -> Result<Vec<u8>, String> {
    static BUILDING: Mutex<()> = Mutex::new(());
    let _building = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);

    let key = digest((version, FILES, offload_math::SOURCES, UNOPTIMISED));
    let cached = setting.cache_dir.as_ref().map(|dir| dir.join(format!("math-{key}.cache")));
    if let Some(bitcode) = cached.as_deref().and_then(read) {
        return Ok(bitcode);
    }
    let bitcode = build(setting, host)
        .map_err(|why| format!("cannot build the library for <math.h>: {why}"))?;
    // With no cache, the next compilation is only slower.
    _ = cached.map(|path| write(&path, &bitcode));
    Ok(bitcode)
}

/// A cached file is the bitcode's digest, and then the bitcode.
fn read(path: &Path) -> Option<Vec<u8>> {
    let file = fs::read(path).ok()?;
    let (stated, bitcode) = file.split_first_chunk::<16>()?;
    (stated == digest(bitcode).as_bytes()).then(|| bitcode.into())
}

fn write(path: &Path, bitcode: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, [digest(bitcode).as_bytes(), bitcode].concat())
}

fn build(setting: &Setting, host: &str) -> io::Result<Vec<u8>> {
    let package = tempfile::tempdir()?;
    let root = package.path();
    let math =
        offload_math::SOURCES.iter().map(|(name, text)| (root.join("math/src").join(name), text));
    for (path, text) in FILES.iter().map(|(name, text)| (root.join(name), text)).chain(math) {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)?;
    }

    // It starts in the caller's directory, whose configuration says where crates come from.
    let build = Build {
        cargo: &setting.cargo,
        manifest: &root.join("Cargo.toml"),
        target_dir: &root.join("target"),
        rustflags: &UNOPTIMISED,
        options: vec!["--target".into(), host.into()],
    };
    let mut cargo = build.command();
    // rustc runs beside the manifest. A whole path might have a comma, which ends this option.
    cargo.arg(format!("--emit=llvm-bc={BITCODE}"));
    // This leaves the bitcode as it is, and spares rustc making machine code of it.
    let output = cargo.arg("-Clinker-plugin-lto").env("RUSTC", &setting.rustc).output();
    let cargo = setting.cargo.display();
    let output = output.map_err(|why| io::Error::other(format!("cannot run {cargo}: {why}")))?;
    if !output.status.success() {
        return Err(io::Error::other(format!(
            "{}\nIt needs the `libm` crate, which `cargo info libm@0.2` downloads.",
            String::from_utf8_lossy(&output.stderr).trim_end()
        )));
    }
    fs::read(root.join(BITCODE))
}
