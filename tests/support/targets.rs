//! The targets of the large test packages, for their build scripts.

use std::env;
use std::path::Path;

use offload_build::Kernels;

/// CI and `cargo xtask` set it, for the checks that take too long in a plain `cargo test`.
const MORE: &str = "OFFLOAD_TEST_MORE_TARGETS";

/// The tests run on the best device, so a machine with one of these files needs that target.
const OWN_GPUS: [(&str, &str); 3] =
    [("/dev/nvidiactl", "cuda"), ("/dev/kfd", "amdgpu"), ("/dev/dri/renderD128", "spirv")];

/// A debug build has this machine's best instruction set and its GPUs, the checked device and `gpus`. With [`MORE`] it also has
/// the lesser instruction sets, SPIR-V and `more_gpus`. A release build has the default targets, which take long to compile.
pub(crate) fn in_debug(gpus: &[&str], more_gpus: &[&str]) -> Kernels {
    println!("cargo::rerun-if-env-changed={MORE}");
    let is_debug = env::var_os("PROFILE").is_some_and(|it| it == "debug");
    if !is_debug || env::var_os("OFFLOAD_TARGETS").is_some() {
        return Kernels::new();
    }
    let host = instruction_sets();
    let mut targets = if env::var_os(MORE).is_some() {
        [host, &["checked", "spirv"], gpus, more_gpus].concat()
    } else {
        // The tests that need more are then ignored.
        println!("cargo::rustc-cfg=few_targets");
        [&host[..1], &["checked"], gpus].concat()
    };
    targets.extend(OWN_GPUS.iter().filter(|(file, _)| Path::new(file).exists()).map(|it| it.1));
    Kernels::new().targets(&targets.join(","))
}

/// Those that the tests can run, from the best.
fn instruction_sets() -> &'static [&'static str] {
    #[cfg(target_arch = "x86_64")]
    if env::var_os("TARGET") == env::var_os("HOST") {
        let has_v4 = is_x86_feature_detected!("avx512vl");
        let has_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        return &["x86-64-v4", "x86-64-v3", "x86-64"]
            [usize::from(!has_v4) + usize::from(!has_v3)..];
    }
    &["host"]
}
