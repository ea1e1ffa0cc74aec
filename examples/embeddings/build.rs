//! Builds the kernels.

fn main() {
    offload_build::kernels();
}
