//! Numbers of about 46 bits, as two `f32`. Most GPUs are far slower at `f64`.

use core::f64::consts;

use super::mul_add;

pub(super) const LN_2: Pair = Pair::of(consts::LN_2);
pub(super) const LOG2_E: Pair = Pair::of(consts::LOG2_E);
pub(super) const HALF_PI: Pair = Pair::of(consts::FRAC_PI_2);

/// The sum of `high` and a far smaller `low`.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) high: f32,
    pub(super) low: f32,
}

impl Pair {
    #[inline]
    pub(super) const fn of(x: f64) -> Self {
        let high = x as f32;
        Self { high, low: (x - high as f64) as f32 }
    }

    /// The exact sum, if `first` is the larger or is a multiple of `second`'s last place.
    #[inline]
    pub(super) fn sum(first: f32, second: f32) -> Self {
        let high = first + second;
        Self { high, low: (first - high) + second }
    }

    /// The exact product.
    #[inline]
    pub(super) fn product(a: f32, b: f32) -> Self {
        let high = a * b;
        Self { high, low: mul_add(a, b, -high) }
    }

    /// `a * b + larger`, where the product is at most half of `larger`.
    #[inline]
    pub(super) fn product_plus(a: f32, b: f32, larger: f32) -> Self {
        let high = mul_add(a, b, larger);
        Self { high, low: mul_add(a, b, larger - high) }
    }

    /// Adds a number of about the size of `low`.
    #[inline]
    pub(super) fn nudged(self, small: f32) -> Self {
        Self { high: self.high, low: self.low + small }
    }

    #[inline]
    pub(super) fn times(self, other: Self) -> Self {
        let Self { high, low } = Self::product(self.high, other.high);
        Self { high, low: mul_add(self.low, other.high, mul_add(self.high, other.low, low)) }
    }
}
