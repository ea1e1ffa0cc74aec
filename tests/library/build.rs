//! Builds the kernels.

#[path = "../support/targets.rs"]
mod targets;

fn main() {
    targets::in_debug(targets::SOME_GPUS).build();
}
