//! Builds the kernels.

#[path = "../tests/support/targets.rs"]
mod targets;

fn main() {
    targets::in_debug(targets::SOME_GPUS).build();
}
