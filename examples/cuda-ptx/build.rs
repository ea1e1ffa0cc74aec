//! Compiles the PTX for every device.

fn main() {
    offload_build::PtxKernels::new("src/dense.ptx").build("dense.image");
}
