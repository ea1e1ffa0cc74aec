//! Reducing an angle to within an eighth of a turn.

use core::f64::consts::FRAC_2_PI;

use super::either::bits::{FRACTION_BITS, ROUNDER, two_to};
use super::either::pair::Pair;
use super::{HALF_PI, mul_add};

/// From here on, a product with [`FRAC_2_PI`] is too rough to choose the quadrant.
const HUGE: f64 = two_to(40);

/// What [`HALF_PI`] lacks.
const HALF_PI_REST: f64 = -1.497_384_904_859_169_8e-33;

/// The binary digits of 2/π, starting with the 64 before the point.
static TWO_OVER_PI: [u64; 20] = [
    0,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// `|x|` as `quadrant * π/2 + rest`. Only the low two bits of the quadrant have meaning. The rest is
/// NaN if `x` is not finite. Its low part is below 2^-52, and far below the high one.
#[inline]
pub(super) fn reduce(x: f64) -> (u64, Pair) {
    let a = x.abs();
    // Cody and Waite's method: π/2 is taken off in three parts, of which the first rounds nothing.
    let sum = mul_add(a, FRAC_2_PI, ROUNDER);
    let n = sum - ROUNDER;
    let (exact, second) = (mul_add(n, -HALF_PI.high, a), Pair::product(n, -HALF_PI.low));
    let usual = (
        sum.to_bits(),
        Pair::sum(exact, second.high).nudged(mul_add(n, -HALF_PI_REST, second.low)),
    );
    // This comes last, so that only its own lanes need a mask.
    if (HUGE..f64::INFINITY).contains(&a) {
        core::hint::cold_path();
        return reduce_huge(a);
    }
    usual
}

/// Payne and Hanek's method. Earlier digits of 2/π than the 192 that it takes add only whole turns.
#[inline]
fn reduce_huge(a: f64) -> (u64, Pair) {
    let significand = a.to_bits() & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let first_digit = ((a.to_bits() >> FRACTION_BITS) as u32).wrapping_sub(1013);
    let digits = |word: u32| {
        let at = |word: u32| TWO_OVER_PI[(first_digit / 64).wrapping_add(word).min(19) as usize];
        let shift = first_digit % 64;
        at(word).wrapping_shl(shift) | (at(word.wrapping_add(1)) >> 1).wrapping_shr(shift ^ 63)
    };
    // A fraction of a turn, in 128 bits.
    let (lower, carry) =
        significand.wrapping_mul(digits(1)).overflowing_add(upper_product(significand, digits(2)));
    let upper =
        significand.wrapping_mul(digits(0)).wrapping_add(upper_product(significand, digits(1)));
    let upper = upper.wrapping_add(carry.into());

    // Without the two bits of the quadrant, and in pieces that are floats.
    let piece = |bits: u64, place: i32| f64::from(bits as u32) * two_to(place);
    let head = Pair::sum(
        f64::from((upper >> 30) as i32) * const { two_to(-32) },
        piece(upper & 0x3fff_ffff, -62),
    );
    let rest = Pair::sum(head.high, piece(lower >> 32, -94)).nudged(head.low + piece(lower, -126));
    (upper.wrapping_add(1 << 61) >> 62, rest.times(HALF_PI).tidied())
}

/// The upper 64 bits of a product whose first factor has at most 53.
#[inline]
fn upper_product(a: u64, b: u64) -> u64 {
    let halves = |x: u64| (x >> 32, x & 0xffff_ffff);
    let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
    let (carried, middle) = halves(a0.wrapping_mul(b1).wrapping_add(a0.wrapping_mul(b0) >> 32));
    a1.wrapping_mul(b1)
        .wrapping_add(carried)
        .wrapping_add(a1.wrapping_mul(b0).wrapping_add(middle) >> 32)
}
