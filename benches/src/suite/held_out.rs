//! A held-out test of the compiler: kernels of all four families, written with no knowledge of it.

use offload_kernel::prelude::*;

/// Some `steps` of a chip's temperature. Tiles overlap, and each step spoils one more ring of a tile.
#[kernel(block = (16, 16), math = "fused")]
pub fn hotspot(n: i32, steps: i32, power: &[f32], before: &[f32], after: &[Slot<f32>]) {
    let tile: &[[Slot<f32>; 16]; 16] = block::shared();
    let at = |row: i32, column: i32| &tile[row as usize][column as usize];
    let (tx, ty) = (thread::index().x as i32, thread::index().y as i32);
    let x = block::index().x as i32 * (16 - 2 * steps) - steps + tx;
    let y = block::index().y as i32 * (16 - 2 * steps) - steps + ty;
    let is_on_chip = x >= 0 && x < n && y >= 0 && y < n;
    let ring = tx.min(15 - tx).min(ty.min(15 - ty));
    let (west, east) = (if x > 0 { tx - 1 } else { tx }, if x < n - 1 { tx + 1 } else { tx });
    let (north, south) = (if y > 0 { ty - 1 } else { ty }, if y < n - 1 { ty + 1 } else { ty });
    let (mut own, mut watts) = (0.0, 0.0);
    if is_on_chip {
        (own, watts) = (before[(y * n + x) as usize], power[(y * n + x) as usize]);
    }
    for step in 0..steps {
        at(ty, tx).set(own);
        block::sync();
        if is_on_chip && ring > step {
            let across = at(ty, west).get() + at(ty, east).get() - 2.0 * own;
            let down = at(north, tx).get() + at(south, tx).get() - 2.0 * own;
            own += 0.5 * (watts + 0.2 * across + 0.25 * down + 0.01 * (80.0 - own));
        }
        block::sync();
    }
    if is_on_chip && ring >= steps {
        after[(y * n + x) as usize].set(own);
    }
}

/// Needleman and Wunsch's table for two sequences of 32 residues, which a block fills by antidiagonals.
#[kernel(block = 32)]
pub fn needleman(gap: i32, similarity: &[i32], first: &[u8], second: &[u8], scores: &[Slot<i32>]) {
    let table: &[[Slot<i32>; 33]; 33] = block::shared();
    let gains: &[[Slot<i32>; 32]; 32] = block::shared();
    let at = |row: i32, column: i32| &table[row as usize][column as usize];
    let (t, start) = (thread::index().x as i32, block::index().x as i32 * 32);
    let residue = i32::from(second[(start + t) as usize]);
    for row in 0..32 {
        let other = i32::from(first[(start + row) as usize]);
        gains[row as usize][t as usize].set(similarity[(other * 24 + residue) as usize]);
    }
    if t == 0 {
        at(0, 0).set(0);
    }
    at(0, t + 1).set(-gap * (t + 1));
    at(t + 1, 0).set(-gap * (t + 1));
    block::sync();
    for diagonal in 0..63 {
        let row = diagonal - t;
        if (0..32).contains(&row) {
            let matched = at(row, t).get() + gains[row as usize][t as usize].get();
            let skipped = at(row, t + 1).get().max(at(row + 1, t).get()) - gap;
            at(row + 1, t + 1).set(matched.max(skipped));
        }
        block::sync();
    }
    for row in 0..32 {
        scores[((start + row) * 32 + t) as usize].set(at(row + 1, t + 1).get());
    }
}

/// The forward pass into a layer of 16 units. A block sums what 16 inputs give to each, as a tree.
#[kernel(block = (16, 16), math = "fused")]
pub fn backprop(n: u32, input: &[f32], weights: &[f32], partial: &[Slot<f32>]) {
    let nodes: &[Slot<f32>; 16] = block::shared();
    let products: &[[Slot<f32>; 16]; 16] = block::shared();
    let (tx, ty) = (thread::index().x as u32, thread::index().y as u32);
    let group = block::index().y as u32;
    let row = group * 16 + ty;
    if tx == 0 {
        nodes[ty as usize].set(if row < n { input[row as usize] } else { 0.0 });
    }
    block::sync();
    let weight = if row < n { weights[(row * 16 + tx) as usize] } else { 0.0 };
    let own = &products[ty as usize][tx as usize];
    own.set(weight * nodes[ty as usize].get());
    for level in 0..4 {
        let stride = 1u32 << level;
        block::sync();
        if ty.is_multiple_of(2 * stride) {
            own.set(own.get() + products[(ty + stride) as usize][tx as usize].get());
        }
    }
    if ty == 0 {
        partial[(group * 16 + tx) as usize].set(own.get());
    }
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

/// Stockham's Fourier transform of each 512 complex numbers, with a butterfly to each thread.
#[kernel(block = 256, math = "fused")]
pub fn fft(input: &[[f32; 2]], output: &[Slot<[f32; 2]>]) {
    let points: &[Slot<[f32; 2]>; 512] = block::shared();
    let (t, start) = (thread::index().x as u32, block::index().x as u32 * 512);
    let (mut a, mut b) = (input[(start + t) as usize], input[(start + t + 256) as usize]);
    let mut span = 1;
    while span < 512 {
        let k = t & (span - 1);
        let angle = -core::f32::consts::PI * k as f32 / span as f32;
        let (sin, cos) = (angle.sin(), angle.cos());
        let (re, im) = (b[0] * cos - b[1] * sin, b[0] * sin + b[1] * cos);
        points[(2 * t - k) as usize].set([a[0] + re, a[1] + im]);
        points[(2 * t - k + span) as usize].set([a[0] - re, a[1] - im]);
        block::sync();
        (a, b) = (points[t as usize].get(), points[(t + 256) as usize].get());
        block::sync();
        span <<= 1;
    }
    output[(start + t) as usize].set(a);
    output[(start + t + 256) as usize].set(b);
}

/// Sorts each 512 keys by a digit of four bits, with a scan and a split for each bit. A thread has four keys.
#[kernel(block = 128)]
pub fn radix_sort(first_bit: u32, input: &[u32], output: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 512] = block::shared();
    let counts: &[Slot<u32>; 128] = block::shared();
    let (t, start) = (thread::index().x as u32, thread::global_index().x as u32 * 4);
    let mut keys = [0u32; 4];
    for k in 0..4 {
        keys[k as usize] = input[(start + k) as usize];
    }
    for bit in first_bit..first_bit + 4 {
        let own: u32 = keys.iter().map(|key| (key >> bit) & 1).sum();
        let (mut sum, mut offset) = (own, 1);
        counts[t as usize].set(sum);
        block::sync();
        while offset < 128 {
            if t >= offset {
                sum += counts[(t - offset) as usize].get();
            }
            block::sync();
            counts[t as usize].set(sum);
            block::sync();
            offset <<= 1;
        }
        let (zeros, mut ones_before) = (512 - counts[127].get(), sum - own);
        for k in 0..4 {
            let digit = (keys[k as usize] >> bit) & 1;
            let rank = if digit == 1 { zeros + ones_before } else { 4 * t + k - ones_before };
            tile[rank as usize].set(keys[k as usize]);
            ones_before += digit;
        }
        block::sync();
        for k in 0..4 {
            keys[k as usize] = tile[(4 * t + k) as usize].get();
        }
    }
    for k in 0..4 {
        output[(start + k) as usize].set(keys[k as usize]);
    }
}

/// Rotary position embedding. A thread turns one pair of numbers, one from each `half` of a head.
#[kernel(math = "fused")]
pub fn rope(
    heads: i32,
    half: i32,
    positions: &[i32],
    frequencies: &[f32],
    input: &[f32],
    output: &[Slot<f32>],
) {
    let i = thread::global_index().x as i32;
    let (head, pair) = (i / half, i % half);
    let token = head / heads;
    if token < positions.len() as i32 {
        let angle = positions[token as usize] as f32 * frequencies[pair as usize];
        let (sin, cos) = (angle.sin(), angle.cos());
        let at = head * 2 * half + pair;
        let (low, high) = (input[at as usize], input[(at + half) as usize]);
        output[at as usize].set(low * cos - high * sin);
        output[(at + half) as usize].set(low * sin + high * cos);
    }
}

/// The `k` likeliest tokens of each row. A block finds one in each round, and a tie goes to the lower token.
#[kernel(block = 256, math = "fused")]
pub fn top_k(width: i32, k: i32, logits: &[f32], picks: &[Slot<i32>]) {
    let values: &[Slot<f32>; 256] = block::shared();
    let tokens: &[Slot<i32>; 256] = block::shared();
    let beats = |a: (f32, i32), b: (f32, i32)| a.0 > b.0 || (a.0 == b.0 && a.1 < b.1);
    let (t, row) = (thread::index().x as i32, block::index().x as i32);
    let mut last = (f32::INFINITY, -1);
    for round in 0..k {
        let mut best = (f32::NEG_INFINITY, width);
        for token in (t..width).step_by(256) {
            let candidate = (logits[(row * width + token) as usize], token);
            if beats(last, candidate) && beats(candidate, best) {
                best = candidate;
            }
        }
        values[t as usize].set(best.0);
        tokens[t as usize].set(best.1);
        block::sync();
        let mut stride = 128;
        while stride > 0 {
            if t < stride {
                let other = (t + stride) as usize;
                let candidate = (values[other].get(), tokens[other].get());
                if beats(candidate, best) {
                    best = candidate;
                    values[t as usize].set(best.0);
                    tokens[t as usize].set(best.1);
                }
            }
            block::sync();
            stride >>= 1;
        }
        last = (values[0].get(), tokens[0].get());
        if t == 0 {
            picks[(row * k + round) as usize].set(last.1);
        }
        block::sync();
    }
}
