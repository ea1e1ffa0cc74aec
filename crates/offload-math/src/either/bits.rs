//! What the functions are built from.

pub(super) const SIGN: u32 = 1 << 31;

/// Where a float's exponent starts.
pub(super) const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// Adding this rounds a number below 2^22 to an integer, which is then the sum's low bits.
pub(super) const ROUNDER: f32 = (3 << 22) as f32;

/// Below this, `x` is the nearest float to `x + x²`.
pub(super) const TINY: f32 = two_to(-25);

/// Evaluates a constant polynomial by Horner's rule. It is written out, so there is no loop for
/// the kernel compiler to unroll.
macro_rules! polynomial {
    ($coefficients:ident, $x:expr) => {
        polynomial!($coefficients, $x, 8 7 6 5 4 3 2 1 0)
    };
    ($coefficients:ident, $x:expr, $($power:literal)*) => {{
        const ALL: &[f32] = &$crate::single::coefficients::$coefficients;
        const DEGREE: usize = ALL.len() - 1;
        let (x, mut sum) = ($x, const { ALL[DEGREE] });
        const { assert!(DEGREE <= [$($power),*].len()) };
        $(if const { DEGREE > $power } {
            sum = $crate::single::mul_add(sum, x, const { ALL[$power % ALL.len()] });
        })*
        sum
    }};
}
pub(super) use polynomial;

/// An `if` whose sides are both computed first, so that it compiles to no branch.
#[inline]
pub(super) fn select<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

/// The lesser number, or NaN if `x` is NaN.
#[inline]
pub(super) fn at_most(x: f32, limit: f32) -> f32 {
    select(limit < x, limit, x)
}

/// The greater number, or NaN if `x` is NaN.
#[inline]
pub(super) fn at_least(x: f32, limit: f32) -> f32 {
    select(limit > x, limit, x)
}

/// `2^n`, for `n` from -126 to 127.
#[inline]
pub(super) const fn two_to(n: i32) -> f32 {
    f32::from_bits((n.wrapping_add(127) as u32) << FRACTION_BITS)
}

/// The integer that was left in `sum` by adding [`ROUNDER`].
#[inline]
pub(super) fn integer_in(sum: f32) -> i32 {
    sum.to_bits().wrapping_sub(const { ROUNDER.to_bits() }) as i32
}

/// Negates `x` if the top bit of `sign` is set.
#[inline]
pub(super) fn flip_sign(x: f32, sign: u32) -> f32 {
    f32::from_bits(x.to_bits() ^ (sign & SIGN))
}

/// Whether `x` is above zero and finite.
#[inline]
pub(super) fn is_ordinary(x: f32) -> bool {
    x.to_bits().wrapping_sub(1) < const { f32::MAX.to_bits() }
}
