//! The types that tiles multiply.

use bytemuck::Pod;

/// What a [`Tile`](super::Tile) multiplies: `f32`, `i8`, `i32`, and with the feature `half` that crate's `f16` and `bf16`.
#[diagnostic::on_unimplemented(
    message = "matrices of `{Self}` cannot be multiplied",
    label = "not `f32`, `i8`, `i32`, `half::f16` or `half::bf16`",
    note = "the last two need the feature `half`"
)]
pub trait Factor: Pod + Encoded {
    /// What products are added in: `f32` for floats, and `i32` for integers.
    type Sum: Factor<Sum = Self::Sum>;

    /// The same number, exactly.
    fn widen(self) -> Self::Sum;

    /// `sum + self * other`, with one rounding or with wrapping.
    fn multiply_add(self, other: Self, sum: Self::Sum) -> Self::Sum;

    /// Two sums together, with wrapping for integers.
    fn add_sums(first: Self::Sum, second: Self::Sum) -> Self::Sum;
}

/// What a matrix unit takes a word's bits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    F16,
    Bf16,
    F32,
    I8,
    I32,
}

/// Seals [`Factor`], since only this crate can name it.
pub trait Encoded: Copy {
    const FORMAT: Format;

    /// Its bits, and zeros above them.
    fn to_word(self) -> u32;
}

macro_rules! factors {
    ($($T:ty: $format:ident, $Bits:ty, $Sum:ty, $widen:expr, $multiply_add:expr;)*) => {$(
        impl Encoded for $T {
            const FORMAT: Format = Format::$format;

            #[inline]
            fn to_word(self) -> u32 {
                <$Bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }
        }

        impl Factor for $T {
            type Sum = $Sum;

            #[inline]
            fn widen(self) -> $Sum {
                $widen(self)
            }

            #[inline]
            fn multiply_add(self, other: Self, sum: $Sum) -> $Sum {
                $multiply_add(self.widen(), other.widen(), sum)
            }

            #[inline]
            fn add_sums(first: $Sum, second: $Sum) -> $Sum {
                $multiply_add(first, 1 as $Sum, second)
            }
        }
    )*};
}

factors! {
    f32: F32, u32, f32, f32::from, fused;
    i8: I8, u8, i32, i32::from, wrapping;
    i32: I32, u32, i32, i32::from, wrapping;
}

#[cfg(feature = "half")]
factors! {
    half::f16: F16, u16, f32, widen_f16, fused;
    half::bf16: Bf16, u16, f32, widen_bf16, fused;
}

#[inline]
fn fused(left: f32, right: f32, sum: f32) -> f32 {
    crate::math::mul_add(left, right, sum)
}

#[inline]
fn wrapping(left: i32, right: i32, sum: i32) -> i32 {
    left.wrapping_mul(right).wrapping_add(sum)
}

/// Unlike `to_f32`, it has no branch.
#[cfg(feature = "half")]
#[inline]
fn widen_f16(value: half::f16) -> f32 {
    /// The two formats' exponents have biases that differ by 112.
    const REBIAS: f32 = f32::from_bits((127 + 112) << 23);
    let (sign, size) = (value.to_word() & 0x8000, value.to_word() & 0x7fff);
    let scaled = (f32::from_bits(size << 13) * REBIAS).to_bits();
    let not_finite = if size >= 0x7c00 { f32::INFINITY.to_bits() } else { 0 };
    f32::from_bits(sign << 16 | not_finite | scaled)
}

#[cfg(feature = "half")]
#[inline]
fn widen_bf16(value: half::bf16) -> f32 {
    f32::from_bits(value.to_word() << 16)
}

#[cfg(all(test, feature = "half"))]
mod tests {
    use super::*;

    #[test]
    fn every_half_widens_exactly() {
        let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        for bits in 0..=u16::MAX {
            let (half, brain) = (half::f16::from_bits(bits), half::bf16::from_bits(bits));
            assert!(same(half.widen(), half.to_f32()), "{bits:#x}");
            assert!(same(brain.widen(), brain.to_f32()), "{bits:#x}");
        }
    }
}
