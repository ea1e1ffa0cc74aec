//! Kernels whose threads work together.

pub mod atomics;
pub mod lanes;

use offload_kernel::prelude::*;

/// This thread's number in a grid of one row of blocks.
fn number() -> usize {
    let size = block::size();
    block::index().x * size.x * size.y * size.z + thread::rank()
}
