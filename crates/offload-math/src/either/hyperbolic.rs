//! The hyperbolic functions and their inverses, but for `tanh`.

use super::bits::{DIGITS, TINY, at_most, polynomial, select, two_to};
use super::exponent::{Reduced, reduce};
use super::{LN_2, Real, ln_1p_doubled, mul_add, sqrt};

/// Above this, `sqrt(x² ± 1)` is as good as `x`.
const LARGE: Real = two_to((DIGITS + 1) / 2);

/// Just above where `cosh` overflows.
const OVERFLOWS: Real = (Real::MAX_EXP + 1) as Real * LN_2.high + 0.1;

/// `(e^|x| + sign * e^-|x|) / 2`, by the rule for the `cosh` or `sinh` of `n ln 2 + rest`.
#[inline]
fn mean_of_exponentials(x: Real, sign: Real) -> Real {
    let Reduced { n, rest, exact, correction } = reduce(at_most(x.abs(), OVERFLOWS));
    let square = rest * rest;
    let cosh_tail = square * polynomial!(COSH, square);
    let sinh_tail = mul_add(square * rest, polynomial!(SINH, square), correction);
    // This works with quarters, so that nothing overflows before the result does.
    let rising = two_to(n.wrapping_sub(3));
    let falling = sign * two_to((-3i32).wrapping_sub(select(n < DIGITS + 8, n, DIGITS + 8)));
    let (even, odd) = (rising + falling, rising - falling);
    // What `even` lost in rounding.
    let lost = (rising - even) + falling;
    4.0 * (mul_add(odd, exact, even) + mul_add(odd, sinh_tail, mul_add(even, cosh_tail, lost)))
}

#[inline]
pub(crate) fn sinh(x: Real) -> Real {
    select(x.abs() < TINY, x, mean_of_exponentials(x, -1.0).copysign(x))
}

#[inline]
pub(crate) fn cosh(x: Real) -> Real {
    mean_of_exponentials(x, 1.0)
}

#[inline]
pub(crate) fn asinh(x: Real) -> Real {
    let a = x.abs();
    let is_large = a > LARGE;
    let excess = mul_add(a, a / (1.0 + sqrt(mul_add(a, a, 1.0))), a);
    ln_1p_doubled(select(is_large, a - 1.0, excess), is_large.into()).copysign(x)
}

#[inline]
pub(crate) fn acosh(x: Real) -> Real {
    let (is_large, above_one) = (x > LARGE, x - 1.0);
    let excess = above_one + sqrt(mul_add(above_one, above_one, above_one + above_one));
    select(x < 1.0, Real::NAN, ln_1p_doubled(select(is_large, above_one, excess), is_large.into()))
}

#[inline]
pub(crate) fn atanh(x: Real) -> Real {
    let a = x.abs();
    // `2a / (1 - a)`, in a form whose leading term is exact.
    let excess = 2.0 * mul_add(a, a / (1.0 - a), a);
    select(a > 1.0, Real::NAN, 0.5 * ln_1p_doubled(excess, 0)).copysign(x)
}
