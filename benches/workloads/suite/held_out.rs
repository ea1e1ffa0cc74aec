//! The launches of [`kernels`].

use offload::Queue;
use offload_benches::suite::held_out as kernels;

use super::case::{Input, Value, case};
use super::{below, hash, spread, units};
use crate::workloads::Prepared;

pub(crate) fn hotspot(queue: &Queue, n: usize) -> Prepared {
    const STEPS: usize = 2;
    let tiles = n.div_ceil(16 - 2 * STEPS);
    case!(queue, hotspot, (tiles, tiles), (16, 16);
        side = Value(n as i32), steps = Value(STEPS as i32), power = Input(units(n * n, 0)),
        before = Input(spread(60.0, 40.0, n * n, 1)) => vec![0.0; n * n])
}

pub(crate) fn needleman(queue: &Queue, pairs: usize) -> Prepared {
    let gains = Vec::from_iter(below(16, 24 * 24, 0).into_iter().map(|gain| gain as i32 - 6));
    let residues =
        |stream| Vec::from_iter(below(24, 32 * pairs, stream).into_iter().map(|x| x as u8));
    case!(queue, needleman, (pairs, 1), (32, 1);
        gap = Value(10i32), similarity = Input(gains),
        first = Input(residues(1)), second = Input(residues(2)) => vec![0; 32 * 32 * pairs])
}

pub(crate) fn backprop(queue: &Queue, n: usize) -> Prepared {
    let groups = n.div_ceil(16);
    case!(queue, backprop, (1, groups), (16, 16);
        count = Value(n as u32), input = Input(units(n, 0)),
        weights = Input(spread(-1.0, 2.0, 16 * n, 1)) => vec![0.0; 16 * groups])
}

pub(crate) fn covariance(queue: &Queue, n: usize) -> Prepared {
    let samples = doubles(n * n);
    let mean = |column| samples.iter().skip(column).step_by(n).sum::<f64>() / n as f64;
    case!(queue, covariance, (n.div_ceil(32), n.div_ceil(8)), (32, 8);
        rows = Value(n as i32), columns = Value(n as i32), means = Input(Vec::from_iter((0..n).map(mean))),
        data = Input(samples) => vec![0.0; n * n])
}

pub(crate) fn adi(queue: &Queue, n: usize) -> Prepared {
    case!(queue, adi, (n.div_ceil(256), 1), (256, 1);
        side = Value(n as i32), rate = Value(0.4f64), u = Input(doubles(n * n)) => vec![0.0; 2 * n * n])
}

pub(crate) fn fft(queue: &Queue, signals: usize) -> Prepared {
    let points = spread(-1.0, 2.0, 2 * 512 * signals, 0).as_chunks::<2>().0.to_vec();
    case!(queue, fft, (signals, 1), (256, 1); input = Input(points) => vec![[0.0; 2]; 512 * signals])
}

pub(crate) fn radix_sort(queue: &Queue, tiles: usize) -> Prepared {
    let keys = Vec::from_iter((0..512 * tiles).map(|index| hash(index, 0)));
    case!(queue, radix_sort, (tiles, 1), (128, 1);
        first_bit = Value(12u32), input = Input(keys) => vec![0; 512 * tiles])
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

fn doubles(len: usize) -> Vec<f64> {
    units(len, 0).into_iter().map(f64::from).collect()
}
