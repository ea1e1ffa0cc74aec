//! The functions under test, each beside its references.

use astro_float_num::{BigFloat, Consts, RoundingMode};

use crate::references::{self, precise_erf, precise_erfc, precise_gamma, precise_lgamma};

/// Enough bits that `e^x - 1` and `ln(1 + x)` keep plenty, for an `x` above 2^-64.
pub(crate) const BITS: usize = 192;
pub(crate) const MODE: RoundingMode = RoundingMode::None;

/// One with a single argument ignores the second.
pub(crate) struct Function {
    pub(crate) name: &'static str,
    pub(crate) single: fn(f32, f32) -> f32,
    pub(crate) double: fn(f64, f64) -> f64,
    /// The standard library's, which is the system's.
    pub(crate) system: fn(f64, f64) -> f64,
    pub(crate) precise: fn(&BigFloat, &BigFloat, &mut Consts) -> BigFloat,
}

impl Function {
    /// The errors that the documentation states, for `f32` and `f64`.
    pub(crate) fn bounds(&self) -> (f64, f64) {
        let stated = offload_math::ERRORS.iter().find(|stated| stated.0 == self.name).unwrap();
        (stated.1, stated.2)
    }

    /// A smaller result has its error counted in the last place of this one.
    pub(crate) fn least_size(&self, x: f64) -> f64 {
        if self.name == "lgamma" && x < 0.0 { 16.0 } else { 0.0 }
    }
}

macro_rules! function {
    ($name:ident) => {
        function!($name(x), |x, _, constants| x.$name(BITS, MODE, constants))
    };
    ($name:ident(x), $precise:expr) => {
        function!($name, |x, _| offload_math::$name(x), |x, _| x.$name(), $precise)
    };
    ($name:ident(x, y), $precise:expr) => {
        function!($name, offload_math::$name, f64::$name, $precise)
    };
    ($name:ident as $c_name:ident, $precise:ident) => {
        function!($name, |x, _| offload_math::$name(x), |x, _| references::$c_name(x), |x, _, c| {
            $precise(x, c)
        })
    };
    ($name:ident, $ours:expr, $system:expr, $precise:expr) => {
        Function {
            name: stringify!($name),
            single: $ours,
            double: $ours,
            system: $system,
            precise: $precise,
        }
    };
}

pub(crate) const FUNCTIONS: &[Function] = &[
    function!(exp),
    function!(exp2(x), |x, _, c| x.mul(&c.ln_2(BITS, MODE), BITS, MODE).exp(BITS, MODE, c)),
    function!(exp_m1(x), |x, _, c| {
        or_itself(x, || x.exp(BITS, MODE, c).sub(&1.into(), BITS, MODE))
    }),
    function!(ln),
    function!(log2),
    function!(log10),
    function!(ln_1p(x), |x, _, c| or_itself(x, || x.add(&1.into(), BITS, MODE).ln(BITS, MODE, c))),
    function!(sin),
    function!(cos),
    function!(tan),
    function!(asin),
    function!(acos),
    function!(atan),
    function!(atan2(x, y), |y, x, c| {
        let (angle, half_turn) = (y.div(x, BITS, MODE).atan(BITS, MODE, c), c.pi(BITS, MODE));
        match (x.is_negative(), y.is_negative()) {
            (false, _) => angle,
            (true, false) => angle.add(&half_turn, BITS, MODE),
            (true, true) => angle.sub(&half_turn, BITS, MODE),
        }
    }),
    function!(sinh),
    function!(cosh),
    function!(tanh(x), |x, _, c| x.clamp(&(-50).into(), &50.into()).tanh(BITS, MODE, c)),
    function!(asinh),
    function!(acosh),
    function!(atanh),
    function!(powf(x, y), |x, y, c| {
        let size = x.abs().ln(BITS, MODE, c).mul(y, BITS, MODE).exp(BITS, MODE, c);
        let is_odd = !y.div(&2.into(), BITS, MODE).is_int();
        if x.is_negative() && is_odd { size.neg() } else { size }
    }),
    function!(cbrt(x), |x, _, _| x.cbrt(BITS, MODE)),
    function!(hypot(x, y), |x, y, _| {
        x.mul(x, BITS, MODE).add(&y.mul(y, BITS, MODE), BITS, MODE).sqrt(BITS, MODE)
    }),
    function!(erf as erf, precise_erf),
    function!(erfc as erfc, precise_erfc),
    function!(gamma as tgamma, precise_gamma),
    function!(lgamma as lgamma, precise_lgamma),
    function!(sqrt(x), |x, _, _| x.sqrt(BITS, MODE)),
];

/// The value of a function that is `x + O(x²)`.
fn or_itself(x: &BigFloat, formula: impl FnOnce() -> BigFloat) -> BigFloat {
    if x.exponent() < Some(-64) { x.clone() } else { formula() }
}

#[test]
fn every_function_is_listed() {
    let names = FUNCTIONS.iter().map(|function| function.name).chain(["mul_add"]);
    assert!(names.eq(offload_math::ERRORS.iter().map(|stated| stated.0)));
}
