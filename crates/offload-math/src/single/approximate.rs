//! Stand-ins on the host for a GPU's approximate instructions. Like those, they take subnormal
//! numbers for zero.

use core::f32::consts::FRAC_1_PI;

use super::HALF_PI;
use super::either::bits::{
    ROUNDER, at_least, at_most, flip_sign, integer_in, polynomial, select, two_to,
};
use super::either::exponent::{exponent_of, without_exponent};
use super::mul_add;

/// `2^x`.
#[inline]
pub fn exp2(x: f32) -> f32 {
    // At these limits the power of two has the bits of zero and of infinity.
    let x = at_most(at_least(x, -127.0), 128.0);
    let sum = x + ROUNDER;
    let rest = x - (sum - ROUNDER);
    mul_add(polynomial!(FAST_EXP2, rest), rest, 1.0) * two_to(integer_in(sum))
}

/// The logarithm to base 2.
#[inline]
pub fn log2(x: f32) -> f32 {
    let n = exponent_of(x);
    let f = without_exponent(x, n) - 1.0;
    let logarithm = select(x < f32::INFINITY, mul_add(polynomial!(FAST_LOG2, f), f, n as f32), x);
    select(x.abs() < f32::MIN_POSITIVE, f32::NEG_INFINITY, select(x < 0.0, f32::NAN, logarithm))
}

/// `sin(x - quadrants * π/2)`, where that is within a quarter turn. An odd `flips` negates it.
#[inline]
fn sin_from(x: f32, quadrants: f32, flips: u32) -> f32 {
    let rest = mul_add(quadrants, -HALF_PI.high, x);
    let square = rest * rest;
    flip_sign(mul_add(polynomial!(FAST_SIN, square), square * rest, rest), flips << 31)
}

/// The sine.
#[inline]
pub fn sin(x: f32) -> f32 {
    let sum = mul_add(x, FRAC_1_PI, ROUNDER);
    sin_from(x, 2.0 * (sum - ROUNDER), sum.to_bits())
}

/// The cosine.
#[inline]
pub fn cos(x: f32) -> f32 {
    let sum = mul_add(x, FRAC_1_PI, 0.5) + ROUNDER;
    sin_from(x, mul_add(2.0, sum - ROUNDER, -1.0), sum.to_bits())
}
