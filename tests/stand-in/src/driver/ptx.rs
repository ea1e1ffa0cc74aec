//! Compiles the PTX that the driver is given, with Offload's front end for it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use offload_core::image::Image;

/// The image of each module that this process has loaded.
static IMAGES: Mutex<BTreeMap<Vec<u8>, &Image<'static>>> = Mutex::new(BTreeMap::new());

/// `target` is the same in every call.
pub(super) fn image_of(ptx: &[u8], target: &str) -> io::Result<&'static Image<'static>> {
    let mut images = IMAGES.lock().expect("no panic");
    if let Some(image) = images.get(ptx) {
        return Ok(image);
    }
    let image = Image::parse(compile(ptx, target)?.leak()).map_err(io::Error::other)?;
    Ok(images.entry(ptx.into()).or_insert(Box::leak(Box::new(image))))
}

/// The cache is emptied when the compiler changes. Processes that want the same image take turns.
fn compile(ptx: &[u8], target: &str) -> io::Result<Vec<u8>> {
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(ptx);
    let path = |ending| Path::new(env!("CACHE")).join(format!("{digest:016x}-{target}.{ending}"));
    let turn = File::create(path("lock"))?;
    turn.lock()?;
    if !path("image").exists() {
        fs::write(path("ptx"), ptx)?;
        let mut compiler = Command::new(env!("COMPILER"));
        compiler.arg(target).args([path("ptx"), path("unfinished")]).env_remove("LD_PRELOAD");
        let output =
            compiler.envs([("RUSTC", env!("RUSTC")), ("CARGO", env!("CARGO"))]).output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
        }
        fs::rename(path("unfinished"), path("image"))?;
    }
    fs::read(path("image"))
}
