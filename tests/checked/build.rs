//! Builds the kernels, for the checked device too, whatever the profile and the targets.
#![allow(unsafe_code)]

use std::env;

fn main() {
    let others = env::var("OFFLOAD_TARGETS").ok().filter(|list| !list.is_empty());
    let targets = format!("checked,{}", others.as_deref().unwrap_or("host,cuda,amdgpu"));
    // SAFETY: the script has one thread.
    unsafe { env::set_var("OFFLOAD_TARGETS", targets) };
    offload_build::kernels();
}
