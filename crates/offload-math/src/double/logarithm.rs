//! Logarithms, as the exponent plus a series in `s = (m - 1) / (m + 1)` for the significand `m`.

use core::f64::consts;

use super::either::bits::{polynomial, select};
use super::either::exponent::{exponent_of, or_special, split, without_exponent};
use super::either::pair::Pair;
use super::{LN_2, LOG2_E, mul_add};

/// `ln(1 + f)`, as `f - f²/2` and a rest that is so small that the rounding of `s` does not show.
#[inline]
fn ln_1p_near_zero(f: f64) -> Pair {
    let (s, half) = (f / (2.0 + f), 0.5 * f);
    let (head, square) = (Pair::product_plus(-half, f, f), s * s);
    let higher = mul_add(half, f, square * polynomial!(LN, square));
    Pair { high: head.high, low: mul_add(s, higher, head.low) }
}

/// `n ln 2 + rest`.
#[inline]
fn with_doublings(n: f64, rest: Pair) -> f64 {
    mul_add(n, LN_2.high, rest.high + mul_add(n, LN_2.low, rest.low))
}

#[inline]
pub(crate) fn ln(x: f64) -> f64 {
    let (n, m) = split(x);
    or_special(with_doublings(n, ln_1p_near_zero(m - 1.0)), x)
}

#[inline]
pub(crate) fn log2(x: f64) -> f64 {
    let (n, m) = split(x);
    let rest = ln_1p_near_zero(m - 1.0).times(LOG2_E);
    or_special(Pair::sum(n, rest.high).nudged(rest.low).rounded(), x)
}

#[inline]
pub(crate) fn log10(x: f64) -> f64 {
    const LOG10_2: Pair = Pair { high: consts::LOG10_2, low: -2.803_728_127_785_170_4e-18 };
    const LOG10_E: Pair = Pair { high: consts::LOG10_E, low: 1.098_319_650_216_765e-17 };
    let (n, m) = split(x);
    or_special(multiple_plus(n, LOG10_2, ln_1p_near_zero(m - 1.0).times(LOG10_E)).rounded(), x)
}

/// `n * step + rest`, where the rest is less than a step.
#[inline]
fn multiple_plus(n: f64, step: Pair, rest: Pair) -> Pair {
    let steps = Pair::product(n, step.high);
    Pair::sum(steps.high, rest.high).nudged(rest.low + mul_add(n, step.low, steps.low))
}

/// `ln(1 + x) + doublings * ln 2`. A zero loses its sign.
#[inline]
pub(super) fn ln_1p_doubled(x: f64, doublings: i32) -> f64 {
    let sum = Pair::sum_of_any(1.0, x);
    let n = exponent_of(sum.high);
    let f = select(n == 0, x, without_exponent(sum.high, n) - 1.0);
    let rest = ln_1p_near_zero(f).nudged(select(n == 0, 0.0, sum.low / sum.high));
    or_special(with_doublings(n.wrapping_add(doublings).into(), rest), sum.high)
}

#[inline]
pub(crate) fn ln_1p(x: f64) -> f64 {
    ln_1p_doubled(x, 0).copysign(x)
}

/// `ln x` to about 64 bits, since a power multiplies its error by up to 745.
#[inline]
pub(super) fn precise_ln(x: f64) -> Pair {
    const CUBIC: Pair = Pair { high: 2.0 / 3.0, low: 3.700_743_415_417_188e-17 };
    let (n, m) = split(x);
    let s = Pair::exactly(m - 1.0).over(Pair::sum(1.0, m));
    let square = s.times(s);
    let higher = polynomial!(POW_LN, square.high);
    let factor = Pair::product_plus(square.high, higher, CUBIC.high);
    let tail = square.times(factor.nudged(mul_add(square.low, higher, CUBIC.low)));
    let ln = multiple_plus(n, LN_2, s.times(Pair::sum(2.0, tail.high).nudged(tail.low)));
    Pair { high: or_special(ln.high, x), low: ln.low }
}
