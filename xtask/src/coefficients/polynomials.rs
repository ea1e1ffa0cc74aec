//! What each polynomial for `f32` approximates.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4, LN_2, LOG2_E, SQRT_2};

use super::table::{Polynomial, table};

/// It is given its leading terms.
pub(super) type Single = Polynomial<fn(f64) -> f64>;

/// A rounded quotient leaves a remainder a little beyond half the divisor.
const HALF_LN_2: f64 = 0.5001 * LN_2;
const EIGHTH_TURN: f64 = FRAC_PI_4 + 0.005;
const NEAR_ONE: (f64, f64) = (FRAC_1_SQRT_2 - 1.0, SQRT_2 - 1.0);

pub(super) const POLYNOMIALS: &[Single] = table! {
    EXP[5] "e^x = 1 + x + x² P(x)": f64::exp, |x| 1.0 + x, (2, 1), (-HALF_LN_2, HALF_LN_2);
    EXP2[6] "2^x = 1 + x P(x)": f64::exp2, |_| 1.0, (1, 1), (-0.5, 0.5);
    EXP_M1[6] "e^x - 1 = x + x² P(x)": f64::exp_m1, |x| x, (2, 1), (-HALF_LN_2, HALF_LN_2);
    SINH[3] "sinh x = x + x³ P(x²)": f64::sinh, |x| x, (3, 2), (0.0, HALF_LN_2);
    COSH[3] "cosh x = 1 + x² P(x²)": f64::cosh, |_| 1.0, (2, 2), (0.0, HALF_LN_2);
    TANH[5] "tanh x = x + x³ P(x²)": f64::tanh, |x| x, (3, 2), (0.0, 0.625);
    LN[9] "ln(1 + x) = x + x² P(x)": f64::ln_1p, |x| x, (2, 1), NEAR_ONE;
    SIN[3] "sin x = x + x³ P(x²)": f64::sin, |x| x, (3, 2), (0.0, EIGHTH_TURN);
    COS[4] "cos x = 1 + x² P(x²)": f64::cos, |_| 1.0, (2, 2), (0.0, EIGHTH_TURN);
    TAN[7] "tan x = x + x³ P(x²)": f64::tan, |x| x, (3, 2), (0.0, EIGHTH_TURN);
    ASIN[5] "asin x = x + x³ P(x²)": f64::asin, |x| x, (3, 2), (0.0, 0.5);
    ATAN[9] "atan x = x + x³ P(x²)": f64::atan, |x| x, (3, 2), (0.0, 1.0);
    POW_LOG2[3] "log2((1 + x) / (1 - x)) = (2x + 2x³/3) / ln 2 + x⁵ P(x²)":
        |x| 2.0 * LOG2_E * x.atanh(), |x| 2.0 * LOG2_E * (x + x * x * x / 3.0),
        (5, 2), (0.0, 3.0 - 2.0 * SQRT_2);
    POW_EXP2[6] "2^x = 1 + x ln 2 + x² P(x)": f64::exp2, |x| 1.0 + x * LN_2, (2, 1), (-0.5, 0.5);
    ERF[7] "erf x = x + x P(x²)": libm::erf, |x| x, (1, 2), (0.0, 1.0);
    ERF_TAIL[7] "-ln erfc x = x + x P(x)": |x| -libm::erfc(x).ln(), |x| x, (1, 1), (1.0, 4.0);
    ERFC[10] "e^(y²) erfc y = P(x) (1 - x) / 2, where x = (y - 2) / (y + 2),": scaled_erfc, |_| 0.0, (0, 1), (-1.0, 0.67);
    FAST_EXP2[5] "2^x = 1 + x P(x)": f64::exp2, |_| 1.0, (1, 1), (-0.5, 0.5);
    FAST_LOG2[8] "log2(1 + x) = x P(x)": |x| x.ln_1p() * LOG2_E, |_| 0.0, (1, 1), NEAR_ONE;
    FAST_SIN[4] "sin x = x + x³ P(x²)": f64::sin, |x| x, (3, 2), (0.0, 2.0 * EIGHTH_TURN);
};

fn scaled_erfc(x: f64) -> f64 {
    let y = 2.0 * (1.0 + x) / (1.0 - x);
    (y * y).exp() * libm::erfc(y) * 2.0 / (1.0 - x)
}
