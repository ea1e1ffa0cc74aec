//! Gathers the manual's Rust: kernels for the library, and the rest for the test.

mod pages;
#[path = "../support/targets.rs"]
mod targets;

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use pages::Block;

/// The signature of the function around a fragment: the variables that any fragment may assume.
const FRAGMENT: &str = "(
    device: Device,
    queue: Queue,
    [mut x, mut y, mut z]: [Buffer<f32>; 3],
    (n, value, input, ptx): (usize, u32, Vec<f32>, &[u8]),
) -> Result<(), Box<dyn Error>>";

fn main() {
    let (mut kernels, mut fragments) = (String::new(), String::new());
    println!("cargo::rerun-if-changed={}", pages::root().join("docs").display());
    let blocks = pages::all().into_iter().flat_map(|page| {
        println!("cargo::rerun-if-changed={}", page.path.display());
        page.blocks("rust")
    });
    for (number, Block { place, code }) in blocks.enumerate() {
        if code.contains("#[kernel") {
            // Fragments use the README's.
            let code = code.replace("\nfn saxpy", "\npub fn saxpy");
            writeln!(kernels, "mod block_{number} {{ // {place}\nuse super::*;\n{code}}}")
                .and_then(|()| writeln!(kernels, "pub use block_{number}::*;"))
        } else {
            writeln!(fragments, "fn block_{number}{FRAGMENT} {{ // {place}\n{code}Ok(()) }}")
        }
        .unwrap();
    }

    let directory = env::var_os("OUT_DIR").expect("Cargo sets it");
    // A fragment includes that image, and is never run.
    let image = ("scale.image", String::new());
    for (name, source) in [("kernels.rs", kernels), ("fragments.rs", fragments), image] {
        let path = Path::new(&directory).join(name);
        // An unchanged file keeps its time, so that nothing is built again.
        if fs::read_to_string(&path).ok().as_ref() != Some(&source) {
            fs::write(&path, source).expect("`OUT_DIR` is writable");
        }
    }
    targets::in_debug(&[], &["cuda", "gfx942"]).build();
}
