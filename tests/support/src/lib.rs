//! What the packages that test kernels share.

pub mod commands;

use std::env;
use std::process::Command;

use offload::{Device, Queue};

/// The best device, and a queue on it.
pub fn start() -> (Device, Queue) {
    let device = Device::best().unwrap();
    let queue = device.queue().unwrap();
    (device, queue)
}

/// The device for kernels that a GPU need not run: OpenCL's if that is the best, and else the host.
pub fn host_or_opencl() -> Device {
    let best = Device::best().unwrap();
    if best.info().platform == "opencl" { best } else { Device::host().unwrap() }
}

/// Whether an error is that of an OpenCL device for a kernel that recurses.
pub fn refuses_recursion(device: &Device, error: &offload::Error) -> bool {
    device.info().platform == "opencl" && error.to_string().contains("it recurses")
}

/// Adds tests that run the program's other tests again, where they do not run by default.
#[macro_export]
macro_rules! again_on_other_devices {
    () => {
        #[test]
        #[cfg(target_arch = "x86_64")]
        #[cfg_attr(few_targets, ignore = "needs OFFLOAD_TEST_MORE_TARGETS=1, which CI sets")]
        fn again_with_lesser_instruction_sets() {
            let has_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
            for isa in ["x86-64"].into_iter().chain(has_v3.then_some("x86-64-v3")) {
                $crate::run_again(&[("OFFLOAD_DEVICE", "host"), ("OFFLOAD_HOST_ISA", isa)]);
            }
        }

        #[test]
        #[cfg(debug_assertions)]
        fn again_on_the_checked_device() {
            for lanes in ["32", "64"] {
                $crate::run_again(&[
                    ("OFFLOAD_DEVICE", "checked"),
                    ("OFFLOAD_CHECKED_LANES", lanes),
                ]);
            }
        }
    };
}

/// Runs this program's tests, but for those named `again_...`, with more variables.
pub fn run_again(variables: &[(&str, &str)]) {
    let mut command = Command::new(env::current_exe().unwrap());
    let output =
        command.args(["--skip", "again_"]).envs(variables.iter().copied()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "with {variables:?}: {}\n{printed}", output.status);
}
