//! Exponentials, as `2^n` times a polynomial in what is left of the argument.

use super::bits::{
    FRACTION_BITS, ROUNDER, TINY, at_least, at_most, integer_in, polynomial, select, two_to,
};
use super::mul_add;
use super::pair::{LN_2, LOG2_E};

/// Beyond this power of two, every result is zero or infinite.
pub(super) const MAX_POWER: f32 = 160.0;

/// A number as `n ln 2 + rest`.
pub(super) struct Reduced {
    pub(super) n: i32,
    pub(super) rest: f32,
    /// `rest` is `exact + correction`, rounded.
    pub(super) exact: f32,
    pub(super) correction: f32,
}

#[inline]
pub(super) fn reduce(x: f32) -> Reduced {
    let sum = mul_add(x, LOG2_E.high, ROUNDER);
    let n = sum - ROUNDER;
    let exact = mul_add(n, -LN_2.high, x);
    let rest = mul_add(n, -LN_2.low, exact);
    Reduced { n: integer_in(sum), rest, exact, correction: n * -LN_2.low }
}

/// `x * 2^n` for an `x` near 1. It takes two steps, so that it overflows and underflows rightly.
#[inline]
pub(super) fn scale(x: f32, n: i32) -> f32 {
    let exponents = n.wrapping_add(2 * 127) as u32;
    let first = exponents >> 1 << FRACTION_BITS;
    let second = (exponents << FRACTION_BITS).wrapping_sub(first);
    x * f32::from_bits(first) * f32::from_bits(second)
}

/// `e^rest`, for the `rest` of a [`Reduced`].
#[inline]
pub(super) fn exp_of_rest(rest: f32) -> f32 {
    mul_add(mul_add(polynomial!(EXP, rest), rest, 1.0), rest, 1.0)
}

#[inline]
pub(crate) fn exp(x: f32) -> f32 {
    let Reduced { n, rest, .. } = reduce(at_most(at_least(x, -110.0), 110.0));
    scale(exp_of_rest(rest), n)
}

#[inline]
pub(crate) fn exp2(x: f32) -> f32 {
    let x = at_most(at_least(x, -MAX_POWER), MAX_POWER);
    let sum = x + ROUNDER;
    let rest = x - (sum - ROUNDER);
    scale(mul_add(polynomial!(EXP2, rest), rest, 1.0), integer_in(sum))
}

#[inline]
pub(crate) fn exp_m1(x: f32) -> f32 {
    let Reduced { n, rest, exact, correction } = reduce(at_most(at_least(x, -20.0), 89.0));
    let tail = mul_add(rest * rest, polynomial!(EXP_M1, rest), correction);
    // This works with halves, because 2^128 is no float.
    let power = two_to(n.wrapping_sub(1));
    let half = mul_add(tail, power, mul_add(exact, power, power - 0.5));
    select(x.abs() < TINY, x, half + half)
}
