//! A filter for a sampled signal.

use offload_kernel::prelude::*;

/// The samples of input that each sample of output depends on.
pub const TAPS: usize = 128;

/// Slides `weights` along `input`, which has `TAPS - 1` more samples than `output`.
#[kernel(block = 256)]
pub fn filter(weights: [f32; TAPS], input: &[f32], output: &[Slot<f32>]) {
    let i = thread::global_index().x;
    if i < output.len() {
        output[i].set(weigh(&weights, &input[i..i + TAPS]));
    }
}

/// One sample of output.
pub fn weigh(weights: &[f32; TAPS], window: &[f32]) -> f32 {
    weights.iter().zip(window).fold(0.0, |sum, (weight, sample)| weight.mul_add(*sample, sum))
}
