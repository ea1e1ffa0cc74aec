//! A kernel that stores part of a float's bits, which NVIDIA's assembler would take for a conversion.

use offload_kernel::prelude::*;

/// The bits of a third of a number, in each precision.
pub fn thirds(number: u32) -> [u64; 2] {
    [(number as f32 / 3.0).to_bits().into(), (f64::from(number) / 3.0).to_bits()]
}

/// Keeps the low bits of each thread's [`thirds`].
#[kernel]
pub fn low_bits(bytes: &[Slot<[u8; 2]>], halves: &[Slot<[u16; 2]>], words: &[Slot<[u32; 2]>]) {
    let i = thread::global_index().x;
    let bits = thirds(i as u32);
    bytes[i].set(bits.map(|bits| bits as u8));
    halves[i].set(bits.map(|bits| bits as u16));
    words[i].set(bits.map(|bits| bits as u32));
}
