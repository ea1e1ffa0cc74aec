//! Kernels whose image the tests of `cargo offload inspect` read. They find lines by their comments.

use offload_kernel::prelude::*;

/// This file.
pub const SOURCE: &str = include_str!("lib.rs");

/// How often [`permute`] has met each value.
#[global]
pub static SEEN: [Slot<u32>; 4] = [const { Slot::new(0) }; 4];

/// Has only contiguous accesses.
#[kernel]
pub fn scale(factor: f32, x: &[f32], y: &[Slot<f32>]) {
    let i = thread::global_index().x;
    y[i].set(factor * x[i]);
}

/// Has one of each slow operation.
#[kernel(block = 64)]
pub fn permute(order: &[u32], x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    let other = order[t] as usize;
    tile[t].set(x[other]); // gather
    block::sync();
    let value = tile[t].get() ^ tile[0].get();
    y[other].set(value); // scatter
    SEEN[value as usize % 4].fetch_add(1); // scalar
}

/// Has each slow operation that comes with advice.
#[kernel(block = 64)]
pub fn tally(width: usize, order: &[u32], x: &[u32], y: &[Slot<u32>]) {
    let (t, mut counts) = (thread::index().x, [0u32; 16]);
    for k in 0..width {
        let apart = x[(t * width + k) * width]; // strided
        let chosen = x[order[k * 64 + t] as usize]; // looked up
        counts[(apart ^ chosen) as usize % 16] += 1; // spill
    }
    y[t].set(counts[t % 16]);
}

/// Has no use for lanes, which is no cause for a warning.
#[kernel(block = 1)]
pub fn reduce(x: &[f32], sum: &[Slot<f32>]) {
    sum[0].set(x.iter().sum());
}
