//! Instances of another crate's kernels and of this one's, on every device.

mod closures;
mod generics;
mod huge;
mod parts;

use offload_test_support::start;

offload::kernels!();
offload_test_support::again_on_other_devices!();

#[test]
#[cfg(not(offload_device))]
#[ignore = "slow; run by `cargo xtask vendor-checks`"]
fn again_on_each_stand_in() {
    use offload_stand_in::Driver;
    Driver::run_again_on(&Driver::ALL);
    Driver::run_again_on(&[Driver::CUDA_CHECKED]);
}
