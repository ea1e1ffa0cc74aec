//! Dense linear algebra and stencils. Matrices are row-major.

use offload_kernel::prelude::*;

/// `c = a * b`. A flat block makes a tile of 64 by 64, and each thread 4 by 4 of that.
#[kernel(block = 256, math = "fused")]
pub fn gemm(n: usize, a: &[f32], b: &[f32], c: &[Slot<f32>]) {
    let tile_a: &[[Slot<f32>; 64]; 16] = block::shared();
    let tile_b: &[[Slot<f32>; 64]; 16] = block::shared();
    let t = thread::index().x;
    let (tx, ty) = (t % 16, t / 16);
    let (row0, column0) = (block::index().y * 64, block::index().x * 64);
    let mut sums = [[0.0f32; 4]; 4];
    for k0 in (0..n).step_by(16) {
        for part in 0..4 {
            let at = t + part * 256;
            tile_a[at % 16][at / 16].set(a[(row0 + at / 16) * n + k0 + at % 16]);
            tile_b[at / 64][at % 64].set(b[(k0 + at / 64) * n + column0 + at % 64]);
        }
        block::sync();
        for k in 0..16 {
            for i in 0..4 {
                for j in 0..4 {
                    sums[i][j] += tile_a[k][ty * 4 + i].get() * tile_b[k][tx * 4 + j].get();
                }
            }
        }
        block::sync();
    }
    for i in 0..4 {
        for j in 0..4 {
            c[(row0 + ty * 4 + i) * n + column0 + tx * 4 + j].set(sums[i][j]);
        }
    }
}

/// `y = alpha * a * x + beta * b * x`, with a thread to each row.
#[kernel(math = "fused")]
pub fn gesummv(n: i32, alpha: f32, beta: f32, a: &[f32], b: &[f32], x: &[f32], y: &[Slot<f32>]) {
    let i = thread::global_index().x as i32;
    if i < n {
        let (mut first, mut second) = (0.0, 0.0);
        for j in 0..n {
            first += a[(i * n + j) as usize] * x[j as usize];
            second += b[(i * n + j) as usize] * x[j as usize];
        }
        y[i as usize].set(alpha * first + beta * second);
    }
}

/// `s = transpose(a) * r`, with a thread to each column.
#[kernel(math = "fused")]
pub fn bicg(rows: i32, columns: i32, a: &[f32], r: &[f32], s: &[Slot<f32>]) {
    let j = thread::global_index().x as i32;
    if j < columns {
        let (mut sum, mut i) = (0.0, 0);
        while i < rows {
            sum += r[i as usize] * a[(i * columns + j) as usize];
            i += 1;
        }
        s[j as usize].set(sum);
    }
}

/// `c = alpha * a * transpose(a)`, where `a` is `n` by `m`.
#[kernel(math = "fused")]
pub fn syrk(n: u32, m: u32, alpha: f32, a: &[f32], c: &[Slot<f32>]) {
    let (j, i) = (thread::global_index().x as u32, thread::global_index().y as u32);
    if i < n && j < n {
        let mut sum = 0.0;
        for k in 0..m {
            sum += a[(i * m + k) as usize] * a[(j * m + k) as usize];
        }
        c[(i * n + j) as usize].set(alpha * sum);
    }
}

/// One step of the heat equation in a cube. Each thread marches along `z`.
#[kernel(block = (32, 8), math = "fused")]
pub fn heat(n: usize, input: &[f64], output: &[Slot<f64>]) {
    let (x, y) = (thread::global_index().x, thread::global_index().y);
    if x == 0 || y == 0 || x >= n - 1 || y >= n - 1 {
        return;
    }
    for z in 1..=n - 2 {
        let at = (z * n + y) * n + x;
        let in_plane = input[at - 1] + input[at + 1] + input[at - n] + input[at + n];
        output[at]
            .set(0.25 * input[at] + 0.125 * (in_plane + input[at - n * n] + input[at + n * n]));
    }
}

/// The median of each pixel's 3 by 3 window. A pixel beyond the edge repeats the nearest one.
#[kernel(block = (16, 16))]
pub fn median(n: i32, input: &[f32], output: &[Slot<f32>]) {
    let (x, y) = (thread::global_index().x as i32, thread::global_index().y as i32);
    if x >= n || y >= n {
        return;
    }
    let (mut window, mut count) = ([0.0f32; 9], 0);
    for dy in -1..=1 {
        for dx in -1..=1 {
            let (row, column) = ((y + dy).max(0).min(n - 1), (x + dx).max(0).min(n - 1));
            window[count] = input[(row * n + column) as usize];
            count += 1;
        }
    }
    for i in 0..5 {
        for j in i + 1..9 {
            (window[i], window[j]) = (window[i].min(window[j]), window[i].max(window[j]));
        }
    }
    output[(y * n + x) as usize].set(window[4]);
}

/// The covariance of `m` columns of `n` samples. The threads of the upper triangle write both halves.
#[kernel(math = "fused")]
pub fn covariance(n: i32, m: i32, means: &[f64], data: &[f64], matrix: &[Slot<f64>]) {
    let (j, i) = (thread::global_index().x as i32, thread::global_index().y as i32);
    if i <= j && j < m {
        let (mean_i, mean_j) = (means[i as usize], means[j as usize]);
        let mut sum = 0.0;
        for k in 0..n {
            sum += (data[(k * m + i) as usize] - mean_i) * (data[(k * m + j) as usize] - mean_j);
        }
        sum /= f64::from(n - 1);
        matrix[(i * m + j) as usize].set(sum);
        matrix[(j * m + i) as usize].set(sum);
    }
}

/// Half a step of implicit diffusion: a thread solves a column's system. The second plane of `v` is scratch.
#[kernel(math = "fused")]
pub fn adi(n: i32, rate: f64, u: &[f64], v: &[Slot<f64>]) {
    let x = thread::global_index().x as i32;
    if x < 1 || x >= n - 1 {
        return;
    }
    let (mut p, mut q) = (0.0, 1.0);
    v[x as usize].set(1.0);
    for y in 1..n - 1 {
        let at = y * n + x;
        let beside = u[(at - 1) as usize] + u[(at + 1) as usize];
        let known = rate * beside + (1.0 - 2.0 * rate) * u[at as usize];
        let pivot = 1.0 + 2.0 * rate - rate * p;
        (p, q) = (rate / pivot, (known + rate * q) / pivot);
        v[(n * n + at) as usize].set(p);
        v[at as usize].set(q);
    }
    let mut next = 1.0;
    v[((n - 1) * n + x) as usize].set(next);
    for y in (1..n - 1).rev() {
        let at = y * n + x;
        next = v[(n * n + at) as usize].get() * next + v[at as usize].get();
        v[at as usize].set(next);
    }
}
