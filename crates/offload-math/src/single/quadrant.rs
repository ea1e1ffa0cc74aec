//! Reducing an angle to within an eighth of a turn.

use core::f32::consts::FRAC_2_PI;

use super::HALF_PI;
use super::either::bits::{FRACTION_BITS, ROUNDER, two_to};
use super::either::pair::Pair;
use super::mul_add;

/// From here on, three floats do not hold enough of π.
const HUGE: f32 = two_to(17);

/// What [`HALF_PI`] lacks.
const HALF_PI_REST: f32 = -1.715_124_5e-15;

/// The binary digits of 2/π, starting with the 32 before the point.
static TWO_OVER_PI: [u32; 8] =
    [0, 0xa2f9_836e, 0x4e44_1529, 0xfc27_57d1, 0xf534_ddc0, 0xdb62_9599, 0x3c43_9041, 0xfe51_63ab];

/// `|x|` as `quadrant * π/2 + rest`. Only the low two bits of the quadrant have meaning. The rest is
/// NaN if `x` is not finite.
#[inline]
pub(super) fn reduce(x: f32) -> (u32, Pair) {
    let a = x.abs();
    // Cody and Waite's method: π/2 is taken off in three parts, of which the first rounds nothing.
    let sum = mul_add(a, FRAC_2_PI, ROUNDER);
    let n = sum - ROUNDER;
    let exact = mul_add(n, -HALF_PI.high, a);
    let high = mul_add(n, -HALF_PI_REST, mul_add(n, -HALF_PI.low, exact));

    let second = Pair::product(n, -HALF_PI.low);
    let two_parts = Pair::sum(exact, second.high);
    let low = mul_add(n, -HALF_PI_REST, (two_parts.high - high) + second.low) + two_parts.low;
    let usual = (sum.to_bits(), Pair { high, low });
    // This comes last, so that only its own lanes need a mask.
    let (start, end) = const { (HUGE.to_bits(), f32::INFINITY.to_bits()) };
    if a.to_bits().wrapping_sub(start) < end.wrapping_sub(start) {
        core::hint::cold_path();
        return reduce_huge(a);
    }
    usual
}

/// Payne and Hanek's method. Earlier digits of 2/π than the 96 that it takes add only whole turns.
#[inline]
fn reduce_huge(a: f32) -> (u32, Pair) {
    let significand = u64::from(a.to_bits() & 0x7f_ffff | 0x80_0000);
    let first_digit = (a.to_bits() >> FRACTION_BITS).wrapping_sub(120);
    let times_digits = |word: u32| {
        let at =
            |word: u32| u64::from(TWO_OVER_PI[(first_digit / 32).wrapping_add(word) as usize % 8]);
        let digits = (at(word) << 32 | at(word.wrapping_add(1))).wrapping_shl(first_digit % 32);
        significand.wrapping_mul(digits >> 32)
    };
    // A fraction of a turn, in 64 bits.
    let turn =
        (times_digits(0) << 32).wrapping_add(times_digits(1)).wrapping_add(times_digits(2) >> 32);
    // Each piece of what is beyond the quadrant is exact. Some GPUs have no `f64` at all.
    let rest = (turn << 2) as i64;
    let top = (rest >> 40) as i32 as f32 * const { two_to(-24) };
    let middle = (rest >> 16 & 0xff_ffff) as i32 as f32 * const { two_to(-48) };
    let bottom = (rest & 0xffff) as i32 as f32 * const { two_to(-64) };
    let quadrants = Pair::sum(top, middle).nudged(bottom);
    let angle = Pair::sum(quadrants.high, quadrants.low).times(HALF_PI);
    ((turn.wrapping_add(1 << 61) >> 62) as u32, Pair::sum(angle.high, angle.low))
}
