//! Arcsine, arccosine and arctangent: each is a small angle away from a multiple of π/4.

use core::f64::consts::SQRT_2;

use super::either::bits::{at_most, flip_sign, polynomial, select, two_to};
use super::either::pair::Pair;
use super::{HALF_PI, mul_add, sqrt};

/// `quadrants * π/2 + factor * angle`, where the factor is a power of two or its negative.
#[inline]
fn placed(angle: Pair, quadrants: f64, factor: f64) -> f64 {
    let sum = Pair::sum(quadrants * HALF_PI.high, factor * angle.high);
    sum.high + mul_add(factor, angle.low, mul_add(quadrants, HALF_PI.low, sum.low))
}

/// `asin |x|` up to a half. Beyond that it says so, and gives `acos |x| / 2`.
#[inline]
fn small_asin(x: f64) -> (bool, Pair) {
    let a = x.abs();
    let is_steep = a > 0.5;
    let square = select(is_steep, mul_add(a, -0.5, 0.5), a * a);
    let root = sqrt(square);
    let lost = select(is_steep & (a < 1.0), mul_add(-root, root, square) / (root + root), 0.0);
    let high = select(is_steep, root, a);
    (is_steep, Pair { high, low: mul_add(high * square, polynomial!(ASIN, square), lost) })
}

#[inline]
pub(crate) fn asin(x: f64) -> f64 {
    let (is_steep, angle) = small_asin(x);
    placed(angle, select(is_steep, 1.0, 0.0), select(is_steep, -2.0, 1.0)).copysign(x)
}

#[inline]
pub(crate) fn acos(x: f64) -> f64 {
    let (is_steep, angle) = small_asin(x);
    let quadrants = select(is_steep, select(x < 0.0, 2.0, 0.0), 1.0);
    placed(angle, quadrants, flip_sign(select(is_steep, 2.0, -1.0), x.to_bits()))
}

/// `quadrants * π/2 + factor * atan(short / long)`, where the factor is 1 or -1. Twice `long` and its
/// inverse must be normal.
#[inline]
fn placed_atan(short: f64, long: f64, quadrants: f64, factor: f64) -> f64 {
    // Beyond π/8, the angle is measured from the diagonal.
    let is_wide = short > (SQRT_2 - 1.0) * long;
    let rise = Pair::sum(select(is_wide, -long, 0.0), short);
    let Pair { high, low } = rise.over(Pair::sum(long, select(is_wide, short, 0.0)));
    let square = high * high;
    let tail = mul_add(high * square, polynomial!(ATAN, square), mul_add(-low, square, low));
    placed(Pair { high, low: tail }, mul_add(select(is_wide, 0.5, 0.0), factor, quadrants), factor)
}

#[inline]
pub(crate) fn atan(x: f64) -> f64 {
    let a = at_most(x.abs(), const { two_to(70) });
    let is_steep = a > 1.0;
    let (short, long) = (select(is_steep, 1.0, a), select(is_steep, a, 1.0));
    placed_atan(short, long, select(is_steep, 1.0, 0.0), select(is_steep, -1.0, 1.0)).copysign(x)
}

#[inline]
pub(crate) fn atan2(y: f64, x: f64) -> f64 {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise > run;
    let (short, long) = (select(is_steep, run, rise), select(is_steep, rise, run));
    let scale = select(long < const { two_to(-900) }, const { two_to(200) }, 1.0);
    let scale = select(long > const { two_to(1000) }, const { two_to(-60) }, scale);
    // Two zeros, or two infinities, have no quotient.
    let is_far = long == f64::INFINITY;
    let short = select(is_far, select(short == long, 1.0, short * 0.0), short * scale);
    let long = select(is_far | (long == 0.0), 1.0, long * scale);

    let quadrants = select(is_steep, 1.0, select(x.is_sign_negative(), 2.0, 0.0));
    let factor = flip_sign(select(is_steep, -1.0, 1.0), x.to_bits());
    placed_atan(short, long, quadrants, factor).copysign(y)
}
