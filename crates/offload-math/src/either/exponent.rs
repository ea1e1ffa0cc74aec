//! Taking a power of two out of a number, and putting one back.

use core::f64::consts::FRAC_1_SQRT_2;

use super::bits::{DIGITS, FRACTION_BITS, ROUNDER, at_least, at_most, integer_in, select, two_to};
use super::{Bits, LN_2, LOG2_E, Real, SignedBits, mul_add};

/// Beyond this power of two, every result is zero or infinite.
pub(crate) const MAX_POWER: Real = (Real::MAX_EXP + DIGITS + 8) as Real;

/// The biases of two floats' exponents.
const BIASES: i32 = 2 * (Real::MAX_EXP - 1);

/// Rounding with this spares [`factors`] its addition.
const BIASED_ROUNDER: Real = ROUNDER + BIASES as Real;

/// A number as `n ln 2 + rest`.
pub(crate) struct Reduced {
    pub(crate) n: i32,
    pub(crate) rest: Real,
    /// `rest` is `exact + correction`, rounded.
    pub(crate) exact: Real,
    pub(crate) correction: Real,
}

#[inline]
pub(crate) fn reduce(x: Real) -> Reduced {
    let sum = mul_add(x, LOG2_E.high, BIASED_ROUNDER);
    let n = sum - BIASED_ROUNDER;
    let exact = mul_add(n, -LN_2.high, x);
    let rest = mul_add(n, -LN_2.low, exact);
    Reduced { n: integer_in(sum).wrapping_sub(BIASES), rest, exact, correction: n * -LN_2.low }
}

/// Two floats whose product is `2^n`. Scaling by each in turn overflows and underflows rightly.
#[inline]
pub(crate) fn factors(n: i32) -> (Real, Real) {
    let exponents = n.wrapping_add(BIASES) as Bits;
    let first = exponents >> 1 << FRACTION_BITS;
    (Real::from_bits(first), Real::from_bits((exponents << FRACTION_BITS).wrapping_sub(first)))
}

/// The `n` that brings a normal `x / 2^n` between √½ and √2.
#[inline]
pub(crate) fn exponent_of(x: Real) -> i32 {
    let above = x.to_bits().wrapping_sub(const { (FRAC_1_SQRT_2 as Real).to_bits() });
    let n: SignedBits = above.cast_signed() >> FRACTION_BITS;
    n as _
}

/// `x / 2^n`, where both are normal or `n` is 0.
#[inline]
pub(crate) fn without_exponent(x: Real, n: i32) -> Real {
    Real::from_bits(x.to_bits().wrapping_sub((n as Bits) << FRACTION_BITS))
}

/// A positive number as `2^n * m`, with `m` between √½ and √2. Gives `(n, m)`.
#[inline]
pub(crate) fn split(x: Real) -> (Real, Real) {
    let is_subnormal = x < Real::MIN_POSITIVE;
    let normal = select(is_subnormal, x * const { two_to(DIGITS - 1) }, x);
    let n = exponent_of(normal);
    (select(is_subnormal, n.wrapping_sub(DIGITS - 1), n) as Real, without_exponent(normal, n))
}

/// `value` if `x` is above zero and finite, and otherwise what every logarithm of `x` is.
#[inline]
pub(crate) fn or_special(value: Real, x: Real) -> Real {
    let value = select(x < Real::INFINITY, value, x);
    select(x == 0.0, Real::NEG_INFINITY, select(x < 0.0, Real::NAN, value))
}

/// A power of two as the nearest integer, and what is left.
#[inline]
pub(crate) fn split_power(x: Real) -> (i32, Real) {
    let x = at_most(at_least(x, -MAX_POWER), MAX_POWER);
    let sum = x + BIASED_ROUNDER;
    (integer_in(sum).wrapping_sub(BIASES), x - (sum - BIASED_ROUNDER))
}
