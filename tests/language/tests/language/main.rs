//! Runs the package's kernels on the best device, and compares them with native Rust.

mod blocks;
mod cases;
mod panics;
mod random;

use std::env;
use std::process::Command;

use offload::{Device, Queue};

fn start() -> (Device, Queue) {
    let device = Device::best().unwrap();
    let queue = device.queue().unwrap();
    (device, queue)
}

/// The other tests use the best instruction set. This runs them again with each lesser one.
#[test]
#[cfg(target_arch = "x86_64")]
fn lesser_instruction_sets_agree() {
    let has_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    for isa in ["x86-64"].into_iter().chain(has_v3.then_some("x86-64-v3")) {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--skip", "lesser_instruction_sets_agree"])
            .envs([("OFFLOAD_DEVICE", "host"), ("OFFLOAD_HOST_ISA", isa)])
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{isa}: {}\n{}",
            output.status,
            String::from_utf8_lossy(&output.stdout)
        );
    }
}
