//! The benchmarks' kernels, written as for a GPU: one element per thread, shared memory and
//! barriers, and nothing tuned for a CPU.
//!
//! They say `mul_add` wherever an OpenCL compiler fuses a multiplication and an addition.

mod arrays;
mod images;
pub mod suite;

use offload_kernel::prelude::*;

pub use arrays::{bitonic, hash, matmul_naive, softmax, spmv};
pub use images::{AMBIENT, LIGHT, Sphere, convolution, raycast, sepia};

/// Threads per block in the one-dimensional kernels.
pub const BLOCK: usize = 256;

/// Does nothing.
#[kernel]
pub fn empty() {}

/// Sets `y` to `a * x + y`.
#[kernel(block = BLOCK)]
pub fn saxpy(a: f32, x: &[f32], y: &[Slot<f32>]) {
    let i = thread::global_index().x;
    if i < y.len() {
        y[i].set(a.mul_add(x[i], y[i].get()));
    }
}

/// Sums each block's elements as a tree in shared memory.
#[kernel(block = BLOCK)]
pub fn reduce(x: &[f32], partial: &[Slot<f32>]) {
    let sums: &[Slot<f32>; BLOCK] = block::shared();
    let (t, i) = (thread::index().x, thread::global_index().x);
    sums[t].set(if i < x.len() { x[i] } else { 0.0 });
    block::sync();
    let mut stride = BLOCK / 2;
    while stride > 0 {
        if t < stride {
            sums[t].set(sums[t].get() + sums[t + stride].get());
        }
        block::sync();
        stride /= 2;
    }
    if t == 0 {
        partial[block::index().x].set(sums[0].get());
    }
}

/// Sets `c` to `a * b`. All are `n` by `n` and row-major, and `n` is a multiple of 16.
#[kernel(block = (16, 16))]
pub fn matmul(n: usize, a: &[f32], b: &[f32], c: &[Slot<f32>]) {
    let tile_a: &[[Slot<f32>; 16]; 16] = block::shared();
    let tile_b: &[[Slot<f32>; 16]; 16] = block::shared();
    let t = thread::index();
    let (column, row) = (thread::global_index().x, thread::global_index().y);
    let mut sum = 0.0;
    for base in (0..n).step_by(16) {
        tile_a[t.y][t.x].set(a[row * n + base + t.x]);
        tile_b[t.y][t.x].set(b[(base + t.y) * n + column]);
        block::sync();
        for (left, right) in tile_a[t.y].iter().zip(tile_b) {
            sum = left.get().mul_add(right[t.x].get(), sum);
        }
        block::sync();
    }
    c[row * n + column].set(sum);
}

/// Each block moves one tile of 32 by 32, and `n` is a multiple of 32.
#[kernel(block = (32, 8))]
pub fn transpose(n: usize, input: &[f32], output: &[Slot<f32>]) {
    // The extra column avoids bank conflicts on a GPU.
    let tile: &[[Slot<f32>; 33]; 32] = block::shared();
    let t = thread::index();
    let (x0, y0) = (block::index().x * 32, block::index().y * 32);
    for j in (0..32).step_by(8) {
        tile[t.y + j][t.x].set(input[(y0 + t.y + j) * n + x0 + t.x]);
    }
    block::sync();
    for j in (0..32).step_by(8) {
        output[(x0 + t.y + j) * n + y0 + t.x].set(tile[t.x][t.y + j].get());
    }
}

/// The five-point mean over the interior of an `n` by `n` grid. The border is not written.
#[kernel(block = (32, 8))]
pub fn stencil(n: usize, input: &[f32], output: &[Slot<f32>]) {
    let (x, y) = (thread::global_index().x, thread::global_index().y);
    if x > 0 && x < n - 1 && y > 0 && y < n - 1 {
        let i = y * n + x;
        output[i].set(0.2 * (input[i] + input[i - 1] + input[i + 1] + input[i - n] + input[i + n]));
    }
}

/// Each block counts bytes in its own bins, and then adds those to the grid's.
#[kernel(block = BLOCK)]
pub fn histogram(data: &[u8], bins: &[Slot<u32>]) {
    let (own, t): (&[Slot<u32>; BLOCK], _) = (block::shared(), thread::index().x);
    own[t].set(0);
    block::sync();
    for i in grid::stride(data.len()) {
        own[usize::from(data[i])].fetch_add(1);
    }
    block::sync();
    bins[t].fetch_add(own[t].get());
}

/// Escape counts over [-2, 1) by [-1.5, 1.5). The trip count differs from pixel to pixel.
#[kernel(block = (16, 16))]
pub fn mandelbrot(n: usize, max_count: u32, output: &[Slot<u32>]) {
    let (x, y) = (thread::global_index().x, thread::global_index().y);
    let step = 3.0 / n as f32;
    let (cr, ci) = ((x as f32).mul_add(step, -2.0), (y as f32).mul_add(step, -1.5));
    let (mut zr, mut zi) = (0.0f32, 0.0f32);
    let mut count = 0;
    while count < max_count && zr.mul_add(zr, zi * zi) <= 4.0 {
        (zr, zi) = (zr.mul_add(zr, -(zi * zi)) + cr, (2.0 * zr).mul_add(zi, ci));
        count += 1;
    }
    output[y * n + x].set(count);
}

/// All-pairs accelerations. A body is its position and mass, and they come in whole blocks.
#[kernel(block = BLOCK)]
pub fn nbody(softening_squared: f32, bodies: &[[f32; 4]], accelerations: &[Slot<[f32; 4]>]) {
    let tile: &[Slot<[f32; 4]>; BLOCK] = block::shared();
    let (t, i) = (thread::index().x, thread::global_index().x);
    let [x, y, z, _] = bodies[i];
    let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
    for base in (0..bodies.len()).step_by(BLOCK) {
        tile[t].set(bodies[base + t]);
        block::sync();
        for other in tile {
            let [other_x, other_y, other_z, mass] = other.get();
            let (dx, dy, dz) = (other_x - x, other_y - y, other_z - z);
            let squared = dz.mul_add(dz, dx.mul_add(dx, dy * dy)) + softening_squared;
            let inverse = 1.0 / squared.sqrt();
            let pull = mass * inverse * inverse * inverse;
            ax = dx.mul_add(pull, ax);
            ay = dy.mul_add(pull, ay);
            az = dz.mul_add(pull, az);
        }
        block::sync();
    }
    accelerations[i].set([ax, ay, az, 0.0]);
}

/// The normal distribution's integral, by formula 26.2.17 of Abramowitz and Stegun.
fn normal_cdf(d: f32) -> f32 {
    let k = 1.0 / 0.231_641_9f32.mul_add(d.abs(), 1.0);
    let series = k.mul_add(1.330_274_5, -1.821_255_9).mul_add(k, 1.781_477_9);
    let series = k * series.mul_add(k, -0.356_563_78).mul_add(k, 0.319_381_53);
    let tail = 0.398_942_3 * (-0.5 * d * d).exp() * series;
    if d > 0.0 { 1.0 - tail } else { tail }
}

/// The prices of European call and put options.
#[kernel(block = BLOCK)]
pub fn black_scholes(
    rate: f32,
    volatility: f32,
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    calls: &[Slot<f32>],
    puts: &[Slot<f32>],
) {
    let i = thread::global_index().x;
    if i < calls.len() {
        let (spot, strike, time) = (spots[i], strikes[i], years[i]);
        let spread = volatility * time.sqrt();
        let drift = (0.5 * volatility).mul_add(volatility, rate);
        let d1 = drift.mul_add(time, (spot / strike).ln()) / spread;
        let (n1, n2) = (normal_cdf(d1), normal_cdf(d1 - spread));
        let present = strike * (-rate * time).exp();
        calls[i].set(spot.mul_add(n1, -(present * n2)));
        puts[i].set(present.mul_add(1.0 - n2, -(spot * (1.0 - n1))));
    }
}

/// The inclusive Hillis-Steele scan of each block. The grid covers `input` exactly.
#[kernel(block = BLOCK)]
pub fn scan(input: &[u32], output: &[Slot<u32>]) {
    let sums: &[Slot<u32>; BLOCK] = block::shared();
    let (t, i) = (thread::index().x, thread::global_index().x);
    sums[t].set(input[i]);
    block::sync();
    let mut offset = 1;
    while offset < BLOCK {
        let left = if t >= offset { sums[t - offset].get() } else { 0 };
        block::sync();
        sums[t].set(sums[t].get() + left);
        block::sync();
        offset *= 2;
    }
    output[i].set(sums[t].get());
}
