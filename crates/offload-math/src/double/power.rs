//! Powers and roots.

use super::either::bits::{is_ordinary, select, two_to};
use super::either::pair::Pair;
use super::either::power::power_of_size;
use super::exponential::precise_exp;
use super::logarithm::precise_ln;
use super::mul_add;

#[inline]
pub(crate) fn powf(x: f64, y: f64) -> f64 {
    let ln = precise_ln(x.abs());
    let product = Pair::product(ln.high, y);
    let size = precise_exp(Pair { high: product.high, low: mul_add(ln.low, y, product.low) });
    power_of_size(size, x, y)
}

#[inline]
pub(crate) fn cbrt(x: f64) -> f64 {
    /// A float's upper word is nearly `2^20 * (log2 x + 1022.95)`, so this less a third of it is that of
    /// the inverse cube root, within 4%.
    const GUESS: u32 = (4.0 / 3.0 * 1022.95 * (1 << 20) as f64) as u32;
    const THIRD: f64 = 1.0 / 3.0;
    let is_small = x.abs() < const { two_to(-600) };
    let a = x.abs() * select(is_small, const { two_to(600) }, 1.0);

    // Two steps of third order for the inverse root, then one of Newton's for the root.
    let improve = |inverse: f64| {
        let error = mul_add(-(a * inverse), inverse * inverse, 1.0);
        mul_add(inverse * error, mul_add(error, 2.0 / 9.0, THIRD), inverse)
    };
    let upper = GUESS.wrapping_sub((a.to_bits() >> 32) as u32 / 3);
    let inverse = improve(improve(f64::from_bits(u64::from(upper) << 32)));
    let square = inverse * inverse;
    let root = a * square;
    let root = mul_add(mul_add(-(root * root), root, a), square * THIRD, root);
    select(is_ordinary(a), (root * select(is_small, const { two_to(-200) }, 1.0)).copysign(x), x)
}
