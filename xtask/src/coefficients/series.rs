//! The polynomials for `f64`. No function of `f64` is exact enough to fit them to, so each starts as the
//! head of a series with rational terms, and only its error is fitted.

use std::f64::consts::{FRAC_PI_4, LN_2, SQRT_2};

use super::remez::{self, Point};
use super::table::{Polynomial, table};

/// The terms that are summed. The slowest series shrinks by 4 with each.
const ALL_TERMS: i32 = 60;

/// It is given the numerator and the denominator of each coefficient of `P`. Its function only weighs the error.
pub(super) type Series = Polynomial<fn(i32) -> (f64, f64)>;

const HALF_LN_2: f64 = 0.5001 * LN_2;
const EIGHTH_TURN: (f64, f64) = (0.0, FRAC_PI_4 + 0.001);
const NEAR_ONE: (f64, f64) = (0.0, 3.0 - 2.0 * SQRT_2);

pub(super) const SERIES: &[Series] = table! {
    EXP[10] "e^x = 1 + x + x² P(x)": f64::exp, |k| (1.0, factorial(k + 2)), (2, 1), (-HALF_LN_2, HALF_LN_2);
    EXP_M1[10] "e^x - 1 = x + x²/2 + x³ P(x)":
        f64::exp_m1, |k| (1.0, factorial(k + 3)), (3, 1), (-HALF_LN_2, HALF_LN_2);
    SINH[5] "sinh x = x + x³ P(x²)": f64::sinh, |k| (1.0, factorial(2 * k + 3)), (3, 2), (0.0, HALF_LN_2);
    COSH[5] "cosh x = 1 + x² P(x²)": f64::cosh, |k| (1.0, factorial(2 * k + 2)), (2, 2), (0.0, HALF_LN_2);
    LN[7] "ln((1 + x) / (1 - x)) = 2x + x³ P(x²)":
        |x| 2.0 * x.atanh(), |k| (2.0, (2 * k + 3).into()), (3, 2), NEAR_ONE;
    POW_LN[8] "ln((1 + x) / (1 - x)) = 2x + 2x³/3 + x⁵ P(x²)":
        |x| 2.0 * x.atanh(), |k| (2.0, (2 * k + 5).into()), (5, 2), NEAR_ONE;
    SIN[6] "sin x = x + x³ P(x²)": f64::sin, |k| (-sign(k), factorial(2 * k + 3)), (3, 2), EIGHTH_TURN;
    COS[6] "cos x = 1 - x²/2 + x⁴ P(x²)": f64::cos, |k| (sign(k), factorial(2 * k + 4)), (4, 2), EIGHTH_TURN;
    ASIN[13] "asin x = x + x³ P(x²)": f64::asin, asin_term, (3, 2), (0.0, 0.5);
    ATAN[11] "atan x = x + x³ P(x²)": f64::atan, |k| (-sign(k), (2 * k + 3).into()), (3, 2), (0.0, SQRT_2 - 1.0);
};

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

fn sign(k: i32) -> f64 {
    (-1f64).powi(k)
}

fn asin_term(k: i32) -> (f64, f64) {
    let product = |first: i32| (0..=k).map(|at| f64::from(2 * at + first)).product::<f64>();
    (product(1), product(2) * f64::from(2 * k + 3))
}

impl Series {
    /// Gives the coefficients, lowest first, and their largest error. The higher ones are fitted again to make
    /// up for the rounding of the first two.
    pub(super) fn fit(&self) -> (Vec<f64>, f64) {
        let terms = Vec::from_iter((0..ALL_TERMS).map(self.given));
        let mut chosen =
            Vec::from_iter(terms[..self.terms].iter().map(|(above, below)| above / below));
        // The first fit moves far, and a second one mends its own rounding errors.
        for lowest in [0, 0, 1, 2] {
            let points = self.errors(&terms, &chosen, lowest as i32);
            let changes = remez::minimax(&points, self.terms - lowest);
            chosen[lowest..].iter_mut().zip(changes).for_each(|(chosen, change)| *chosen += change);
        }
        let error = remez::worst(&self.errors(&terms, &chosen, 0), &[]).1.abs();
        (chosen, error)
    }

    /// What a polynomial that starts at the power `lowest` must add to the `chosen` one.
    fn errors(&self, terms: &[(f64, f64)], chosen: &[f64], lowest: i32) -> Vec<Point> {
        let lacking = |(k, &(above, below)): (usize, &(f64, f64))| {
            chosen.get(k).map_or(above, |chosen| (-chosen).mul_add(below, above)) / below
        };
        let lacking = Vec::from_iter(terms.iter().enumerate().map(lacking));
        let point = |stepped: f64| {
            let x = if self.step == 2 { stepped.sqrt() } else { stepped };
            let (error, scale) =
                (lacking.iter().rev().fold(0.0, |sum, c| sum * stepped + c), stepped.powi(lowest));
            let weight = (scale * x.powi(self.power) / (self.function)(x)).abs();
            Point { x: stepped, value: error / scale, weight }
        };
        remez::grid(self.range.0.powi(self.step), self.range.1.powi(self.step)).map(point).collect()
    }
}
