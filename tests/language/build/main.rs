//! Writes the random kernels, and builds all of the package's kernels.

mod random;
#[path = "../../support/targets.rs"]
mod targets;

use std::path::Path;
use std::{env, fs};

/// The seeds of the random kernels, as `FIRST..END`.
const SEEDS: &str = "OFFLOAD_TEST_SEEDS";

fn main() {
    println!("cargo::rerun-if-env-changed={SEEDS}");
    let seeds = env::var(SEEDS).unwrap_or("0..16".into());
    let parse = |(first, end): (&str, &str)| Some(first.parse().ok()?..end.parse().ok()?);
    let seeds = seeds.split_once("..").and_then(parse).expect("the seeds are written `FIRST..END`");
    let directory = env::var_os("OUT_DIR").expect("Cargo sets it");
    let path = Path::new(&directory).join("random.rs");
    let source = random::source(seeds);
    // An unchanged file keeps its time, so that nothing is built again.
    if fs::read_to_string(&path).ok().as_ref() != Some(&source) {
        fs::write(&path, source).expect("`OUT_DIR` is writable");
    }
    targets::in_debug(&["cuda"], &["gfx942", "gfx1100"]).add_targets("checked").build();
}
