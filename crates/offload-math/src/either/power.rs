//! The special cases of powers, and `hypot`.

use super::bits::{DIGITS, SIGN, flip_sign, is_ordinary, select, two_to};
use super::{Real, mul_add, sqrt};

/// `x^y`, given `e^(y ln |x|)`.
#[inline]
pub(crate) fn power_of_size(size: Real, x: Real, y: Real) -> Real {
    let size = select((y == 0.0) | (x.abs() == 1.0), 1.0, size);

    // From `2^(DIGITS - 1)` on every float is an integer, and from twice that an even one.
    let shift = select(y.abs() < const { two_to(DIGITS - 1) }, const { two_to(DIGITS - 1) }, 0.0);
    let rounded = y.abs() + shift;
    let is_integer = rounded - shift == y.abs();
    let odd =
        select(is_integer & (y.abs() < const { two_to(DIGITS) }), rounded.to_bits() << SIGN, 0);
    select(is_ordinary(-x) & !is_integer, Real::NAN, flip_sign(size, x.to_bits() & odd))
}

#[inline]
pub(crate) fn hypot(x: Real, y: Real) -> Real {
    const LIMIT: i32 = Real::MAX_EXP / 2 - 14;
    const SCALE: i32 = Real::MAX_EXP / 2 + DIGITS + 2;
    let (a, b) = (x.abs(), y.abs());
    let (long, short) = (select(a < b, b, a), select(a < b, a, b));
    // Scaling keeps the squares from overflow and underflow.
    let n = select(
        long > const { two_to(LIMIT) },
        -SCALE,
        select(long < const { two_to(-LIMIT) }, SCALE, 0),
    );
    let (long, short) = (long * two_to(n), short * two_to(n));
    let length = sqrt(mul_add(long, long, short * short)) * two_to(n.wrapping_neg());
    select((a == Real::INFINITY) | (b == Real::INFINITY), Real::INFINITY, length)
}
