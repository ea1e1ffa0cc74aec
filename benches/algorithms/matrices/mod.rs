//! Matrix products and a model that is made of them, beside other libraries.

mod cublas;
#[cfg(all(feature = "matrix-peers", not(offload_device)))]
mod embeddings;
mod matmul;

use anyhow::Result;
use offload::{Buffer, Pod, Queue, Shaped};
use offload_algorithms::matmul::Factor;
use offload_algorithms::prelude::*;

pub(crate) use cublas::beside_cublas;
#[cfg(all(feature = "matrix-peers", not(offload_device)))]
pub(crate) use embeddings::beside_onnxruntime;
pub(crate) use matmul::beside_blas;

/// The names of the cases.
pub(crate) const NAMES: [&str; 2] = ["matmul", "embeddings"];

const HOW_TO_COMPARE: &str =
    "`cargo xtask matrix-peers` installs the other libraries, and runs this beside them";

#[cfg(not(all(feature = "matrix-peers", not(offload_device))))]
pub(crate) fn beside_onnxruntime() -> Result<()> {
    println!("The embeddings are not timed: {HOW_TO_COMPARE}");
    Ok(())
}

/// A product's rows, columns and depth, and whether each factor is transposed.
#[derive(Clone, Copy)]
struct Shape([usize; 3], [bool; 2]);

impl Shape {
    /// Each factor's rows and columns in memory.
    fn stored(self) -> [[usize; 2]; 2] {
        let Self([m, n, k], [left, right]) = self;
        [if left { [k, m] } else { [m, k] }, if right { [n, k] } else { [k, n] }]
    }

    /// Small integers, whose sums are exact in any order.
    fn factors(self) -> [Vec<i8>; 2] {
        let mut random = fastrand::Rng::with_seed(1);
        self.stored()
            .map(|[rows, columns]| (0..rows * columns).map(|_| random.i8(-4..=4)).collect())
    }

    /// Billions of operations in a second.
    fn rate(self, seconds: f64) -> f64 {
        2e-9 * self.0.iter().product::<usize>() as f64 / seconds
    }

    fn name(self) -> String {
        let (Self([m, n, k], _), [left, right]) =
            (self, self.1.map(|it| if it { 'T' } else { 'N' }));
        format!("{m} x {n} x {k} {left}{right}")
    }
}

/// A product's buffers on a device.
struct Product<T: Factor> {
    shape: Shape,
    factors: [Shaped<Buffer<T>, 2>; 2],
    sums: Shaped<Buffer<T::Sum>, 2>,
}

impl<T: Factor> Product<T> {
    fn new(queue: &Queue, shape: Shape, convert: impl Fn(i8) -> T) -> Result<Self> {
        let (values, Shape([m, n, _], _)) = (shape.factors(), shape);
        let upload = |side: usize| {
            let values = Vec::from_iter(values[side].iter().copied().map(&convert));
            anyhow::Ok(queue.upload(&values)?.into_shaped(shape.stored()[side])?)
        };
        Ok(Self { shape, factors: [upload(0)?, upload(1)?], sums: matrix(queue, [m, n])? })
    }

    fn submit(&mut self, queue: &Queue) -> offload::Result<()> {
        let mut product = queue.matmul(&self.factors[0], &self.factors[1]);
        if self.shape.1[0] {
            product = product.transpose_left();
        }
        if self.shape.1[1] {
            product = product.transpose_right();
        }
        product.write(&mut self.sums)
    }
}

fn matrix<T: Pod>(queue: &Queue, shape: [usize; 2]) -> Result<Shaped<Buffer<T>, 2>> {
    Ok(queue.zeroed(shape[0] * shape[1])?.into_shaped(shape)?)
}

/// Prints how some ratios of speed stand to a target.
fn conclude(ratios: &[f64], target: f64) {
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    println!(
        "The ratios have a geometric mean of {mean:.2}, and the least is {least:.2}. The target is {target}"
    );
}
