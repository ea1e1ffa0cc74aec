//! The targets of the large test packages, for their build scripts.

use std::env;

use offload_build::Kernels;

/// CI and `cargo xtask` set it, for the checks that read or run more code than `cargo test` does.
const MORE: &str = "OFFLOAD_TEST_MORE_TARGETS";

/// A debug build has the host's instruction sets that this machine runs, the checked device and `gpus`. With [`MORE`] it also
/// has SPIR-V and `more_gpus`. A release build has the default targets, which take long to compile.
pub(crate) fn in_debug(gpus: &[&str], more_gpus: &[&str]) -> Kernels {
    println!("cargo::rerun-if-env-changed={MORE}");
    let is_debug = env::var_os("PROFILE").is_some_and(|it| it == "debug");
    if !is_debug || env::var_os("OFFLOAD_TARGETS").is_some() {
        return Kernels::new();
    }
    let mut targets = [&[host(), "checked"], gpus].concat();
    if env::var_os(MORE).is_some() {
        targets.extend(more_gpus.iter().chain(&["spirv"]));
    }
    Kernels::new().targets(&targets.join(","))
}

fn host() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    if env::var_os("TARGET") == env::var_os("HOST") && !is_x86_feature_detected!("avx512f") {
        return "x86-64,x86-64-v3";
    }
    "host"
}
