//! Logarithms, as the exponent plus a polynomial in the significand.

use core::f32::consts::FRAC_1_SQRT_2;
use core::f64::consts;

use super::bits::{FRACTION_BITS, polynomial, select, two_to};
use super::coefficients::LN;
use super::mul_add;
use super::pair::{LN_2, LOG2_E, Pair};

/// The `n` that brings a normal `x / 2^n` between √½ and √2.
#[inline]
pub(super) fn exponent_of(x: f32) -> i32 {
    x.to_bits().wrapping_sub(const { FRAC_1_SQRT_2.to_bits() }) as i32 >> FRACTION_BITS
}

/// `x / 2^n`, where both are normal or `n` is 0.
#[inline]
pub(super) fn without_exponent(x: f32, n: i32) -> f32 {
    f32::from_bits(x.to_bits().wrapping_sub((n as u32) << FRACTION_BITS))
}

/// A positive number as `2^n * m`, with `m` between √½ and √2. Gives `(n, m)`.
#[inline]
pub(super) fn split(x: f32) -> (f32, f32) {
    let is_subnormal = x < f32::MIN_POSITIVE;
    let normal = select(is_subnormal, x * const { two_to(23) }, x);
    let n = exponent_of(normal);
    (select(is_subnormal, n.wrapping_sub(23), n) as f32, without_exponent(normal, n))
}

/// `value` if `x` is above zero and finite, and otherwise what every logarithm of `x` is.
#[inline]
pub(super) fn or_special(value: f32, x: f32) -> f32 {
    let value = select(x < f32::INFINITY, value, x);
    select(x == 0.0, f32::NEG_INFINITY, select(x < 0.0, f32::NAN, value))
}

/// `ln(2^n * (1 + f))`. Taking terms in pairs shortens the longest chain.
#[inline]
fn ln_of_parts(n: f32, f: f32) -> f32 {
    let ([c0, c1, c2, c3, c4, c5, c6, c7, c8], square) = (LN, f * f);
    let step = |sum, odd, even| mul_add(sum, square, mul_add(odd, f, even));
    let sum = step(step(step(step(c8, c7, c6), c5, c4), c3, c2), c1, c0);
    mul_add(n, LN_2.high, mul_add(sum, square, f))
}

/// `factor * ln(1 + f) + small`.
#[inline]
fn scaled_ln_1p(f: f32, factor: Pair, small: f32) -> f32 {
    let slope = mul_add(polynomial!(LN, f) * f, factor.high, factor.low);
    mul_add(f, factor.high, mul_add(f, slope, small))
}

#[inline]
pub(crate) fn ln(x: f32) -> f32 {
    let (n, m) = split(x);
    ln_of_parts(or_special(n, x), m - 1.0)
}

#[inline]
pub(crate) fn log2(x: f32) -> f32 {
    let (n, m) = split(x);
    or_special(n, x) + scaled_ln_1p(m - 1.0, LOG2_E, -0.0)
}

#[inline]
pub(crate) fn log10(x: f32) -> f32 {
    const LOG10_2: Pair = Pair::of(consts::LOG10_2);
    const LOG10_E: Pair = Pair::of(consts::LOG10_E);
    let (n, m) = split(x);
    mul_add(or_special(n, x), LOG10_2.high, scaled_ln_1p(m - 1.0, LOG10_E, n * LOG10_2.low))
}

/// `ln(1 + x) + doublings * ln 2`. A zero loses its sign.
#[inline]
pub(super) fn ln_1p_doubled(x: f32, doublings: i32) -> f32 {
    // The rounded sum only chooses the exponent. The fraction comes from `x` itself.
    let sum = 1.0 + x;
    let n = exponent_of(sum);
    let scaled_one = two_to(select(n < 64, n, 64).wrapping_neg());
    let f = without_exponent(x, n) + (scaled_one - 1.0);
    or_special(ln_of_parts(n.wrapping_add(doublings) as f32, f), sum)
}

#[inline]
pub(crate) fn ln_1p(x: f32) -> f32 {
    ln_1p_doubled(x, 0).copysign(x)
}
