//! The hyperbolic functions and their inverses.

use super::bits::{TINY, at_most, polynomial, select, two_to};
use super::exponential::{Reduced, growth, reduce};
use super::logarithm::ln_1p_doubled;
use super::{mul_add, sqrt};

/// Above this, `sqrt(x² ± 1)` is as good as `x`.
const LARGE: f32 = two_to(12);

/// `(e^|x| + sign * e^-|x|) / 2`, by the rule for the `cosh` or `sinh` of `n ln 2 + rest`.
#[inline]
fn mean_of_exponentials(x: f32, sign: f32) -> f32 {
    let Reduced { n, rest, exact, correction } = reduce(at_most(x.abs(), 89.5));
    let square = rest * rest;
    let cosh_tail = square * polynomial!(COSH, square);
    let sinh_tail = mul_add(square * rest, polynomial!(SINH, square), correction);
    // This works with quarters, so that nothing overflows before the result does.
    let rising = two_to(n.wrapping_sub(3));
    let falling = sign * two_to((-3i32).wrapping_sub(select(n < 32, n, 32)));
    let (even, odd) = (rising + falling, rising - falling);
    // What `even` lost in rounding.
    let lost = (rising - even) + falling;
    4.0 * (mul_add(odd, exact, even) + mul_add(odd, sinh_tail, mul_add(even, cosh_tail, lost)))
}

#[inline]
pub(crate) fn sinh(x: f32) -> f32 {
    select(x.abs() < TINY, x, mean_of_exponentials(x, -1.0).copysign(x))
}

#[inline]
pub(crate) fn cosh(x: f32) -> f32 {
    mean_of_exponentials(x, 1.0)
}

#[inline]
pub(crate) fn tanh(x: f32) -> f32 {
    let a = at_most(x.abs(), 10.0);
    let square = a * a;
    let near_zero = mul_add(polynomial!(TANH, square) * square, a, a);
    let Reduced { n, rest, .. } = reduce(a + a);
    let near_one = 1.0 - 2.0 / mul_add(growth(rest), two_to(n), two_to(n) + 1.0);
    select(a < 0.625, near_zero, near_one).copysign(x)
}

#[inline]
pub(crate) fn asinh(x: f32) -> f32 {
    let a = x.abs();
    let is_large = a > LARGE;
    let excess = mul_add(a, a / (1.0 + sqrt(mul_add(a, a, 1.0))), a);
    ln_1p_doubled(select(is_large, a - 1.0, excess), is_large.into()).copysign(x)
}

#[inline]
pub(crate) fn acosh(x: f32) -> f32 {
    let (is_large, above_one) = (x > LARGE, x - 1.0);
    let excess = above_one + sqrt(mul_add(above_one, above_one, above_one + above_one));
    select(x < 1.0, f32::NAN, ln_1p_doubled(select(is_large, above_one, excess), is_large.into()))
}

#[inline]
pub(crate) fn atanh(x: f32) -> f32 {
    let a = x.abs();
    // `2a / (1 - a)`, in a form whose leading term is exact.
    let excess = 2.0 * mul_add(a, a / (1.0 - a), a);
    select(a > 1.0, f32::NAN, 0.5 * ln_1p_doubled(excess, 0)).copysign(x)
}
