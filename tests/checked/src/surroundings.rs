//! Kernels that would show the stack, the floating-point state or the limits of the caller.

use offload_kernel::prelude::*;

/// A sum that keeps `4 * WORDS` bytes in each call.
pub fn nested_sum<const WORDS: usize>(depth: u32, x: &[u32]) -> u32 {
    let mut kept = [0; WORDS];
    kept[(x[1] + depth) as usize % WORDS] = depth;
    let inner = if depth == 0 { 0 } else { nested_sum::<WORDS>(depth - 1, x) };
    inner + kept[(x[1] * depth + 1) as usize % WORDS]
}

#[kernel]
pub fn many_calls(x: &[u32], y: &[Slot<u32>]) {
    y[block::index().x].set(nested_sum::<100>(x[9] * 100, x));
}

#[kernel]
pub fn large_calls(x: &[u32], y: &[Slot<u32>]) {
    y[block::index().x].set(nested_sum::<25_000>(x[8], x));
}

/// Results that each depend on one control, and that between them raise every exception.
pub fn delicate(one: u32) -> [u32; 4] {
    let (one, least) = (one as f32, f32::from_bits(one));
    let nan = (one - 1.0) / (1.0 - one);
    let overflows = (f32::MAX * (one + one)).min(one / (one - 1.0)).min(nan);
    [f32::MIN_POSITIVE / (one + one), least * 1e30, one / 3.0, overflows].map(f32::to_bits)
}

#[kernel]
pub fn delicate_results(x: &[u32], y: &[Slot<u32>]) {
    let slots = &y[4 * block::index().x..];
    slots.iter().zip(delicate(x[1])).for_each(|(slot, bits)| slot.set(bits));
}

/// Each thread needs a page of the checked device's shadow memory.
#[kernel]
pub fn fill_sparsely(_x: &[u32], y: &[Slot<u32>]) {
    y[thread::global_index().x * 128].set(1);
}
