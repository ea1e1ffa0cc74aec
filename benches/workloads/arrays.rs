//! Workloads over vectors and matrices.

use offload::{Grid, Queue};
use offload_benches as kernels;

use super::data::{self, check, exactly, product, units};
use super::{Prepared, checked};

pub(super) fn spmv(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::spmv)?;
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..n {
        // 1 to 32 entries, scattered over a band of 4096 columns.
        for _ in 0..=data::hash(row, 0) >> 27 {
            let offset = data::hash(columns.len(), 1) >> 20;
            columns.push((row as u32 + offset) % n as u32);
        }
        starts.push(columns.len() as u32);
    }
    let (values, x) = (units(columns.len(), 2), units(n, 3));
    let matrix = (queue.upload(&starts)?, queue.upload(&columns)?, queue.upload(&values)?);
    let input = queue.upload(&x)?;
    let launch = move |queue: &Queue, y: &mut _| {
        let (starts, columns, values) = &matrix;
        queue.launch(&kernel, Grid::cover(n), (starts, columns, values, &input, y))
    };
    let reference = |row: usize| {
        let entries = starts[row] as usize..starts[row + 1] as usize;
        let want: f64 = entries.map(|k| f64::from(values[k] * x[columns[k] as usize])).sum();
        (want, 1e-5 * want)
    };
    checked(queue, &vec![0.0; n], launch, |y| check(y, reference))
}

pub(super) fn softmax(queue: &Queue, rows: usize) -> Prepared {
    const WIDTH: usize = 1000;
    let kernel = queue.device().kernel(kernels::softmax)?;
    let scores: Vec<_> = units(rows * WIDTH, 0).into_iter().map(|unit| 8.0 * unit - 4.0).collect();
    let (input, grid) = (queue.upload(&scores)?, Grid::new(rows, kernels::BLOCK));
    let launch =
        move |queue: &Queue, out: &mut _| queue.launch(&kernel, grid, (WIDTH, &input, out));
    let weight = |&score: &f32| f64::from(score).exp();
    let sums: Vec<f64> = scores.chunks(WIDTH).map(|row| row.iter().map(weight).sum()).collect();
    let reference = |i: usize| {
        let want = weight(&scores[i]) / sums[i / WIDTH];
        (want, 1e-5 * want)
    };
    checked(queue, &vec![0.0; rows * WIDTH], launch, |output| check(output, reference))
}

pub(super) fn bitonic(queue: &Queue, n: usize) -> Prepared {
    const RUN: usize = 64;
    const DISTANCE: usize = 8;
    let kernel = queue.device().kernel(kernels::bitonic)?;
    let keys: Vec<_> = (0..n).map(|i| data::hash(i, 0)).collect();
    let launch = move |queue: &Queue, keys: &mut _| {
        queue.launch(&kernel, Grid::cover(n), (RUN, DISTANCE, keys))
    };
    let reference = |i: usize| {
        let (own, other) = (keys[i], keys[i ^ DISTANCE]);
        let takes_least = (i & RUN == 0) == (i & DISTANCE == 0);
        exactly(if takes_least { own.min(other) } else { own.max(other) })
    };
    checked(queue, &keys, launch, |output| check(output, reference))
}

pub(super) fn hash(queue: &Queue, n: usize) -> Prepared {
    const ROUNDS: u32 = 64;
    let kernel = queue.device().kernel(kernels::hash)?;
    let keys: Vec<_> = (0..n).map(|i| data::hash(i, 0)).collect();
    let input = queue.upload(&keys)?;
    let launch = move |queue: &Queue, out: &mut _| {
        queue.launch(&kernel, Grid::cover(n), (ROUNDS, &input, out))
    };
    let mix = |state: u32, round| {
        (state ^ (state >> 15)).wrapping_mul(2_246_822_519).rotate_left(13).wrapping_add(round)
    };
    let reference = |i: usize| exactly((0..ROUNDS).fold(keys[i], mix));
    checked(queue, &vec![0; n], launch, |digests| check(digests, reference))
}

pub(super) fn matmul_naive(queue: &Queue, n: usize) -> Prepared {
    let kernel = queue.device().kernel(kernels::matmul_naive)?;
    let (a, b) = (units(n * n, 0), units(n * n, 1));
    let want = product(n, &a, &b);
    let (a, b) = (queue.upload(&a)?, queue.upload(&b)?);
    let grid = Grid::new((n.div_ceil(16), n.div_ceil(16)), (16, 16));
    let launch = move |queue: &Queue, c: &mut _| queue.launch(&kernel, grid, (n, &a, &b, c));
    checked(queue, &vec![0.0; n * n], launch, |c| check(c, |i| (want[i], 2e-5 * want[i])))
}
