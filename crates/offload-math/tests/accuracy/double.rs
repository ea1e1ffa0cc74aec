//! The `f64` functions against 192-bit arithmetic.

use std::f64::consts::SQRT_2;

use astro_float_num::{BigFloat, Consts};

use crate::functions::{BITS, FUNCTIONS, Function, MODE};
use crate::{Random, check_worst, scaled};

/// Converts a subnormal number by way of a normal one.
fn big(x: f64) -> BigFloat {
    let factor = if x.abs() < 1.0 { 2f64.powi(64) } else { 1.0 };
    BigFloat::from_f64(x * factor, BITS).div(&BigFloat::from_f64(factor, BITS), BITS, MODE)
}

fn error(function: &Function, x: f64, y: f64, constants: &mut Consts) -> (f64, (f64, f64)) {
    let (got, system) = ((function.double)(x, y), (function.system)(x, y));
    let is_special = |value: f64| value == 0.0 || !value.is_finite();
    let agrees = got == system || got.is_nan() && system.is_nan();
    if is_special(got) && agrees || is_special(x) || !y.is_finite() {
        return (0.0, (x, y));
    }
    let want = (function.precise)(&big(x), &big(y), constants);
    let difference = big(got).sub(&want, BITS, MODE);
    let ulps = match (
        difference.as_raw_parts(),
        want.abs().max(&function.least_size(x).into()).exponent(),
    ) {
        (Some(([.., top], _, _, exponent, _)), Some(size)) => {
            let last_place = size.max(f64::MIN_EXP) - f64::MANTISSA_DIGITS as i32;
            *top as f64 * 2f64.powi(exponent - 64 - last_place)
        }
        _ if difference.is_zero() => 0.0,
        _ => f64::INFINITY,
    };
    (ulps, (x, y))
}

#[test]
fn errors_are_as_stated() {
    let mut constants = Consts::new().unwrap();
    for function in FUNCTIONS {
        let mut random = Random(1);
        let errors = (0..scaled(96)).map(|round| {
            let (x, y) = random.arguments(round, function.name, 1024.0, 53.0);
            error(function, x, y, &mut constants)
        });
        check_worst(function.name, function.bounds().1, errors);
    }
}

#[test]
fn errors_are_as_stated_where_the_method_changes() {
    let limits = [f64::MIN_POSITIVE, 0.5, SQRT_2 - 1.0, SQRT_2, 2f64.powi(27), 2f64.powi(40)];
    let overflows =
        [709.782_712_893_384, 710.475_860_073_943_9, 745.133_219_101_941, 1024.0, 1074.0];
    // This is the float nearest to a multiple of π/2.
    let hardest_angle = 6_381_956_970_095_103.0 * 2f64.powi(797);
    let centres = limits.into_iter().chain(overflows).chain([hardest_angle, f64::MAX]);
    let arguments = Vec::from_iter(centres.flat_map(|x| [x, x.next_down(), -x.next_up()]));
    let mut constants = Consts::new().unwrap();
    for function in FUNCTIONS {
        let errors = arguments.iter().map(|&x| error(function, x, 1.0, &mut constants));
        check_worst(function.name, function.bounds().1, errors);
    }
}

#[test]
fn huge_powers_of_numbers_near_one_are_as_stated() {
    let powf = FUNCTIONS.iter().find(|function| function.name == "powf").unwrap();
    let (mut random, mut constants) = (Random(2), Consts::new().unwrap());
    let errors = (0..scaled(48)).map(|_| {
        let x = 1.0 + random.unit() * 5e-7;
        let y = (random.unit() * 750.0 / x.ln()).round();
        error(powf, x.copysign(random.unit()), y, &mut constants)
    });
    check_worst("powf", powf.bounds().1, errors);
}
