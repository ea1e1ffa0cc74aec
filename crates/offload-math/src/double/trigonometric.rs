//! Sine, cosine and tangent.

use super::either::bits::{SIGN, flip_sign, polynomial, select};
use super::either::pair::Pair;
use super::mul_add;
use super::quadrant::reduce;

/// The sine and the cosine of a reduced angle.
#[inline]
fn sin_and_cos(Pair { high, low }: Pair) -> (Pair, Pair) {
    let (square, head) = (high * high, Pair::product_plus(-0.5 * high, high, 1.0));
    let sin_tail = mul_add(polynomial!(SIN, square), square * high, low * head.high);
    let cos_tail =
        mul_add(polynomial!(COS, square), square * square, mul_add(-high, low, head.low));
    (Pair { high, low: sin_tail }, Pair { high: head.high, low: cos_tail })
}

/// `sin(quadrant * π/2 + rest)`.
#[inline]
fn sin_in(quadrant: u64, rest: Pair) -> f64 {
    let (sin, cos) = sin_and_cos(rest);
    flip_sign(select(quadrant & 1 == 0, sin.rounded(), cos.rounded()), quadrant << (SIGN - 1))
}

#[inline]
pub(crate) fn sin(x: f64) -> f64 {
    let (quadrant, rest) = reduce(x);
    flip_sign(sin_in(quadrant, rest), x.to_bits())
}

#[inline]
pub(crate) fn cos(x: f64) -> f64 {
    let (quadrant, rest) = reduce(x);
    sin_in(quadrant.wrapping_add(1), rest)
}

#[inline]
pub(crate) fn tan(x: f64) -> f64 {
    let (quadrant, rest) = reduce(x);
    let (sin, cos) = sin_and_cos(rest);
    // In odd quadrants it is `-cos / sin`.
    let choose = |even: Pair, odd: Pair| {
        let is_even = quadrant & 1 == 0;
        Pair::sum(select(is_even, even.high, odd.high), select(is_even, even.low, odd.low))
    };
    flip_sign(choose(sin, cos).over(choose(cos, sin)).rounded(), x.to_bits() ^ quadrant << SIGN)
}
