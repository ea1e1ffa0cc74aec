//! The `f32` functions against the system's `f64` ones.

use crate::functions::{FUNCTIONS, Function};
use crate::{Random, check_worst, scaled};

fn error(function: &Function, x: f32, y: f32) -> (f64, (f64, f64)) {
    let (got, arguments) = (f64::from((function.single)(x, y)), (x.into(), y.into()));
    let want = (function.system)(x.into(), y.into());
    if got.is_nan() || want.is_nan() {
        return (if got.is_nan() == want.is_nan() { 0.0 } else { f64::INFINITY }, arguments);
    }
    // Infinity counts as the float after the largest.
    let end = 2f64.powi(f32::MAX_EXP);
    let size = want
        .abs()
        .max(function.least_size(x.into()))
        .clamp(f32::MIN_POSITIVE.into(), f32::MAX.into());
    let ulp = f64::from_bits(size.to_bits() >> 52 << 52) * f64::from(f32::EPSILON);
    ((got.clamp(-end, end) - want.clamp(-end, end)).abs() / ulp, arguments)
}

#[test]
fn errors_are_as_stated() {
    for function in FUNCTIONS {
        let mut random = Random(1);
        let errors = (0..scaled(20_000)).map(|round| {
            let (x, y) = random.arguments(round, function.name, 128.0, 24.0);
            error(function, x as f32, y as f32)
        });
        check_worst(function.name, function.bounds().0, errors);
    }
}

#[test]
fn errors_are_as_stated_where_the_method_changes() {
    let limits = [f32::MIN_POSITIVE, 0.5, 0.625, 1.0, 4096.0, 131_072.0, f32::MAX];
    let overflows = [88.722_84, 89.415_985, 128.0, 87.336_55, 103.972_08, 126.0, 150.0];
    // This is the float nearest to a multiple of π/2.
    let hardest_angle = 16_367_173.0 * 2f32.powi(72);
    let centres = limits.into_iter().chain(overflows).chain([hardest_angle]);
    let around = |centre: f32| (centre.to_bits() - 20..centre.to_bits() + 20).map(f32::from_bits);
    let arguments: Vec<_> = centres.flat_map(around).flat_map(|x| [x, -x]).collect();
    for function in FUNCTIONS {
        let errors = arguments.iter().map(|&x| error(function, x, 1.0));
        check_worst(function.name, function.bounds().0, errors);
    }
}
