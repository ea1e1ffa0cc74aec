//! Random numbers that are a function of a seed and a counter.

use bytemuck::{Pod, Zeroable};
use offload_kernel::math;

/// Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw. It is not for cryptography.
///
/// It has no state to share or to advance: each number is a function of its index, and is the same on every device and
/// on the host. So a closure or a kernel takes it by value, as in `queue.range(0..n).map(move |i| random.normal(i))`.
/// Two methods give related numbers for one index, so give each use its own [`stream`](Self::stream).
#[doc(alias = "philox", alias = "curand")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Random {
    seed: u64,
    stream: u64,
}

impl Random {
    /// Stream 0 of a seed, which is Philox's key.
    pub const fn new(seed: u64) -> Self {
        Self { seed, stream: 0 }
    }

    /// Another sequence of the same seed. Its number is the upper half of Philox's counter.
    #[must_use]
    pub const fn stream(self, stream: u64) -> Self {
        Self { stream, ..self }
    }

    /// All 128 bits for an index.
    #[inline]
    pub fn words(self, index: usize) -> [u32; 4] {
        let halves = |number: u64| [number as u32, (number >> 32) as u32];
        let product = |word: u32, by: u64| halves(u64::from(word) * by);
        let ([a, b], [c, d], mut key) =
            (halves(index as u64), halves(self.stream), halves(self.seed));
        let mut words = [a, b, c, d];
        for _ in 0..10 {
            let [a, b, c, d] = words;
            let ([a_low, a_high], [c_low, c_high]) =
                (product(a, 0xd251_1f53), product(c, 0xcd9e_8d57));
            words = [c_high ^ b ^ key[0], c_low, a_high ^ d ^ key[1], a_low];
            key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
        }
        words
    }

    /// Any `u32`.
    #[inline]
    pub fn u32(self, index: usize) -> u32 {
        self.words(index)[0]
    }

    /// Any `u64`.
    #[inline]
    pub fn u64(self, index: usize) -> u64 {
        let [low, high, ..] = self.words(index);
        u64::from(high) << 32 | u64::from(low)
    }

    /// A number below `bound`, or 0 if there is none. Its bias is under 2^-32.
    #[inline]
    pub fn below(self, index: usize, bound: u32) -> u32 {
        let [low, high, ..] = self.words(index).map(|word| u64::from(word) * u64::from(bound));
        ((high + (low >> 32)) >> 32) as u32
    }

    /// A multiple of 2^-24 in `0.0..1.0`.
    #[doc(alias = "uniform")]
    #[inline]
    pub fn f32(self, index: usize) -> f32 {
        fraction(self.u32(index))
    }

    /// A multiple of 2^-53 in `0.0..1.0`.
    #[inline]
    pub fn f64(self, index: usize) -> f64 {
        (self.u64(index) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A normal number with mean 0 and variance 1, by the Box-Muller transform.
    #[doc(alias = "gaussian")]
    #[inline]
    pub fn normal(self, index: usize) -> f32 {
        let [radius, angle, ..] = self.words(index);
        let above_zero = (radius as f32 + 0.5) / (1u64 << 32) as f32;
        (-2.0 * math::ln(above_zero)).sqrt() * math::cos(std::f32::consts::TAU * fraction(angle))
    }
}

fn fraction(word: u32) -> f32 {
    (word >> 8) as f32 / (1 << 24) as f32
}
