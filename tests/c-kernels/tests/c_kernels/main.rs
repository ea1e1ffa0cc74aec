//! Kernels in C and C++. They are compiled as the tests run, so that nothing else needs clang.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod building;
mod elsewhere;
mod faults;
mod programs;
mod runs;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use offload_build::CKernels;

/// The files under `kernels/`.
const FILES: [&str; 5] = ["basics.c", "blocks.c", "extensions.cpp", "maths.cpp", "objects.cpp"];

/// Names a directory of those files' images, for a process that runs tests again.
const IMAGES_VARIABLE: &str = "OFFLOAD_TEST_C_IMAGES";

/// The host, and the second device of each stand-in driver. `gfx942` has 64 lanes.
const TARGETS: &str = "host,checked,cuda,spirv,gfx942,gfx12-generic";

fn source(file: &str) -> PathBuf {
    Path::new("kernels").join(file)
}

fn builder(source: impl AsRef<Path>) -> CKernels {
    CKernels::new(source).cache_dir(Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-kernels"))
}

/// The image of one of [`FILES`].
fn image(file: &str) -> &'static [u8] {
    // A failure is kept too, so that each test does not compile the file again.
    static IMAGES: [OnceLock<Result<Vec<u8>, String>>; FILES.len()] =
        [const { OnceLock::new() }; _];
    let image = IMAGES[FILES.iter().position(|known| *known == file).unwrap()].get_or_init(|| {
        if let Some(directory) = env::var_os(IMAGES_VARIABLE) {
            return fs::read(Path::new(&directory).join(file)).map_err(|error| error.to_string());
        }
        let compiled = builder(source(file)).targets(TARGETS).compile();
        let compiled = compiled.map_err(|error| error.to_string())?;
        let mut unexpected = compiled.warnings.into_iter().filter(|it| !it.contains("`fibonacci`"));
        unexpected.next().map_or(Ok(compiled.image), Err)
    });
    image.as_ref().unwrap_or_else(|error| panic!("{error}"))
}

/// The number of the line that ends in this comment.
fn line_of(file: &str, comment: &str) -> u32 {
    let text = fs::read_to_string(source(file)).unwrap();
    text.lines().position(|line| line.ends_with(&format!("/* {comment} */"))).unwrap() as u32 + 1
}
