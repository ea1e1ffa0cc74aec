//! The launches of [`kernels`].

use offload::Queue;
use offload_benches::suite::llm as kernels;

use super::case::{Input, Value, case};
use super::{below, hash, in_fours, spread, units};
use crate::workloads::Prepared;

pub(crate) fn rms_norm(queue: &Queue, rows: usize) -> Prepared {
    const WIDTH: usize = 4096;
    case!(queue, rms_norm, (rows, 1), (256, 1);
        width = Value(WIDTH as i32), weights = Input(units(WIDTH, 0)),
        input = Input(spread(-1.0, 2.0, rows * WIDTH, 1)) => vec![0.0; rows * WIDTH])
}

pub(crate) fn gelu(queue: &Queue, n: usize) -> Prepared {
    case!(queue, gelu, (n.div_ceil(1024), 1), (256, 1);
        power = Value(3.0f32), input = Input(spread(-4.0, 8.0, n, 0)) => vec![0.0; n])
}

pub(crate) fn q4_matvec(queue: &Queue, rows: usize) -> Prepared {
    const WIDTH: usize = 4096;
    let weights = Vec::from_iter((0..rows * WIDTH / 8).map(|index| hash(index, 0).to_le_bytes()));
    case!(queue, q4_matvec, (rows / 4, 1), (128, 1);
        width = Value(WIDTH as u32), packed = Input(weights), scales = Input(units(rows * WIDTH / 32, 1)),
        x = Input(in_fours(units(WIDTH, 2))) => vec![0.0; rows])
}

pub(crate) fn attention(queue: &Queue, n: usize) -> Prepared {
    const HEADS: usize = 8;
    let vectors = |stream| Input(spread(-1.0, 2.0, HEADS * n * 32, stream));
    case!(queue, attention, (n.div_ceil(64), HEADS), (64, 1);
        tokens = Value(n), q = vectors(0), k = vectors(1), v = vectors(2) => vec![0.0; HEADS * n * 32])
}

pub(crate) fn rope(queue: &Queue, tokens: usize) -> Prepared {
    const HEADS: usize = 14;
    const HALF: usize = 64;
    let rates = Vec::from_iter((0..HALF).map(|pair| 1e4f32.powf(-(pair as f32) / HALF as f32)));
    let pairs = tokens * HEADS * HALF;
    case!(queue, rope, (pairs.div_ceil(256), 1), (256, 1);
        heads = Value(HEADS as i32), half = Value(HALF as i32), positions = Input(Vec::from_iter(0..tokens as i32)),
        frequencies = Input(rates), input = Input(spread(-1.0, 2.0, 2 * pairs, 0)) => vec![0.0; 2 * pairs])
}

pub(crate) fn top_k(queue: &Queue, vocabulary: usize) -> Prepared {
    const K: usize = 8;
    // A small vocabulary also has few rows.
    let rows = vocabulary.div_ceil(500);
    let steps = below(1 << 16, rows * vocabulary, 0);
    let scores = Vec::from_iter(steps.into_iter().map(|step| step as f32 / 4096.0 - 8.0));
    case!(queue, top_k, (rows, 1), (256, 1);
        width = Value(vocabulary as i32), k = Value(K as i32), logits = Input(scores) => vec![0; rows * K])
}

pub(crate) fn q8_linear(queue: &Queue, rows: usize) -> Prepared {
    const WIDTH: usize = 1024;
    let tokens = rows.div_ceil(16);
    let numbers = |count, stream| {
        Input(Vec::from_iter((0..count * WIDTH).map(|index| (hash(index, stream) >> 24) as i8)))
    };
    case!(queue, q8_linear, (rows.div_ceil(16), tokens.div_ceil(16)), (16, 16);
        width = Value(WIDTH), w = numbers(rows, 0), w_scales = Input(units(rows * WIDTH / 32, 1)),
        x = numbers(tokens, 2), x_scales = Input(units(tokens * WIDTH / 32, 3)) => vec![0.0; tokens * rows])
}

pub(crate) fn selective_scan(queue: &Queue, n: usize) -> Prepared {
    let length = n.div_ceil(12);
    case!(queue, selective_scan, (n.div_ceil(64), 1), (64, 1);
        tokens = Value(length as u32), channels = Value(n as u32), a = Input(spread(-16.0, 15.0, 16 * n, 0)),
        bc = Input(spread(-1.0, 2.0, 32 * length, 1)), deltas = Input(spread(-4.0, 4.0, length * n, 2)),
        x = Input(spread(-1.0, 2.0, length * n, 3)) => vec![0.0; length * n])
}
