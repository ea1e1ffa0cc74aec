//! Runs the float functions in kernels, on the best device.

mod approximations;
mod methods;

/// Seeded pseudo-random bits.
fn random(mut state: u64) -> impl FnMut() -> u64 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state ^ state >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

/// A number from -1 to 1.
fn signed_unit(bits: u64) -> f64 {
    bits as i64 as f64 / -(i64::MIN as f64)
}

/// The other tests use the best instruction set. This runs them again with each lesser one.
#[test]
#[cfg(target_arch = "x86_64")]
fn lesser_instruction_sets_agree() {
    let has_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    for isa in ["x86-64"].into_iter().chain(has_v3.then_some("x86-64-v3")) {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        tests.args(["--skip", "lesser_instruction_sets_agree"]);
        tests.envs([("OFFLOAD_DEVICE", "host"), ("OFFLOAD_HOST_ISA", isa)]);
        let output = tests.output().unwrap();
        assert!(output.status.success(), "{isa}: {}", String::from_utf8_lossy(&output.stdout));
    }
}
