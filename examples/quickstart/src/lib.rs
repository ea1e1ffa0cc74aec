//! The quickstart's kernels.

use offload_kernel::prelude::*;

/// Sets `y` to `a * x + y`.
#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: &[Slot<f32>]) {
    let i = thread::global_index().x;
    if i < y.len() {
        y[i].set(a.mul_add(x[i], y[i].get()));
    }
}

/// Adds up each run of 256 elements of `x`, as a tree in shared memory.
#[kernel(block = 256)]
pub fn block_sums(x: &[f32], sums: &[Slot<f32>]) {
    let tile: &[Slot<f32>; 256] = block::shared();
    let t = thread::index().x;
    tile[t].set(x.get(thread::global_index().x).copied().unwrap_or(0.0));
    let mut step = 128;
    while step > 0 {
        block::sync();
        if t < step {
            tile[t].set(tile[t].get() + tile[t + step].get());
        }
        step /= 2;
    }
    if t == 0 {
        sums[block::index().x].set(tile[0].get());
    }
}
