//! Float functions that give the same bits on every processor that Offload runs on.
//!
//! In a kernel, `x.exp()` is this library's [`exp`], and so on for each method of the same name.
//! Call them by name to repeat a kernel's arithmetic on the host, or from a `no_std` crate, which
//! lacks the methods. [`erf`], [`erfc`], [`gamma`] and [`lgamma`] have only their names.
//!
//! ```
//! # use offload_math as math;
//! assert_eq!(math::powf(3.0f32, 4.0), 81.0);
//! assert_eq!(math::ln(0.0f64), f64::NEG_INFINITY);
//! ```
//!
//! Each function states its largest error, in units in the last place (ulp) of the true result.
//! Zeros, infinities and NaN give what Annex F of the C standard specifies, and subnormal numbers
//! are not flushed. Only the sign and payload of a NaN can differ between processors.

#![no_std]

mod c_names;
mod double;
mod single;

#[doc(hidden)]
pub use single::approximate;

macro_rules! sources {
    ($($path:literal)*) => { &[$(($path, include_str!($path))),*] };
}

/// This crate's own files, from which `offload-build` makes the library for kernels in C.
#[doc(hidden)]
pub const SOURCES: &[(&str, &str)] = sources! {
    "lib.rs" "c_names.rs"
    "either/mod.rs" "either/bits.rs" "either/exponent.rs" "either/hyperbolic.rs" "either/pair.rs" "either/power.rs"
    "single/mod.rs" "single/approximate.rs" "single/coefficients.rs" "single/error_function.rs" "single/exponential.rs"
    "single/inverse_trigonometric.rs" "single/logarithm.rs" "single/power.rs" "single/quadrant.rs"
    "single/trigonometric.rs"
    "double/mod.rs" "double/coefficients.rs" "double/exponential.rs" "double/inverse_trigonometric.rs"
    "double/logarithm.rs" "double/power.rs" "double/quadrant.rs" "double/trigonometric.rs"
};

/// `f32` or `f64`.
pub trait Float: Copy + sealed::Functions {}

impl Float for f32 {}
impl Float for f64 {}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) $single:literal $double:literal;)*) => {
        $(
            $(#[$doc])*
            ///
            #[doc = concat!("Within ", $single, " ulp for `f32`, and ", $double, " for `f64`.")]
            #[inline]
            #[must_use]
            pub fn $name<T: Float>($($argument: T),*) -> T {
                T::$name($($argument),*)
            }
        )*

        /// Each function's name, and the errors that it states for `f32` and `f64`.
        #[doc(hidden)]
        pub const ERRORS: &[(&str, f64, f64)] = &[$((stringify!($name), $single, $double)),*];

        mod sealed {
            pub trait Functions: Sized {
                $(fn $name($($argument: Self),*) -> Self;)*
            }
        }
        functions!(@implement f32 single $($name($($argument),*))*);
        functions!(@implement f64 double $($name($($argument),*))*);
    };
    (@implement $float:ident $module:ident $($name:ident($($argument:ident),*))*) => {
        impl sealed::Functions for $float {
            $(#[inline]
            fn $name($($argument: Self),*) -> Self {
                $module::$name($($argument),*)
            })*
        }
    };
}

functions! {
    /// `e^x`.
    exp(x) 1.1 1.0;
    /// `2^x`.
    exp2(x) 1.0 1.0;
    /// `e^x - 1`, which stays accurate near zero.
    exp_m1(x) 1.5 1.0;
    /// The natural logarithm.
    ln(x) 1.0 1.0;
    /// The logarithm to base 2.
    log2(x) 1.5 1.0;
    /// The logarithm to base 10.
    log10(x) 1.0 1.0;
    /// `ln(1 + x)`, which stays accurate near zero.
    ln_1p(x) 1.5 1.0;
    /// The sine of an angle in radians, however large.
    sin(x) 1.6 1.0;
    /// The cosine of an angle in radians, however large.
    cos(x) 1.6 1.0;
    /// The tangent of an angle in radians, however large.
    tan(x) 1.5 1.0;
    /// The arcsine, from -π/2 to π/2.
    asin(x) 1.5 1.0;
    /// The arccosine, from 0 to π.
    acos(x) 1.5 1.0;
    /// The arctangent, from -π/2 to π/2.
    atan(x) 1.5 1.0;
    /// The angle of the point `(x, y)`, from -π to π.
    atan2(y, x) 2.0 2.0;
    /// The hyperbolic sine.
    sinh(x) 1.5 2.0;
    /// The hyperbolic cosine.
    cosh(x) 1.5 2.0;
    /// The hyperbolic tangent.
    tanh(x) 1.5 2.0;
    /// The inverse hyperbolic sine.
    asinh(x) 2.0 2.0;
    /// The inverse hyperbolic cosine.
    acosh(x) 2.5 2.5;
    /// The inverse hyperbolic tangent.
    atanh(x) 2.0 2.0;
    /// `x^y`.
    powf(x, y) 1.0 1.5;
    /// The cube root.
    cbrt(x) 1.0 1.0;
    /// `sqrt(x² + y²)`, with no overflow or underflow on the way.
    hypot(x, y) 1.5 1.5;
    /// The error function.
    erf(x) 1.5 1.0;
    /// `1 - erf(x)`, which stays accurate where that is tiny.
    erfc(x) 5.0 4.0;
    /// The gamma function, which is `(x - 1)!` for a whole `x`.
    gamma(x) 1.0 12.0;
    /// `ln |gamma(x)|`. For a negative `x`, the error is counted in the last place of a result of at least 16.
    lgamma(x) 5.0 5.0;
    /// The square root.
    sqrt(x) 0.5 0.5;
    /// `x * y + z`, rounded once.
    mul_add(x, y, z) 0.5 0.5;
}
