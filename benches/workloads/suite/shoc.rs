//! The launches of [`kernels`].

use offload::Queue;
use offload_benches::suite::shoc as kernels;

use super::case::{Input, Value, case};
use super::{below, doubles, hash, in_fours, spread, starts_of};
use crate::workloads::Prepared;

pub(crate) fn md(queue: &Queue, n: usize) -> Prepared {
    const RANKS: usize = 128;
    let near = below(512, RANKS * n, 1).into_iter().zip((0..n as u32).cycle());
    let near = Vec::from_iter(near.map(|(distance, own)| (own + distance) % n as u32));
    // Multiples of 1/256 have exact distances, so every side makes the same cut.
    case!(queue, md, (n.div_ceil(128), 1), (128, 1);
        ranks = Value(RANKS as u32), cutoff = Value(16.0f32), neighbours = Input(near),
        atoms = Input(in_fours(spread(0.0, 4.0, 4 * n, 0))) => vec![[0.0; 4]; n])
}

pub(crate) fn sha256(queue: &Queue, n: usize) -> Prepared {
    const BLOCKS: usize = 4;
    let random = |len, stream| Vec::from_iter((0..len).map(|index| hash(index, stream)));
    case!(queue, sha256, (n.div_ceil(128), 1), (128, 1);
        blocks = Value(BLOCKS), constants = Input(random(64, 0)), words = Input(random(16 * BLOCKS * n, 1)) => vec![0; 8 * n])
}

pub(crate) fn monte_carlo(queue: &Queue, n: usize) -> Prepared {
    case!(queue, monte_carlo, (n.div_ceil(256), 1), (256, 1);
        steps = Value(32u32), drift = Value(0.001f64), volatility = Value(0.02f64) => vec![0.0; n])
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

pub(crate) fn binomial(queue: &Queue, n: usize) -> Prepared {
    // A small tree also has few options.
    let options = n.div_ceil(4);
    case!(queue, binomial, (options, 1), (128, 1);
        steps = Value(n as u32), rate = Value(0.02f64), volatility = Value(0.3f64),
        spots = Input(doubles(spread(80.0, 40.0, options, 0))),
        years = Input(doubles(spread(0.5, 4.0, options, 1))) => vec![0.0; options])
}

pub(crate) fn merge_path(queue: &Queue, n: usize) -> Prepared {
    let sorted = |stream| Input(starts_of(below(64, n - 1, stream)));
    case!(queue, merge_path, ((2 * n).div_ceil(8 * 128), 1), (128, 1); a = sorted(0), b = sorted(1) => vec![0; 2 * n])
}
