//! The launches of the suite's kernels.
//!
//! They have no scalar reference. The host's result is compared with each other device's, and with
//! the twins' wherever those run.

mod case;
pub(super) mod held_out;
pub(super) mod llm;
pub(super) mod polybench;
pub(super) mod rodinia;
pub(super) mod shoc;

use super::data::{hash, units};

/// Pseudo-random numbers below `end`.
fn below(end: usize, len: usize, stream: u32) -> Vec<u32> {
    (0..len).map(|index| (hash(index, stream) >> 4) % end as u32).collect()
}

/// [`units`], stretched from `least` to `least + span`.
fn spread(least: f32, span: f32, len: usize, stream: u32) -> Vec<f32> {
    units(len, stream).into_iter().map(|unit| least + span * unit).collect()
}

fn doubles(numbers: Vec<f32>) -> Vec<f64> {
    numbers.into_iter().map(f64::from).collect()
}

fn in_fours<T: Copy>(numbers: Vec<T>) -> Vec<[T; 4]> {
    numbers.as_chunks().0.into()
}

/// Where each of some runs starts, and where the last ends.
fn starts_of(lengths: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut starts = vec![0];
    for length in lengths {
        starts.push(starts[starts.len() - 1] + length);
    }
    starts
}
