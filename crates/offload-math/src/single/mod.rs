//! The `f32` functions. They avoid `f64`, at which most GPUs are far slower.

pub mod approximate;
mod coefficients;
#[path = "../either/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "each width has its own copy")]
mod either;
mod error_function;
mod exponential;
mod inverse_trigonometric;
mod logarithm;
mod power;
mod quadrant;
mod trigonometric;

use core::f64::consts;

pub(crate) use either::hyperbolic::{acosh, asinh, atanh, cosh, sinh};
use either::pair::Pair;
pub(crate) use either::power::hypot;
pub(crate) use error_function::{erf, erfc};
pub(crate) use exponential::{exp, exp_m1, exp2, tanh};
pub(crate) use inverse_trigonometric::{acos, asin, atan, atan2};
pub(crate) use libm::{fmaf as mul_add, lgammaf as lgamma, sqrtf as sqrt, tgammaf as gamma};
pub(crate) use logarithm::{ln, ln_1p, log2, log10};
pub(crate) use power::{cbrt, powf};
pub(crate) use trigonometric::{cos, sin, tan};

type Real = f32;
type Bits = u32;
type SignedBits = i32;

const LN_2: Pair = Pair::of(consts::LN_2);
const LOG2_E: Pair = Pair::of(consts::LOG2_E);
const HALF_PI: Pair = Pair::of(consts::FRAC_PI_2);

impl Pair {
    #[inline]
    const fn of(x: f64) -> Self {
        let high = x as f32;
        Self { high, low: (x - high as f64) as f32 }
    }
}
