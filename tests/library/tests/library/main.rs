//! Compares each kernel with the same Rust run natively, or with a sequential model.

mod assembly;
mod cooperation;
mod ecosystem;
mod macros;
mod maths;
mod panics;
mod prints;
mod targets;

use offload_stand_in::Driver;
use offload_test_support::start;

offload_test_support::again_on_other_devices!();

#[test]
#[ignore = "slow; run by `cargo xtask vendor-checks`"]
fn again_as_ptx() {
    Driver::run_again_on(&[Driver::CUDA_13]);
}

#[test]
#[ignore = "slow; run by `cargo xtask vendor-checks`"]
fn again_as_checked_ptx() {
    Driver::run_again_on(&[Driver::CUDA_CHECKED]);
}
