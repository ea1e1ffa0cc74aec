//! What the functions are built from.

use super::{Bits, Real};

pub(crate) const DIGITS: i32 = Real::MANTISSA_DIGITS as i32;

/// Which bit is the sign.
pub(crate) const SIGN: u32 = Bits::BITS - 1;

/// Where a float's exponent starts.
pub(crate) const FRACTION_BITS: u32 = Real::MANTISSA_DIGITS - 1;

/// Adding this rounds a number below `2^(DIGITS - 2)` to an integer, which is then the sum's low bits.
pub(crate) const ROUNDER: Real = 1.5 * two_to(DIGITS - 1);

/// Below this, `x` is the nearest float to `x + x²`.
pub(crate) const TINY: Real = two_to(-DIGITS - 1);

/// Evaluates a constant polynomial by Horner's rule. It is written out, so there is no loop for
/// the kernel compiler to unroll.
macro_rules! polynomial {
    ($coefficients:ident, $x:expr) => {
        polynomial!($coefficients, $x, 12 11 10 9 8 7 6 5 4 3 2 1 0)
    };
    ($coefficients:ident, $x:expr, $($power:literal)*) => {{
        const ALL: &[super::Real] = &super::coefficients::$coefficients;
        const DEGREE: usize = ALL.len() - 1;
        let (x, mut sum) = ($x, const { ALL[DEGREE] });
        const { assert!(DEGREE <= [$($power),*].len()) };
        $(if const { DEGREE > $power } {
            sum = super::mul_add(sum, x, const { ALL[$power % ALL.len()] });
        })*
        sum
    }};
}
pub(crate) use polynomial;

/// An `if` whose sides are both computed first, so that it compiles to no branch.
#[inline]
pub(crate) fn select<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

/// The lesser number, or NaN if `x` is NaN.
#[inline]
pub(crate) fn at_most(x: Real, limit: Real) -> Real {
    select(limit < x, limit, x)
}

/// The greater number, or NaN if `x` is NaN.
#[inline]
pub(crate) fn at_least(x: Real, limit: Real) -> Real {
    select(limit > x, limit, x)
}

/// `2^n`, where that is a normal number.
#[inline]
pub(crate) const fn two_to(n: i32) -> Real {
    Real::from_bits((n.wrapping_add(Real::MAX_EXP - 1) as Bits) << FRACTION_BITS)
}

/// The integer that was left in `sum` by adding [`ROUNDER`].
#[inline]
pub(crate) fn integer_in(sum: Real) -> i32 {
    sum.to_bits().wrapping_sub(const { ROUNDER.to_bits() }) as i32
}

/// Negates `x` if the top bit of `sign` is set.
#[inline]
pub(crate) fn flip_sign(x: Real, sign: Bits) -> Real {
    Real::from_bits(x.to_bits() ^ (sign & 1 << SIGN))
}

/// Whether `x` is above zero and finite.
#[inline]
pub(crate) fn is_ordinary(x: Real) -> bool {
    x.to_bits().wrapping_sub(1) < const { Real::MAX.to_bits() }
}
