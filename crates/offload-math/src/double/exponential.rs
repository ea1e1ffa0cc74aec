//! Exponentials and `tanh`, as `2^n` times a polynomial in what is left of the argument.

use super::either::bits::{TINY, at_least, at_most, polynomial, select, two_to};
use super::either::exponent::{Reduced, factors, reduce, split_power};
use super::either::pair::Pair;
use super::{LN_2, mul_add};

/// Beyond this, `e^x` is zero or infinite.
const LIMIT: f64 = 750.0;

#[inline]
fn exp_of(Reduced { n, rest, exact, correction }: Reduced) -> f64 {
    let growth = exact + mul_add(rest * rest, polynomial!(EXP, rest), correction);
    let (first, second) = factors(n);
    mul_add(growth, first, first) * second
}

#[inline]
pub(crate) fn exp(x: f64) -> f64 {
    exp_of(reduce(at_most(at_least(x, -LIMIT), LIMIT)))
}

#[inline]
pub(crate) fn exp2(x: f64) -> f64 {
    let (n, power) = split_power(x);
    let Pair { high, low } = Pair::product(power, LN_2.high);
    exp_of(Reduced { n, rest: high, exact: high, correction: mul_add(power, LN_2.low, low) })
}

/// `e^x` as `2^n (1 + growth)`, to about 58 bits.
#[inline]
fn precise_growth(x: Pair) -> (i32, Pair) {
    let Reduced { n, exact, correction, .. } = reduce(x.high);
    let Pair { high: rest, low } = Pair::sum(exact, correction + x.low);
    let head = Pair::product_plus(rest, 0.5 * rest, rest);
    let cubic = rest * rest * rest;
    (n, head.nudged(mul_add(cubic, polynomial!(EXP_M1, rest), mul_add(low, head.high, low))))
}

/// `e^x`, so near before its last rounding that a result which is a float is exact.
#[inline]
pub(super) fn precise_exp(x: Pair) -> f64 {
    let low = select(x.high.abs() < LIMIT, x.low, 0.0);
    let (n, growth) = precise_growth(Pair { high: at_most(at_least(x.high, -LIMIT), LIMIT), low });
    let (first, second) = factors(n);
    Pair::sum(1.0, growth.high).nudged(growth.low).rounded() * first * second
}

/// `(e^x - 1) / 2`, for `x` from -40 to 710. It is halved because 2^1024 is no float.
#[inline]
fn half_exp_m1(x: f64) -> Pair {
    let (n, growth) = precise_growth(Pair { high: x, low: -0.0 });
    let power = two_to(n.wrapping_sub(1));
    let step = Pair::sum_of_any(power, -0.5);
    Pair::sum(step.high, growth.high * power).nudged(mul_add(growth.low, power, step.low))
}

#[inline]
pub(crate) fn exp_m1(x: f64) -> f64 {
    let half = half_exp_m1(at_most(at_least(x, -40.0), 710.0)).rounded();
    select(x.abs() < TINY, x, half + half)
}

#[inline]
pub(crate) fn tanh(x: f64) -> f64 {
    let half = half_exp_m1(2.0 * at_most(x.abs(), 20.0)).tidied();
    half.over(Pair::sum_of_any(half.high, 1.0).nudged(half.low)).rounded().copysign(x)
}
