//! Powers and roots.

use core::f64::consts::LOG2_E;

use super::either::bits::{is_ordinary, polynomial, select, two_to};
use super::either::exponent::{MAX_POWER, factors, or_special, split, split_power};
use super::either::pair::Pair;
use super::either::power::power_of_size;
use super::{LN_2, mul_add};

#[inline]
pub(crate) fn powf(x: f32, y: f32) -> f32 {
    let log = precise_log2(x.abs());
    let product = Pair::product(log.high, y);
    let size = precise_exp2(Pair { high: product.high, low: mul_add(log.low, y, product.low) });
    power_of_size(size, x, y)
}

/// `log2 x` to about 33 bits, since a power multiplies its error by up to 150.
#[inline]
fn precise_log2(x: f32) -> Pair {
    const LINEAR: Pair = Pair::of(2.0 * LOG2_E);
    const CUBIC: Pair = Pair::of(2.0 * LOG2_E / 3.0);
    let (n, m) = split(x);

    // The series is in `s = (m - 1) / (m + 1)`.
    let (above, below) = (m - 1.0, Pair::sum(1.0, m));
    let inverse = 1.0 / below.high;
    let high = above * inverse;
    let s =
        Pair { high, low: mul_add(-high, below.low, mul_add(-high, below.high, above)) * inverse };

    let square = s.times(s);
    let higher = polynomial!(POW_LOG2, square.high);
    let tail = square.times(Pair::product_plus(square.high, higher, CUBIC.high).nudged(CUBIC.low));
    let log_m = s.times(Pair::sum(LINEAR.high, tail.high).nudged(tail.low + LINEAR.low));
    let log = Pair::sum(n, log_m.high).nudged(log_m.low);
    Pair { high: or_special(log.high, x), low: log.low }
}

/// `2^x`, so near before its last rounding that a result which is a float is exact.
#[inline]
fn precise_exp2(x: Pair) -> f32 {
    let low = select(x.high.abs() < MAX_POWER, x.low, 0.0);
    let (n, rest) = split_power(x.high);
    let Pair { high: rest, low } = Pair::sum(rest, low);
    let line = Pair::product_plus(rest, LN_2.high, 1.0);
    let slope = mul_add(polynomial!(POW_EXP2, rest), rest, LN_2.low);
    let tail = mul_add(slope, rest, mul_add(low * LN_2.high, line.high, line.low));
    let (first, second) = factors(n);
    (line.high + tail) * first * second
}

#[inline]
pub(crate) fn cbrt(x: f32) -> f32 {
    /// A float's bits are nearly `2^23 * (log2 x + 126.95)`, so this less a third of them is the
    /// inverse cube root, within 4%.
    const GUESS: u32 = (4.0 / 3.0 * 126.95 * (1 << 23) as f64) as u32;
    const THIRD: f32 = 1.0 / 3.0;
    let is_small = x.abs() < const { two_to(-60) };
    let a = x.abs() * select(is_small, const { two_to(72) }, 1.0);

    // One step of third order for the inverse root, then two of Newton's for the root.
    let inverse = f32::from_bits(GUESS.wrapping_sub(a.to_bits() / 3));
    let error = mul_add(-(a * inverse), inverse * inverse, 1.0);
    let inverse = mul_add(inverse * error, mul_add(error, 2.0 / 9.0, THIRD), inverse);
    let square = inverse * inverse;
    let improve = |root: f32| mul_add(mul_add(-(root * root), root, a), square * THIRD, root);
    let root = improve(improve(a * square)) * select(is_small, const { two_to(-24) }, 1.0);
    select(is_ordinary(a), root.copysign(x), x)
}
