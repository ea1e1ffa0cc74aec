//! Exponentials, as `2^n` times a polynomial in what is left of the argument.

use super::bits::{
    FRACTION_BITS, ROUNDER, TINY, at_least, at_most, integer_in, polynomial, select, two_to,
};
use super::coefficients::EXP;
use super::mul_add;
use super::pair::{LN_2, LOG2_E};

/// Beyond this power of two, every result is zero or infinite.
pub(super) const MAX_POWER: f32 = 160.0;

/// The biases of two floats' exponents.
const BIASES: i32 = 2 * 127;

/// Rounding with this spares [`factors`] its addition.
const BIASED_ROUNDER: f32 = ROUNDER + BIASES as f32;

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
    let sum = mul_add(x, LOG2_E.high, BIASED_ROUNDER);
    let n = sum - BIASED_ROUNDER;
    let exact = mul_add(n, -LN_2.high, x);
    let rest = mul_add(n, -LN_2.low, exact);
    Reduced { n: integer_in(sum).wrapping_sub(BIASES), rest, exact, correction: n * -LN_2.low }
}

/// Two floats whose product is `2^n`. Scaling by each in turn overflows and underflows rightly.
#[inline]
pub(super) fn factors(n: i32) -> (f32, f32) {
    let exponents = n.wrapping_add(BIASES) as u32;
    let first = exponents >> 1 << FRACTION_BITS;
    (f32::from_bits(first), f32::from_bits((exponents << FRACTION_BITS).wrapping_sub(first)))
}

/// `e^rest - 1`, for the `rest` of a [`Reduced`]. Taking terms in pairs shortens the longest chain.
#[inline]
pub(super) fn growth(rest: f32) -> f32 {
    let ([c0, c1, c2, c3, c4], square) = (EXP, rest * rest);
    let higher = mul_add(c4, square, mul_add(c3, rest, c2));
    mul_add(mul_add(higher, square, mul_add(c1, rest, c0)), square, rest)
}

#[inline]
pub(crate) fn exp(x: f32) -> f32 {
    let Reduced { n, rest, .. } = reduce(at_most(at_least(x, -110.0), 110.0));
    let (first, second) = factors(n);
    mul_add(growth(rest), first, first) * second
}

#[inline]
pub(crate) fn exp2(x: f32) -> f32 {
    let (n, rest) = split_power(x);
    let (first, second) = factors(n);
    mul_add(polynomial!(EXP2, rest), rest, 1.0) * first * second
}

/// A power of two as the nearest integer, and what is left.
#[inline]
pub(super) fn split_power(x: f32) -> (i32, f32) {
    let x = at_most(at_least(x, -MAX_POWER), MAX_POWER);
    let sum = x + BIASED_ROUNDER;
    (integer_in(sum).wrapping_sub(BIASES), x - (sum - BIASED_ROUNDER))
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
