//! Builds the kernels.

#[path = "../support/targets.rs"]
mod targets;

fn main() {
    // NVIDIA's and AMD's code for them all would take minutes. The GPU bundle has it, and the instance tests have some as PTX.
    targets::in_debug(&[], &[]).build();
}
