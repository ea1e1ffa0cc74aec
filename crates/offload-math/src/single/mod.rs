//! The `f32` functions.
//!
//! They are written for vector lanes and for warps. Each reduces its argument to a short range,
//! evaluates a polynomial there, and picks special results with [`select`](bits::select). Only
//! huge angles take a branch or read a table. Every operation is one that IEEE 754 rounds exactly,
//! and integers wrap, so that a build with overflow checks has none here.

pub mod approximate;
mod bits;
mod coefficients;
mod exponential;
mod hyperbolic;
mod inverse_trigonometric;
mod logarithm;
mod pair;
mod power;
mod quadrant;
mod trigonometric;

pub(crate) use exponential::{exp, exp_m1, exp2};
pub(crate) use hyperbolic::{acosh, asinh, atanh, cosh, sinh, tanh};
pub(crate) use inverse_trigonometric::{acos, asin, atan, atan2};
pub(crate) use libm::{fmaf as mul_add, sqrtf as sqrt};
pub(crate) use logarithm::{ln, ln_1p, log2, log10};
pub(crate) use power::{cbrt, hypot, powf};
pub(crate) use trigonometric::{cos, sin, tan};
