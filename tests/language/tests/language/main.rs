//! Runs the package's kernels on the best device, and compares them with native Rust.

mod blocks;
mod cases;
mod cells;
mod low_bits;
mod random;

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
