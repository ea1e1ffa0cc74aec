//! Polynomials with the least relative error, lowest power first.
//!
//! `cargo xtask coefficients` writes this file.

#![allow(clippy::approx_constant, reason = "some coefficients are close to a constant")]

/// `e^x = 1 + x + x² P(x)` from -0.347 to 0.347, within 2^-28.3.
#[rustfmt::skip]
pub(super) const EXP: [f32; 5] = [
    4.9999994e-1,
    1.6666521e-1,
    4.166826e-2,
    8.368669e-3,
    1.3821289e-3,
];

/// `2^x = 1 + x P(x)` from -0.500 to 0.500, within 2^-28.3.
#[rustfmt::skip]
pub(super) const EXP2: [f32; 6] = [
    6.931472e-1,
    2.4022648e-1,
    5.55036e-2,
    9.618506e-3,
    1.3390806e-3,
    1.5326471e-4,
];

/// `e^x - 1 = x + x² P(x)` from -0.347 to 0.347, within 2^-31.1.
#[rustfmt::skip]
pub(super) const EXP_M1: [f32; 6] = [
    5e-1,
    1.6666666e-1,
    4.1666493e-2,
    8.333547e-3,
    1.3932316e-3,
    1.9760994e-4,
];

/// `sinh x = x + x³ P(x²)` from 0.000 to 0.347, within 2^-34.3.
#[rustfmt::skip]
pub(super) const SINH: [f32; 3] = [
    1.6666667e-1,
    8.333175e-3,
    1.9974087e-4,
];

/// `cosh x = 1 + x² P(x²)` from 0.000 to 0.347, within 2^-33.3.
#[rustfmt::skip]
pub(super) const COSH: [f32; 3] = [
    5e-1,
    4.166646e-2,
    1.3935452e-3,
];

/// `tanh x = x + x³ P(x²)` from 0.000 to 0.625, within 2^-27.7.
#[rustfmt::skip]
pub(super) const TANH: [f32; 5] = [
    -3.333328e-1,
    1.3331406e-1,
    -5.3736515e-2,
    2.0628167e-2,
    -5.6922967e-3,
];

/// `ln(1 + x) = x + x² P(x)` from -0.293 to 0.414, within 2^-27.8.
#[rustfmt::skip]
pub(super) const LN: [f32; 9] = [
    -4.9999988e-1,
    3.3333325e-1,
    -2.500161e-1,
    2.0002005e-1,
    -1.6608411e-1,
    1.4180854e-1,
    -1.3248068e-1,
    1.2912941e-1,
    -7.6190524e-2,
];

/// `sin x = x + x³ P(x²)` from 0.000 to 0.790, within 2^-27.8.
#[rustfmt::skip]
pub(super) const SIN: [f32; 3] = [
    -1.6666654e-1,
    8.332106e-3,
    -1.9507883e-4,
];

/// `cos x = 1 + x² P(x²)` from 0.000 to 0.790, within 2^-32.8.
#[rustfmt::skip]
pub(super) const COS: [f32; 4] = [
    -5e-1,
    4.1666646e-2,
    -1.3887302e-3,
    2.4430978e-5,
];

/// `tan x = x + x³ P(x²)` from 0.000 to 0.790, within 2^-29.3.
#[rustfmt::skip]
pub(super) const TAN: [f32; 7] = [
    3.3333352e-1,
    1.3332577e-1,
    5.4069865e-2,
    2.1230115e-2,
    1.097217e-2,
    -8.4606974e-5,
    4.462639e-3,
];

/// `asin x = x + x³ P(x²)` from 0.000 to 0.500, within 2^-27.6.
#[rustfmt::skip]
pub(super) const ASIN: [f32; 5] = [
    1.6666752e-1,
    7.4953094e-2,
    4.5469154e-2,
    2.4184743e-2,
    4.2158388e-2,
];

/// `atan x = x + x³ P(x²)` from 0.000 to 1.000, within 2^-28.5.
#[rustfmt::skip]
pub(super) const ATAN: [f32; 9] = [
    -3.33333e-1,
    1.999853e-1,
    -1.4264016e-1,
    1.0950881e-1,
    -8.3993144e-2,
    5.7881717e-2,
    -3.10976e-2,
    1.0869233e-2,
    -1.7830074e-3,
];

/// `log2((1 + x) / (1 - x)) = (2x + 2x³/3) / ln 2 + x⁵ P(x²)` from 0.000 to 0.172, within 2^-36.8.
#[rustfmt::skip]
pub(super) const POW_LOG2: [f32; 3] = [
    5.770802e-1,
    4.1184995e-1,
    3.3781973e-1,
];

/// `2^x = 1 + x ln 2 + x² P(x)` from -0.500 to 0.500, within 2^-33.2.
#[rustfmt::skip]
pub(super) const POW_EXP2: [f32; 6] = [
    2.402265e-1,
    5.5504106e-2,
    9.61808e-3,
    1.3333882e-3,
    1.5455135e-4,
    1.5187282e-5,
];

/// `erf x = x + x P(x²)` from 0.000 to 1.000, within 2^-29.4.
#[rustfmt::skip]
pub(super) const ERF: [f32; 7] = [
    1.2837917e-1,
    -3.7612626e-1,
    1.1283579e-1,
    -2.6853347e-2,
    5.187162e-3,
    -7.997853e-4,
    7.806904e-5,
];

/// `-ln erfc x = x + x P(x)` from 1.000 to 4.000, within 2^-23.3.
#[rustfmt::skip]
pub(super) const ERF_TAIL: [f32; 7] = [
    1.286399e-1,
    6.350921e-1,
    1.0646523e-1,
    -2.4049167e-2,
    3.8111578e-3,
    -3.7025625e-4,
    1.6388136e-5,
];

/// `e^(y²) erfc y = P(x) (1 - x) / 2, where x = (y - 2) / (y + 2),` from -1.000 to 0.670, within 2^-25.4.
#[rustfmt::skip]
pub(super) const ERFC: [f32; 10] = [
    5.1079136e-1,
    -3.4358042e-1,
    1.397357e-1,
    -1.8218406e-2,
    -1.0751145e-2,
    3.2192674e-3,
    1.5211661e-3,
    -3.6540287e-4,
    -2.646631e-4,
    -2.2593511e-5,
];

/// `2^x = 1 + x P(x)` from -0.500 to 0.500, within 2^-23.4.
#[rustfmt::skip]
pub(super) const FAST_EXP2: [f32; 5] = [
    6.93147e-1,
    2.4022247e-1,
    5.550711e-2,
    9.671291e-3,
    1.3269521e-3,
];

/// `log2(1 + x) = x P(x)` from -0.293 to 0.414, within 2^-22.4.
#[rustfmt::skip]
pub(super) const FAST_LOG2: [f32; 8] = [
    1.4426949e0,
    -7.21352e-1,
    4.8092574e-1,
    -3.6027065e-1,
    2.8707775e-1,
    -2.485567e-1,
    2.3401316e-1,
    -1.4660159e-1,
];

/// `sin x = x + x³ P(x²)` from 0.000 to 1.581, within 2^-27.1.
#[rustfmt::skip]
pub(super) const FAST_SIN: [f32; 4] = [
    -1.666666e-1,
    8.3330665e-3,
    -1.9809435e-4,
    2.6051127e-6,
];
