//! Compares kernels whose threads work together with sequential models.

mod atomics;
mod lanes;

use offload_test_support::start;

fn values(len: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.u32(..)).collect()
}
