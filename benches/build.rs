//! Builds the kernels.

#[path = "../tests/support/targets.rs"]
mod targets;

fn main() {
    targets::in_debug(&[], &["cuda", "gfx942"]).build();
}
