//! Builds the kernels.

use std::env;

fn main() {
    // NVIDIA's and AMD's code for them all would take minutes. The GPU bundle has it, and the instance tests have some as PTX.
    if env::var_os("PROFILE").is_some_and(|it| it == "debug")
        && env::var_os("OFFLOAD_TARGETS").is_none()
    {
        offload_build::Kernels::new().targets("host,checked,spirv").build();
    } else {
        offload_build::kernels();
    }
}
