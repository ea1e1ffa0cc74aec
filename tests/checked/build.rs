//! Builds the kernels, for the checked device too, whatever the profile and the targets.

#[path = "../support/targets.rs"]
mod targets;

fn main() {
    targets::in_debug(&[], &["cuda", "gfx942"]).add_targets("checked").build();
}
