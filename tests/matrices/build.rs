//! Builds the kernels.

#[path = "../support/targets.rs"]
mod targets;

fn main() {
    // Each of these has a matrix unit of its own.
    targets::in_debug(&[], &["cuda", "gfx90a", "gfx942", "gfx1100", "gfx12-generic"]).build();
}
