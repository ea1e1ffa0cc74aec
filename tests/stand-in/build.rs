//! This script is also the stand-in's compiler of PTX: `SCRIPT TARGET PTX IMAGE`.
//!
//! A driver must not hold LLVM, so it compiles in a child process. Cargo can build no other program for
//! a library's use, and it runs this one again whenever the compiler changes.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    if let [_, target, ptx, image] = &Vec::from_iter(env::args())[..] {
        let cache = Path::new(image).parent().ok_or("the image is in no folder")?;
        let compiled =
            offload_build::PtxKernels::new(ptx).targets(target).cache_dir(cache).compile();
        return Ok(fs::write(image, compiled.map_err(|error| error.to_string())?.image)?);
    }
    let cache = Path::new(&env::var("OUT_DIR")?).join("images");
    if cache.exists() {
        fs::remove_dir_all(&cache)?;
    }
    fs::create_dir(&cache)?;
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=COMPILER={}", env::current_exe()?.display());
    println!("cargo::rustc-env=CACHE={}", cache.display());
    println!("cargo::rustc-env=RUSTC={}", env::var("RUSTC")?);
    Ok(())
}
