//! Numbers with about twice the digits, as two floats.

use super::{Real, mul_add};

/// The sum of `high` and a far smaller `low`.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) high: Real,
    pub(crate) low: Real,
}

impl Pair {
    /// The exact sum, if `first` is the larger or is a multiple of `second`'s last place.
    #[inline]
    pub(crate) fn sum(first: Real, second: Real) -> Self {
        let high = first + second;
        Self { high, low: (first - high) + second }
    }

    /// The exact product.
    #[inline]
    pub(crate) fn product(a: Real, b: Real) -> Self {
        let high = a * b;
        Self { high, low: mul_add(a, b, -high) }
    }

    /// `a * b + larger`, where the product is at most half of `larger`.
    #[inline]
    pub(crate) fn product_plus(a: Real, b: Real, larger: Real) -> Self {
        let high = mul_add(a, b, larger);
        Self { high, low: mul_add(a, b, larger - high) }
    }

    /// Adds a number of about the size of `low`.
    #[inline]
    pub(crate) fn nudged(self, small: Real) -> Self {
        Self { high: self.high, low: self.low + small }
    }

    #[inline]
    pub(crate) fn times(self, other: Self) -> Self {
        let Self { high, low } = Self::product(self.high, other.high);
        Self { high, low: mul_add(self.low, other.high, mul_add(self.high, other.low, low)) }
    }
}
