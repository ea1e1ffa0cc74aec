//! Builds the kernels.

#[path = "../support/targets.rs"]
mod targets;

fn main() {
    // The stand-ins' second devices need the first three. The last has 64 lanes.
    targets::in_debug(&["cuda", "gfx1100", "gfx12-generic"], &["gfx942"]).build();
}
