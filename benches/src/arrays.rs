//! Kernels over vectors and matrices.

use offload_kernel::prelude::*;

use crate::BLOCK;

/// Sets `y` to a sparse matrix times `x`, with a thread to each row. The matrix is in CSR form.
#[kernel(block = BLOCK)]
pub fn spmv(row_starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &[Slot<f32>]) {
    let row = thread::global_index().x;
    if row < y.len() {
        let mut sum = 0.0;
        for k in row_starts[row] as usize..row_starts[row + 1] as usize {
            sum = values[k].mul_add(x[columns[k] as usize], sum);
        }
        y[row].set(sum);
    }
}

/// Combines one value from each thread as a tree, and gives every thread the result.
fn across_block(scratch: &[Slot<f32>; BLOCK], own: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let t = thread::index().x;
    scratch[t].set(own);
    block::sync();
    let mut stride = BLOCK / 2;
    while stride > 0 {
        if t < stride {
            scratch[t].set(combine(scratch[t].get(), scratch[t + stride].get()));
        }
        block::sync();
        stride /= 2;
    }
    let result = scratch[0].get();
    block::sync();
    result
}

/// The softmax of each row, with a block to each row.
#[kernel(block = BLOCK)]
pub fn softmax(width: usize, input: &[f32], output: &[Slot<f32>]) {
    let scratch = block::shared();
    let start = block::index().x * width;
    let (input, output) = (&input[start..start + width], &output[start..start + width]);
    let own_columns = || (thread::index().x..width).step_by(BLOCK);

    let peak = own_columns().map(|i| input[i]).fold(f32::NEG_INFINITY, f32::max);
    let peak = across_block(scratch, peak, f32::max);
    let mut sum = 0.0;
    for i in own_columns() {
        let weight = (input[i] - peak).exp();
        output[i].set(weight);
        sum += weight;
    }
    let scale = 1.0 / across_block(scratch, sum, |a, b| a + b);
    for i in own_columns() {
        output[i].set(output[i].get() * scale);
    }
}

/// One step of a bitonic sort: orders keys that are `distance` apart, up and down in alternate
/// runs of length `run`. Both are powers of two, and the grid covers `keys` exactly.
#[kernel(block = BLOCK)]
pub fn bitonic(run: usize, distance: usize, keys: &[Slot<u32>]) {
    let i = thread::global_index().x;
    let partner = i ^ distance;
    if partner > i {
        let (a, b) = (keys[i].get(), keys[partner].get());
        let (first, second) =
            if i & run == 0 { (a.min(b), a.max(b)) } else { (a.max(b), a.min(b)) };
        keys[i].set(first);
        keys[partner].set(second);
    }
}

/// Mixes each key for many rounds, each of which needs the one before.
#[kernel(block = BLOCK)]
pub fn hash(rounds: u32, keys: &[u32], digests: &[Slot<u32>]) {
    let i = thread::global_index().x;
    if i < digests.len() {
        let mut state = keys[i];
        for round in 0..rounds {
            state = (state ^ (state >> 15)).wrapping_mul(2_246_822_519);
            state = state.rotate_left(13).wrapping_add(round);
        }
        digests[i].set(state);
    }
}

/// Sets `c` to `a * b` with no tiles and no declared block. All are `n` by `n` and row-major.
#[kernel]
pub fn matmul_naive(n: usize, a: &[f32], b: &[f32], c: &[Slot<f32>]) {
    let (column, row) = (thread::global_index().x, thread::global_index().y);
    if column < n && row < n {
        let mut sum = 0.0;
        for k in 0..n {
            sum = a[row * n + k].mul_add(b[k * n + column], sum);
        }
        c[row * n + column].set(sum);
    }
}
