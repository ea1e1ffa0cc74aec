//! The steps of a language model's inference.

use offload_kernel::prelude::*;

/// Scales each row by its root mean square and by `weights`, with a block to each row.
#[kernel(block = 256, math = "fused")]
pub fn rms_norm(width: i32, weights: &[f32], input: &[f32], output: &[Slot<f32>]) {
    let sums: &[Slot<f32>; 256] = block::shared();
    let (t, start) = (thread::index().x as i32, block::index().x as i32 * width);
    let mut sum = 0.0;
    for i in (t..width).step_by(256) {
        let value = input[(start + i) as usize];
        sum += value * value;
    }
    sums[t as usize].set(sum);
    let mut stride = 128;
    while stride > 0 {
        block::sync();
        if t < stride {
            sums[t as usize].set(sums[t as usize].get() + sums[(t + stride) as usize].get());
        }
        stride >>= 1;
    }
    block::sync();
    let scale = 1.0 / (sums[0].get() / width as f32 + 1e-5).sqrt();
    for i in (t..width).step_by(256) {
        output[(start + i) as usize].set(input[(start + i) as usize] * scale * weights[i as usize]);
    }
}

/// The usual approximation of GELU, with its power as a parameter.
#[kernel(math = "fused")]
pub fn gelu(power: f32, input: &[f32], output: &[Slot<f32>]) {
    for i in grid::stride(output.len()) {
        let x = input[i];
        output[i].set(0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powf(power))).tanh()));
    }
}

/// A matrix of 4-bit weights times a vector. 32 threads share a row, and 32 weights a scale.
#[kernel(block = 128, math = "fused")]
pub fn q4_matvec(width: u32, packed: &[[u8; 4]], scales: &[f32], x: &[[f32; 4]], y: &[Slot<f32>]) {
    let sums: &[Slot<f32>; 128] = block::shared();
    let t = thread::index().x as u32;
    let (row, part, words) = (block::index().x as u32 * 4 + t / 32, t % 32, width / 8);
    let mut sum = 0.0;
    for word in (part..words).step_by(32) {
        let at = row * words + word;
        let (low, high) = (x[2 * word as usize], x[2 * word as usize + 1]);
        let mut dot = 0.0;
        for (k, byte) in packed[at as usize].into_iter().enumerate() {
            dot += (i32::from(byte & 15) - 8) as f32 * low[k];
            dot += (i32::from(byte >> 4) - 8) as f32 * high[k];
        }
        sum += scales[(at / 4) as usize] * dot;
    }
    sums[t as usize].set(sum);
    block::sync();
    if part == 0 {
        y[row as usize].set(sums[t as usize..][..32].iter().map(Slot::get).sum());
    }
}

/// Causal attention with a running softmax. A thread has one query of 32 numbers, and a row of blocks one head.
#[kernel(block = 64, math = "fused")]
pub fn attention(tokens: usize, q: &[f32], k: &[f32], v: &[f32], output: &[Slot<f32>]) {
    const SIZE: usize = 32;
    let (token, head) = (thread::global_index().x, block::index().y * tokens);
    if token >= tokens {
        return;
    }
    let (mut query, mut sums) = ([0.0f32; SIZE], [0.0f32; SIZE]);
    for d in 0..SIZE {
        query[d] = q[(head + token) * SIZE + d] * 0.176_776_7;
    }
    let (mut peak, mut total) = (-1e30f32, 0.0);
    for earlier in 0..=token {
        let start = (head + earlier) * SIZE;
        let mut score = 0.0;
        for d in 0..SIZE {
            score += query[d] * k[start + d];
        }
        let higher = peak.max(score);
        let (fade, weight) = ((peak - higher).exp(), (score - higher).exp());
        (peak, total) = (higher, total * fade + weight);
        for d in 0..SIZE {
            sums[d] = sums[d] * fade + weight * v[start + d];
        }
    }
    for d in 0..SIZE {
        output[(head + token) * SIZE + d].set(sums[d] / total);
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

/// A linear layer of 8-bit weights on 8-bit tokens, summed in integers. Each 32 numbers of either have a scale.
#[kernel(block = (16, 16), math = "fused")]
pub fn q8_linear(
    width: usize,
    w: &[i8],
    w_scales: &[f32],
    x: &[i8],
    x_scales: &[f32],
    y: &[Slot<f32>],
) {
    let (row, token) = (thread::global_index().x, thread::global_index().y);
    let (rows, tokens, groups) = (w.len() / width, x.len() / width, width / 32);
    if row < rows && token < tokens {
        let (w, x) = (&w[row * width..][..width], &x[token * width..][..width]);
        let mut sum = 0.0;
        for (group, (w, x)) in w.chunks(32).zip(x.chunks(32)).enumerate() {
            let dot: i32 = w.iter().zip(x).map(|(&w, &x)| i32::from(w) * i32::from(x)).sum();
            sum += dot as f32 * w_scales[row * groups + group] * x_scales[token * groups + group];
        }
        y[token * rows + row].set(sum);
    }
}

/// The selective scan of a state-space model. A thread carries one channel's 16 states along the tokens.
#[kernel(block = 64, math = "fused")]
pub fn selective_scan(
    tokens: u32,
    channels: u32,
    a: &[f32],
    bc: &[f32],
    deltas: &[f32],
    x: &[f32],
    y: &[Slot<f32>],
) {
    let channel = thread::global_index().x as u32;
    if channel >= channels {
        return;
    }
    let mut states = [0.0f32; 16];
    for token in 0..tokens {
        let at = (token * channels + channel) as usize;
        let (input, delta) = (x[at], (1.0 + deltas[at].exp()).ln());
        let mut sum = 0.0;
        for s in 0..16 {
            let decay = (delta * a[(channel * 16 + s) as usize]).exp();
            let (b, c) = (bc[(token * 32 + s) as usize], bc[(token * 32 + 16 + s) as usize]);
            states[s as usize] = decay * states[s as usize] + delta * input * b;
            sum += states[s as usize] * c;
        }
        y[at].set(sum);
    }
}
