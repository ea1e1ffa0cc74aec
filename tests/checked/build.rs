//! Builds the kernels, for the checked device too, whatever the profile and the targets.

fn main() {
    offload_build::Kernels::new().add_targets("checked").build();
}
