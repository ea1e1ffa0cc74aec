//! The targets of the large test packages, for their build scripts.

use std::env;

use offload_build::Kernels;

/// A debug build has the host's instruction sets that this machine runs, the checked device, SPIR-V and `gpus`. A release
/// build has the default targets, which take long to compile.
pub(crate) fn in_debug(gpus: &[&str]) -> Kernels {
    let is_debug = env::var_os("PROFILE").is_some_and(|it| it == "debug");
    if is_debug && env::var_os("OFFLOAD_TARGETS").is_none() {
        Kernels::new().targets(&[&[host(), "checked", "spirv"], gpus].concat().join(","))
    } else {
        Kernels::new()
    }
}

/// NVIDIA's, and three of AMD's seven chips, with 32 and 64 lanes among them.
#[allow(dead_code, reason = "each script has its own copy")]
pub(crate) const SOME_GPUS: &[&str] = &["cuda", "gfx942", "gfx1100", "gfx12-generic"];

fn host() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    if env::var_os("TARGET") == env::var_os("HOST") && !is_x86_feature_detected!("avx512f") {
        return "x86-64,x86-64-v3";
    }
    "host"
}
