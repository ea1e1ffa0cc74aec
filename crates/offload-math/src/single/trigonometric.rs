//! Sine, cosine and tangent.

use super::either::bits::{flip_sign, polynomial, select};
use super::either::pair::Pair;
use super::mul_add;
use super::quadrant::reduce;

/// `sin(quadrant * π/2 + rest)`.
#[inline]
fn sin_in(quadrant: u32, rest: f32) -> f32 {
    let square = rest * rest;
    let sin = mul_add(polynomial!(SIN, square), square * rest, rest);
    let cos = mul_add(polynomial!(COS, square), square, 1.0);
    flip_sign(select(quadrant & 1 == 0, sin, cos), quadrant << 30)
}

#[inline]
pub(crate) fn sin(x: f32) -> f32 {
    let (quadrant, rest) = reduce(x);
    flip_sign(sin_in(quadrant, rest.high), x.to_bits())
}

#[inline]
pub(crate) fn cos(x: f32) -> f32 {
    let (quadrant, rest) = reduce(x);
    sin_in(quadrant.wrapping_add(1), rest.high)
}

#[inline]
pub(crate) fn tan(x: f32) -> f32 {
    let (quadrant, Pair { high, low }) = reduce(x);
    let square = high * high;
    let tail = mul_add(polynomial!(TAN, square), square * high, mul_add(low, square, low));
    let tan = Pair::sum(high, tail);
    // In odd quadrants it is `-1 / tan`, which a step of Newton's method corrects for `tan.low`.
    let guess = -1.0 / tan.high;
    let error = mul_add(guess, tan.low, mul_add(guess, tan.high, 1.0));
    flip_sign(select(quadrant & 1 == 0, tan.high, mul_add(guess, error, guess)), x.to_bits())
}
