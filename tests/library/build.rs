//! Builds the kernels.

#[path = "../support/targets.rs"]
mod targets;

fn main() {
    // The first of AMD's is the second device of the latest stand-in.
    targets::in_debug(&["cuda"], &["gfx12-generic", "gfx942"]).build();
}
