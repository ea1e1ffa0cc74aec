//! What is the same for both widths. It is compiled once inside each, whose float is `Real`.
//!
//! The functions are written for vector lanes and for warps. Each reduces its argument to a short range,
//! evaluates a polynomial there, and picks special results with [`select`](bits::select). Only
//! huge angles take a branch or read a table. Every operation is one that IEEE 754 rounds exactly,
//! and integers wrap, so that a build with overflow checks has none here.

pub(super) mod bits;
pub(super) mod exponent;
pub(super) mod hyperbolic;
pub(super) mod pair;
pub(super) mod power;

use super::logarithm::ln_1p_doubled;
use super::{Bits, LN_2, LOG2_E, Real, SignedBits, coefficients, mul_add, sqrt};
