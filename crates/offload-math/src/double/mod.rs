//! The `f64` functions, which are the `libm` crate's, with three of them mended.
//!
//! On 64-bit processors its only code that depends on the target is for operations that round
//! exactly, such as `sqrt` and `fma`.

use core::f64::consts::LOG2_E;

pub(crate) use libm::{
    acos, asin, asinh, atan, atan2, atanh, cbrt, cos, cosh, exp, exp2, expm1 as exp_m1,
    fma as mul_add, hypot, log as ln, log1p as ln_1p, log2, log10, sin, sinh, sqrt, tan,
};

/// `libm` gives a number for some negative arguments.
#[inline]
pub(crate) fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// `libm` is off by more than 2 ulp, so this makes up for the roundings of the quotient.
#[inline]
pub(crate) fn tanh(x: f64) -> f64 {
    let growth = exp_m1(2.0 * x.abs().clamp(0.0, 20.0));
    let divisor = growth + 2.0;
    let lost = (growth.max(2.0) - divisor) + growth.min(2.0);
    let inverse = 1.0 / divisor;
    let guess = growth * inverse;
    let remainder = mul_add(-guess, divisor, growth) - guess * lost;
    mul_add(remainder, inverse, guess).copysign(x)
}

/// `libm` is off by hundreds of ulp where `|y|` is above 2^31 and the result is still in range.
#[inline]
pub(crate) fn powf(x: f64, y: f64) -> f64 {
    let excess = x.abs() - 1.0;
    let (base, factor) = if y.abs() > 2_147_483_648.0 && (y * excess).abs() < 760.0 {
        // What is left to `libm` is the sign, or NaN.
        (1f64.copysign(x), power_near_one(excess, y))
    } else {
        (x, 1.0)
    };
    libm::pow(base, y) * factor
}

/// `(1 + t)^y`, for `|t|` below 2^-21 and `|y t|` below 760.
#[inline]
fn power_near_one(t: f64, y: f64) -> f64 {
    /// What `LOG2_E` lacks.
    const LOG2_E_REST: f64 = 2.035_527_374_093_103_3e-17;
    // The result's logarithm is `y (t - t²/2 + t³/3 - t⁴/4)`, in a high part and a low one.
    let high = y * t;
    let low = mul_add(y, t, -high) + high * t * (t * (1.0 / 3.0 - t / 4.0) - 0.5);
    let n = libm::rint(high * LOG2_E);
    let rest = mul_add(high, LOG2_E, -n) + (low * LOG2_E + high * LOG2_E_REST);
    libm::scalbn(exp2(rest), n as i32)
}
