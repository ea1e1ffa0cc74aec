//! Compares tiles and matrix products with plain loops.

mod numbers;
mod products;
mod tiles;

use offload_stand_in::Driver;
use offload_test_support::start;

offload_test_support::again_on_other_devices!();

#[test]
#[ignore = "slow, and needs OFFLOAD_TEST_MORE_TARGETS=1; run by `cargo xtask vendor-checks`"]
fn again_as_ptx() {
    Driver::run_again_on(&[Driver::CUDA_13]);
}
