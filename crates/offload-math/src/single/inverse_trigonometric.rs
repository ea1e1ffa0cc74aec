//! Arcsine, arccosine and arctangent: each is a small angle away from a multiple of π/2.

use super::HALF_PI;
use super::either::bits::{flip_sign, polynomial, select};
use super::{mul_add, sqrt};

/// The angle `head + head * excess`.
struct Angle {
    head: f32,
    excess: f32,
}

impl Angle {
    /// `quadrants * π/2 + factor * self`, where the factor is a power of two or its negative.
    #[inline]
    fn placed(self, quadrants: f32, factor: f32) -> f32 {
        let head = factor * self.head;
        let axis = quadrants * HALF_PI.high;
        let sum = axis + head;
        let lost = mul_add(quadrants, HALF_PI.low, (axis - sum) + head);
        sum + mul_add(head, self.excess, lost)
    }
}

/// `asin |x|` up to a half. Beyond that it says so, and gives `acos |x| / 2`.
#[inline]
fn small_asin(x: f32) -> (bool, Angle) {
    let a = x.abs();
    let is_steep = a > 0.5;
    let square = select(is_steep, mul_add(a, -0.5, 0.5), a * a);
    let head = select(is_steep, sqrt(square), a);
    (is_steep, Angle { head, excess: square * polynomial!(ASIN, square) })
}

#[inline]
pub(crate) fn asin(x: f32) -> f32 {
    let (is_steep, angle) = small_asin(x);
    angle.placed(select(is_steep, 1.0, 0.0), select(is_steep, -2.0, 1.0)).copysign(x)
}

#[inline]
pub(crate) fn acos(x: f32) -> f32 {
    let (is_steep, angle) = small_asin(x);
    let quadrants = select(is_steep, select(x < 0.0, 2.0, 0.0), 1.0);
    angle.placed(quadrants, flip_sign(select(is_steep, 2.0, -1.0), x.to_bits()))
}

/// `atan slope`, for a slope from 0 to 1.
#[inline]
fn small_atan(slope: f32) -> Angle {
    let square = slope * slope;
    // A diagonal gives the float nearest to its angle.
    let diagonal = const { (core::f64::consts::FRAC_PI_4 - 1.0) as f32 };
    Angle {
        head: slope,
        excess: select(slope == 1.0, diagonal, square * polynomial!(ATAN, square)),
    }
}

#[inline]
pub(crate) fn atan(x: f32) -> f32 {
    let a = x.abs();
    let is_steep = a > 1.0;
    let angle = small_atan(select(is_steep, 1.0 / a, a));
    angle.placed(select(is_steep, 1.0, 0.0), select(is_steep, -1.0, 1.0)).copysign(x)
}

#[inline]
pub(crate) fn atan2(y: f32, x: f32) -> f32 {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise > run;
    let slope = select(is_steep, run, rise) / select(is_steep, rise, run);
    // Two zeros, or two infinities, have no quotient.
    let angle = small_atan(select(rise == run, select(run == 0.0, 0.0, 1.0), slope));
    let quadrants = select(is_steep, 1.0, select(x.is_sign_negative(), 2.0, 0.0));
    angle.placed(quadrants, flip_sign(select(is_steep, -1.0, 1.0), x.to_bits())).copysign(y)
}
