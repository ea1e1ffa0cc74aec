//! Builds the kernels.

#[path = "../support/targets.rs"]
mod targets;

fn main() {
    // Each of AMD's chips has a matrix unit of its own.
    targets::in_debug(&["cuda", "amdgpu"]).build();
}
