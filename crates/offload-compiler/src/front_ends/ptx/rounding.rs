//! Rounding towards zero, up and down, on devices that round only to the nearest.
//!
//! The nearest float is one of the two around the exact result. So the sign of its error says whether
//! the other is wanted, and that one's bits differ by 1.

use super::expr::Expr;
use crate::llvm::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
    /// An inexact result gets an odd last bit. It can be rounded again, to two bits fewer or less.
    Odd,
}

impl Rounding {
    pub(super) const NAMES: [(&str, Self); 4] =
        [("rn", Self::Nearest), ("rz", Self::Zero), ("rm", Self::Down), ("rp", Self::Up)];

    /// Moves the bits of a float that is next to the exact result. `error` is a float with the sign of
    /// that result less this one, and is 0 or NaN if they are equal.
    pub(super) fn correct<'a>(self, near: Expr<'a>, error: Expr<'a>) -> Expr<'a> {
        let (is_negative, width) = (near.less(0), near.width());
        let (is_low, is_high) = (error.greater(0.0), error.less(0.0));
        let is_beyond = is_low.when(is_negative, is_high).to(width);
        let outwards = near.like(-1).when(is_negative, 1);
        match self {
            Self::Nearest => near,
            Self::Zero => near - is_beyond,
            Self::Down => near.unless(is_high, near - outwards),
            Self::Up => near.unless(is_low, near + outwards),
            Self::Odd => (near - is_beyond) | (is_low | is_high).to(width),
        }
    }
}

/// An operation on two or three floats of one type.
#[derive(Clone, Copy)]
pub(super) enum Operation<'a> {
    Add(Expr<'a>, Expr<'a>),
    Multiply(Expr<'a>, Expr<'a>),
    Fuse(Expr<'a>, Expr<'a>, Expr<'a>),
    Divide(Expr<'a>, Expr<'a>),
    Root(Expr<'a>),
}

impl<'a> Operation<'a> {
    pub(super) fn rounded(self, rounding: Rounding) -> Expr<'a> {
        let near = match (self, rounding) {
            // Only these give an exact sum of 0 a minus sign.
            (Self::Add(a, b), Rounding::Down) => return -Self::Add(-a, -b).rounded(Rounding::Up),
            (Self::Fuse(a, b, c), Rounding::Down) => {
                return -Self::Fuse(-a, b, -c).rounded(Rounding::Up);
            }
            _ => self.nearest(),
        };
        match (rounding, near.width()) {
            (Rounding::Nearest, _) => near,
            (_, 32) => self.in_doubles().single(rounding),
            _ => rounding.correct(near.bits(), self.error_of_double(near)).float(),
        }
    }

    fn nearest(self) -> Expr<'a> {
        match self {
            Self::Add(a, b) => a + b,
            Self::Multiply(a, b) => a * b,
            Self::Fuse(a, b, c) => a.apply("fma", &[b, c]),
            Self::Divide(a, b) => a / b,
            Self::Root(a) => a.apply("sqrt", &[]),
        }
    }

    /// For `f32`. A product is exact. A quotient or a root that is not lies too far from any `f32` for
    /// its own rounding to matter.
    fn in_doubles(self) -> Wide<'a> {
        match self {
            Self::Add(a, b) => Wide::sum(a.double(), b.double()),
            Self::Fuse(a, b, c) => Wide::sum(a.double() * b.double(), c.double()),
            Self::Multiply(a, b) => Wide::exactly(a.double() * b.double()),
            Self::Divide(a, b) => Wide::exactly(a.double() / b.double()),
            Self::Root(a) => Wide::exactly(a.double().apply("sqrt", &[])),
        }
    }

    fn error_of_double(self, near: Expr<'a>) -> Expr<'a> {
        let (zero, is_finite) = (near.like(0.0), |x: Expr<'a>| x.abs().less(f64::INFINITY));
        let (error, may_err) = match self {
            Self::Add(a, b) => (sign_of([a, a.like(1.0), b, near]), is_finite(a) & is_finite(b)),
            Self::Multiply(a, b) => (sign_of([a, b, zero, near]), is_finite(a) & is_finite(b)),
            Self::Fuse(a, b, c) => {
                (sign_of([a, b, c, near]), is_finite(a) & is_finite(b) & is_finite(c))
            }
            Self::Divide(a, b) => {
                let excess = sign_of([near, b, zero, a]);
                (excess.when(b.less(0.0), -excess), is_finite(a) & is_finite(b) & !b.equals(0.0))
            }
            Self::Root(a) => (-sign_of([near, near, zero, a]), is_finite(a)),
        };
        error.when(is_finite(near), -near).when(may_err, 0.0)
    }
}

/// A number as the sum of two `f64`, of which the second is less than the last place of the first.
#[derive(Clone, Copy)]
pub(super) struct Wide<'a>(Expr<'a>, Expr<'a>);

impl<'a> Wide<'a> {
    pub(super) fn exactly(double: Expr<'a>) -> Self {
        Self(double, double.like(-0.0))
    }

    pub(super) fn of_integer(integer: Expr<'a>, is_signed: bool) -> Self {
        let op = if is_signed { Op::SiToFp } else { Op::UiToFp };
        let double = |part: Expr<'a>| part.cast(op, integer.e.cx.double());
        match integer.width() {
            64 => Self::sum(double(integer & !0xffff_ffff_i64), double(integer & u32::MAX)),
            _ => Self::exactly(double(integer)),
        }
    }

    /// Knuth's exact sum.
    fn sum(a: Expr<'a>, b: Expr<'a>) -> Self {
        let sum = a + b;
        let part_of_b = sum - a;
        Self(sum, (a - (sum - part_of_b)) + (b - part_of_b))
    }

    pub(super) fn single(self, rounding: Rounding) -> Expr<'a> {
        let Self(high, low) = self;
        let near = high.cast(Op::FpTrunc, high.e.cx.float());
        rounding.correct(near.bits(), (high - near.double()) + low).float()
    }

    pub(super) fn double(self, rounding: Rounding) -> Expr<'a> {
        rounding.correct(self.0.bits(), self.1).float()
    }
}

/// A number with the sign of `x * y + z - w`, for finite `f64`.
///
/// The three terms are scaled so that the greatest is near 1. One that is then very small can decide only
/// if the others cancel, so it need keep only its sign. Nothing overflows or underflows, and sums are exact.
fn sign_of<'a>(terms: [Expr<'a>; 4]) -> Expr<'a> {
    let [(x, x_power), (y, y_power), (z, z_power), (w, w_power)] = terms.map(fraction_and_power);
    let top = (x_power + y_power).max(z_power, true).max(w_power, true);
    let scale = |power: Expr<'a>| (((power - top).max(-300, true) + 1023) << 52).float();
    let x = x * scale(x_power + y_power);
    // The parts never overlap, and the later ones are greater unless they are 0.
    let mut parts = vec![x.apply("fma", &[y, -(x * y)]), x * y];
    for mut carried in [z * scale(z_power), -w * scale(w_power)] {
        for part in &mut parts {
            Wide(carried, *part) = Wide::sum(carried, *part);
        }
        parts.push(carried);
    }
    parts[1..].iter().fold(parts[0], |lower, part| part.unless(part.equals(0.0), lower))
}

/// A number from 1 to 2 with a sign, and a power of two. Those of 0 are 0 and a very low power.
fn fraction_and_power(x: Expr<'_>) -> (Expr<'_>, Expr<'_>) {
    let (is_subnormal, is_zero) = (x.abs().less(f64::MIN_POSITIVE), x.equals(0.0));
    let bits = x.unless(is_subnormal, x * 2f64.powi(64)).bits();
    let power = ((bits >> 52) & 0x7ff) - bits.like(1023 + 64).when(is_subnormal, 1023);
    let fraction = ((bits & !(0x7ff_i64 << 52)) | 1023_i64 << 52).float();
    (fraction.unless(is_zero, 0.0), power.unless(is_zero, -10_000))
}
