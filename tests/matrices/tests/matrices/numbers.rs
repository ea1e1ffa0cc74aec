//! Factors whose products and sums are exact in any order, so that every device must give the same.

use std::fmt::Debug;

use half::{bf16, f16};
use offload_kernel::tile::Factor;

pub(crate) trait Exact: Factor<Sum: PartialEq + Debug> {
    fn draw(random: &mut fastrand::Rng) -> Self;
}

impl Exact for f32 {
    fn draw(random: &mut fastrand::Rng) -> Self {
        f32::from(random.i8(-40..=40)) / 4.0
    }
}

impl Exact for f16 {
    fn draw(random: &mut fastrand::Rng) -> Self {
        Self::from_f32(f32::draw(random))
    }
}

impl Exact for bf16 {
    fn draw(random: &mut fastrand::Rng) -> Self {
        Self::from_f32(f32::draw(random))
    }
}

impl Exact for i8 {
    fn draw(random: &mut fastrand::Rng) -> Self {
        random.i8(..)
    }
}

pub(crate) fn drawn<T: Exact>(len: usize, seed: u64) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| T::draw(&mut random)).collect()
}
