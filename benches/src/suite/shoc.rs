//! Molecular dynamics, hashing, simulation, transforms and sorting.

use offload_kernel::prelude::*;

/// Lennard-Jones forces from a list of neighbours, which has a row for each rank.
#[kernel(block = 128, math = "fused")]
pub fn md(
    ranks: u32,
    cutoff: f32,
    neighbours: &[u32],
    atoms: &[[f32; 4]],
    forces: &[Slot<[f32; 4]>],
) {
    let (i, count) = (thread::global_index().x as u32, atoms.len() as u32);
    if i < count {
        let (own, mut force) = (atoms[i as usize], [0.0f32; 4]);
        for rank in 0..ranks {
            let other = atoms[neighbours[(rank * count + i) as usize] as usize];
            let delta = [own[0] - other[0], own[1] - other[1], own[2] - other[2]];
            let squared = delta[0] * delta[0] + delta[1] * delta[1] + delta[2] * delta[2] + 0.5;
            if squared < cutoff {
                let inverse = 1.0 / squared;
                let cubed = inverse * inverse * inverse;
                let size = inverse * cubed * (1.5 * cubed - 2.0);
                for axis in 0..3 {
                    force[axis] += delta[axis] * size;
                }
            }
        }
        forces[i as usize].set(force);
    }
}

/// SHA-256's compression of each message, which is `blocks` blocks of 16 words.
#[kernel(block = 128)]
pub fn sha256(blocks: usize, constants: &[u32], words: &[u32], digests: &[Slot<u32>]) {
    let i = thread::global_index().x;
    if i * 8 >= digests.len() {
        return;
    }
    let mut state: [u32; 8] = core::array::from_fn(|k| constants[k]);
    for block in 0..blocks {
        let mut w = [0u32; 64];
        for t in 0..16 {
            w[t] = words[(i * blocks + block) * 16 + t];
        }
        for t in 16..64 {
            let s0 = w[t - 15].rotate_right(7) ^ w[t - 15].rotate_right(18) ^ (w[t - 15] >> 3);
            let s1 = w[t - 2].rotate_right(17) ^ w[t - 2].rotate_right(19) ^ (w[t - 2] >> 10);
            w[t] = w[t - 16].wrapping_add(s0).wrapping_add(w[t - 7]).wrapping_add(s1);
        }
        let mut v = state;
        for t in 0..64 {
            let [a, b, c, d, e, f, g, h] = v;
            let s1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
            let s0 = a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22);
            let t1 = h.wrapping_add(s1).wrapping_add((e & f) ^ (!e & g));
            let t1 = t1.wrapping_add(constants[t]).wrapping_add(w[t]);
            let t2 = s0.wrapping_add((a & b) ^ (a & c) ^ (b & c));
            v = [t1.wrapping_add(t2), a, b, c, d.wrapping_add(t1), e, f, g];
        }
        for (word, more) in state.iter_mut().zip(v) {
            *word = word.wrapping_add(more);
        }
    }
    for k in 0..8 {
        digests[i * 8 + k].set(state[k]);
    }
}

/// The mean price along a random path, with normal numbers by the method of Box and Muller.
#[kernel(block = 256, math = "fused")]
pub fn monte_carlo(steps: u32, drift: f64, volatility: f64, means: &[Slot<f64>]) {
    let i = thread::global_index().x;
    if i < means.len() {
        let mut state = (i as u32).wrapping_mul(2_654_435_761);
        let mut uniform = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (f64::from(state) + 0.5) * (1.0 / 4_294_967_296.0)
        };
        let (mut price, mut sum) = (100.0, 0.0);
        for _ in 0..steps {
            let radius = (-2.0 * uniform().ln()).sqrt();
            let normal = radius * (core::f64::consts::TAU * uniform()).cos();
            price *= (drift + volatility * normal).exp();
            sum += price;
        }
        means[i].set(sum / f64::from(steps));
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

/// Prices a European call on a binomial tree of at most 512 steps, with a block to each option.
#[kernel(block = 128, math = "fused")]
pub fn binomial(
    steps: u32,
    rate: f64,
    volatility: f64,
    spots: &[f64],
    years: &[f64],
    calls: &[Slot<f64>],
) {
    const STRIKE: f64 = 100.0;
    let values: &[[Slot<f64>; 513]; 2] = block::shared();
    let (t, option) = (thread::index().x as u32, block::index().x);
    let (spot, dt) = (spots[option], years[option] / f64::from(steps));
    let (jump, growth) = (volatility * dt.sqrt(), (rate * dt).exp());
    let chance = (growth - (-jump).exp()) / (jump.exp() - (-jump).exp());
    let (up, down) = (chance / growth, (1.0 - chance) / growth);
    for node in (t..=steps).step_by(128) {
        let price = spot * (jump * (2.0 * f64::from(node) - f64::from(steps))).exp();
        values[(steps % 2) as usize][node as usize].set((price - STRIKE).max(0.0));
    }
    for level in (0..steps).rev() {
        block::sync();
        let (now, later) = (&values[(level % 2) as usize], &values[((level + 1) % 2) as usize]);
        for node in (t..=level).step_by(128) {
            let (higher, lower) = (later[(node + 1) as usize].get(), later[node as usize].get());
            now[node as usize].set(up * higher + down * lower);
        }
    }
    if t == 0 {
        calls[option].set(values[0][0].get());
    }
}

/// Merges two sorted lists. A thread searches for where its diagonal crosses the merge path, and takes 8 keys.
#[kernel(block = 128)]
pub fn merge_path(a: &[u32], b: &[u32], merged: &[Slot<u32>]) {
    let (m, n) = (a.len() as i32, b.len() as i32);
    let start = thread::global_index().x as i32 * 8;
    if start >= m + n {
        return;
    }
    let (mut low, mut high) = ((start - n).max(0), start.min(m));
    while low < high {
        let middle = (low + high) >> 1;
        if a[middle as usize] <= b[(start - 1 - middle) as usize] {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    let (mut i, mut j) = (low, start - low);
    for at in start..(start + 8).min(m + n) {
        if j >= n || (i < m && a[i as usize] <= b[j as usize]) {
            merged[at as usize].set(a[i as usize]);
            i += 1;
        } else {
            merged[at as usize].set(b[j as usize]);
            j += 1;
        }
    }
}
