//! Exponentials and `tanh`, as `2^n` times a polynomial in what is left of the argument.

use super::coefficients::EXP;
use super::either::bits::{TINY, at_least, at_most, polynomial, select, two_to};
use super::either::exponent::{Reduced, factors, reduce, split_power};
use super::mul_add;

/// `e^rest - 1`, for the `rest` of a [`Reduced`]. Taking terms in pairs shortens the longest chain.
#[inline]
fn growth(rest: f32) -> f32 {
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

#[inline]
pub(crate) fn exp_m1(x: f32) -> f32 {
    let Reduced { n, rest, exact, correction } = reduce(at_most(at_least(x, -20.0), 89.0));
    let tail = mul_add(rest * rest, polynomial!(EXP_M1, rest), correction);
    // This works with halves, because 2^128 is no float.
    let power = two_to(n.wrapping_sub(1));
    let half = mul_add(tail, power, mul_add(exact, power, power - 0.5));
    select(x.abs() < TINY, x, half + half)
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
