//! The error function and its complement.

use super::either::bits::{at_most, polynomial, select};
use super::either::pair::Pair;
use super::{exp, mul_add};

#[inline]
pub(crate) fn erf(x: f32) -> f32 {
    let a = at_most(x.abs(), 4.0);
    let near_zero = mul_add(polynomial!(ERF, a * a), a, a);
    let near_one = 1.0 - exp(-mul_add(polynomial!(ERF_TAIL, a), a, a));
    select(a < 1.0, near_zero, near_one).copysign(x)
}

/// What is left after `e^-x²` is nearly a polynomial in `t = 2 / (2 + x)`.
#[inline]
pub(crate) fn erfc(x: f32) -> f32 {
    let a = at_most(x.abs(), 10.1);
    let (t, square) = (2.0 / (2.0 + a), Pair::product(a, a));
    // The relative errors of the square and of `t`, the latter times about its effect.
    let lost = mul_add(mul_add(-t, a, mul_add(t, -2.0, 2.0)), mul_add(t, 0.55, 0.6), -square.low);
    let factor = t * polynomial!(ERFC, mul_add(t, -2.0, 1.0));
    let small = mul_add(factor, lost, factor) * exp(-square.high);
    select(x < 0.0, 2.0 - small, small)
}
