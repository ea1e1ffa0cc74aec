//! Quick approximations for `f32`, which use a GPU's special function unit.
//!
//! Unlike [`math`](crate::math) and the float methods, **their results differ between devices**,
//! within the bounds that each states. A subnormal argument or result may be taken for zero.
//!
//! ```
//! use offload_kernel::fast;
//!
//! fn sigmoid(x: f32) -> f32 {
//!     fast::recip(1.0 + fast::exp(-x))
//! }
//!
//! assert!((sigmoid(2.0) - 0.880_797).abs() < 1e-6);
//! ```

#![allow(unsafe_code)]

use core::f32::consts::{LN_2, LOG2_E};

use offload_math::approximate;

/// The kernel compiler knows these by their symbols. For a GPU it replaces each by an instruction.
macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident($x:ident) $on_host:block)*) => {$(
        $(#[$doc])*
        // SAFETY: nothing else defines symbols with this prefix.
        #[cfg_attr(offload_device, unsafe(export_name = concat!("__offload_fast_", stringify!($name))))]
        #[cfg_attr(not(offload_device), inline)]
        #[must_use]
        pub fn $name($x: f32) -> f32 $on_host
    )*};
}

instructions! {
    /// `2^x`, with a relative error of 2⁻²¹ for `|x|` up to 126. Beyond, it goes to zero and infinity.
    exp2(x) { approximate::exp2(x) }

    /// The logarithm to base 2, with an error of 2⁻²¹ times the greater of 1 and the result's size.
    #[doc(alias = "__log2f")]
    log2(x) { approximate::log2(x) }

    /// The sine, with an absolute error of 2⁻²⁰ for `|x|` up to π, and 2⁻¹⁴ up to 100π. Beyond, the
    /// result is unspecified.
    #[doc(alias = "__sinf")]
    sin(x) { approximate::sin(x) }

    /// The cosine, with the bounds of [`sin`].
    #[doc(alias = "__cosf")]
    cos(x) { approximate::cos(x) }

    /// `1 / x`, with a relative error of 2⁻²².
    recip(x) { 1.0 / x }

    /// The square root, with a relative error of 2⁻²².
    sqrt(x) { offload_math::sqrt(x) }

    /// `1 / sqrt(x)`, with a relative error of 2⁻²².
    #[doc(alias = "rsqrtf")]
    rsqrt(x) { 1.0 / offload_math::sqrt(x) }
}

/// `e^x`, with a relative error of 2⁻²³ (4 + `|x|`) for `|x|` up to 87.
#[doc(alias = "__expf")]
#[inline]
#[must_use]
pub fn exp(x: f32) -> f32 {
    exp2(x * LOG2_E)
}

/// The natural logarithm, with an error of 2⁻²¹ times the greater of 1 and the result's size.
#[doc(alias = "__logf")]
#[inline]
#[must_use]
pub fn ln(x: f32) -> f32 {
    log2(x) * LN_2
}

/// The hyperbolic tangent, with an absolute error of 2⁻²⁰.
#[inline]
#[must_use]
pub fn tanh(x: f32) -> f32 {
    offload_math::mul_add(recip(exp2(x * (2.0 * LOG2_E)) + 1.0), -2.0, 1.0)
}

/// `x / y`, with a relative error of 2⁻²¹ for `|y|` up to 2¹²⁶.
#[doc(alias = "__fdividef")]
#[inline]
#[must_use]
pub fn div(x: f32, y: f32) -> f32 {
    x * recip(y)
}

/// `x` to the power `y`. The relative error is at most 2⁻²¹ (2 + |y| + 2 |y log₂ x|).
///
/// A negative `x` needs a whole `y`, as for the exact function.
#[doc(alias = "__powf")]
#[inline]
#[must_use]
pub fn powf(x: f32, y: f32) -> f32 {
    let is_whole = |number: f32| libm::truncf(number) == number;
    let sign = match (x < 0.0, is_whole(y), is_whole(0.5 * y)) {
        (true, false, _) => f32::NAN,
        (true, true, false) => -1.0,
        _ => 1.0,
    };
    if y == 0.0 { 1.0 } else { sign * exp2(y * log2(x.abs())) }
}
