//! The `f64` functions.

mod coefficients;
#[path = "../either/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "each width has its own copy")]
mod either;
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
pub(crate) use exponential::{exp, exp_m1, exp2, tanh};
pub(crate) use inverse_trigonometric::{acos, asin, atan, atan2};
pub(crate) use libm::{erf, erfc, fma as mul_add, lgamma, sqrt, tgamma as gamma};
pub(crate) use logarithm::{ln, ln_1p, log2, log10};
pub(crate) use power::{cbrt, powf};
pub(crate) use trigonometric::{cos, sin, tan};

type Real = f64;
type Bits = u64;
type SignedBits = i64;

const LN_2: Pair = Pair { high: consts::LN_2, low: 2.319_046_813_846_299_6e-17 };
const LOG2_E: Pair = Pair { high: consts::LOG2_E, low: 2.035_527_374_093_103_3e-17 };
const HALF_PI: Pair = Pair { high: consts::FRAC_PI_2, low: 6.123_233_995_736_766e-17 };

impl Pair {
    #[inline]
    fn exactly(x: f64) -> Self {
        Self { high: x, low: 0.0 }
    }

    /// The exact sum, whichever is the larger.
    #[inline]
    fn sum_of_any(a: f64, b: f64) -> Self {
        let high = a + b;
        let b_kept = high - a;
        Self { high, low: (a - (high - b_kept)) + (b - b_kept) }
    }

    /// The same number, with as much of it in `high` as fits.
    #[inline]
    fn tidied(self) -> Self {
        Self::sum(self.high, self.low)
    }

    #[inline]
    fn rounded(self) -> f64 {
        self.high + self.low
    }

    /// The quotient, for one division. The divisor must be [tidied](Self::tidied).
    #[inline]
    fn over(self, divisor: Self) -> Self {
        let inverse = 1.0 / divisor.high;
        let high = self.high * inverse;
        let rest = mul_add(-high, divisor.high, self.high) + mul_add(-high, divisor.low, self.low);
        Self { high, low: rest * inverse }
    }
}
