//! Results that must be exact.

use offload_math as math;

use crate::functions::FUNCTIONS;

#[test]
fn special_values_are_those_of_the_systems_library() {
    let sizes = [0.0, 0.5, 1.0, 2.0, 3.0, 5999.5, 8_388_609.0, 16_777_218.0, f64::INFINITY];
    let edges: Vec<_> = sizes.into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]).collect();
    let is_special = |x: f64| x == 0.0 || x.abs() == 1.0 || !x.is_finite();
    let is_same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    for function in FUNCTIONS {
        for (x, y) in edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y))) {
            let (name, want) = (function.name, (function.system)(x, y));
            if is_special(want) || x == 0.0 || x.is_infinite() && name != "atan2" {
                let (single, double) =
                    ((function.single)(x as f32, y as f32), (function.double)(x, y));
                assert!(
                    is_same(single.into(), (want as f32).into()),
                    "{name}({x}, {y}) is {single}"
                );
                assert!(is_same(double, want), "{name}({x}, {y}) is {double} as f64");
            }
        }
    }
}

#[test]
fn angles_of_infinite_points() {
    use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};
    let far = f32::INFINITY;
    assert_eq!(math::atan2(far, far), FRAC_PI_4);
    assert_eq!(math::atan2(-far, -far), -3.0 * FRAC_PI_4);
    assert_eq!(math::atan2(far, -1.0), FRAC_PI_2);
    assert_eq!(math::atan2(-1.0, -far), -PI);
}

#[test]
fn powers_of_two_and_ten_are_exact() {
    for n in -149..128 {
        let power = 2f64.powi(n) as f32;
        assert_eq!(math::exp2(n as f32), power);
        assert_eq!(math::powf(2.0, n as f32), power);
        assert_eq!(math::log2(power), n as f32);
    }
    for n in 0..=10 {
        assert_eq!(math::log10(10u64.pow(n) as f32), n as f32);
    }
}

#[test]
fn powers_roots_and_far_angles_are_exact_as_f64() {
    for n in -1074..1024 {
        let power = 2f64.powi(n / 2) * 2f64.powi(n - n / 2);
        assert_eq!([math::exp2(f64::from(n)), math::powf(2.0, n.into())], [power; 2]);
        assert_eq!(math::log2(power), n.into());
    }
    for n in 0..=22 {
        let power = 10u128.pow(n) as f64;
        assert_eq!((math::log10(power), math::powf(10.0, n.into())), (n.into(), power));
    }
    for base in (-9999i64..=9999).step_by(7) {
        let exact = |n| base.checked_pow(n).filter(|power| power.abs() < 1 << 53).map(|it| (n, it));
        for (n, power) in (0..=34).filter_map(exact) {
            assert_eq!(math::powf(base as f64, n.into()), power as f64, "{base}^{n}");
        }
        assert_eq!(math::cbrt(base.pow(3) as f64), base as f64);
    }
    let far = f64::INFINITY;
    assert_eq!(math::atan2(-far, -far), -3.0 * std::f64::consts::FRAC_PI_4);
    assert_eq!(math::atan2(-1.0, -far), -std::f64::consts::PI);
}

#[test]
fn whole_powers_and_roots_are_exact() {
    for base in -255i32..=255 {
        for n in 0..=15 {
            if let Some(power) = base.checked_pow(n).filter(|power| power.abs() < 1 << 24) {
                assert_eq!(math::powf(base as f32, n as f32), power as f32, "{base}^{n}");
            }
        }
        assert_eq!(math::cbrt(base.pow(3) as f32), base as f32);
        assert_eq!(math::hypot(3.0 * base as f32, 4.0 * base as f32), 5.0 * base.abs() as f32);
    }
}

#[test]
fn mul_add_rounds_once() {
    let (single, double) = (f32::EPSILON, f64::EPSILON);
    assert_eq!(math::mul_add(1.0 + single, 1.0 - single, -1.0), -single * single);
    assert_eq!(math::mul_add(1.0 + double, 1.0 - double, -1.0), -double * double);
}
