//! Logarithms, as the exponent plus a polynomial in the significand.

use core::f64::consts;

use super::coefficients::LN;
use super::either::bits::{polynomial, select, two_to};
use super::either::exponent::{exponent_of, or_special, split, without_exponent};
use super::either::pair::Pair;
use super::{LN_2, LOG2_E, mul_add};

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
