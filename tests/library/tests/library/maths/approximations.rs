//! The approximations keep their bounds, in a kernel and natively.

use std::f64::consts::PI;

use offload::{Device, Grid};
use offload_kernel::KernelDescriptor;
use offload_kernel::signature::{In, Out};
use offload_library_tests::maths::{APPROXIMATIONS, FAST_MATH, approximations, fast_math};

use super::{random, signed_unit};

/// Checks that `is_right(x, y, result)` for each pair.
fn check(name: &str, pairs: &[(f32, f32)], is_right: impl Fn(f64, f64, f64) -> bool) {
    let case = APPROXIMATIONS.iter().position(|case| case.0 == name).unwrap();
    let queue = Device::best().unwrap().queue().unwrap();
    let kernel = queue.device().kernel(approximations).unwrap();
    let (x, y): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    let [x, y, mut results] = [&x, &y, &x].map(|values| queue.upload(values).unwrap());
    queue.launch(&kernel, Grid::cover(pairs.len()), (case, &x, &y, &mut results)).unwrap();
    for (&(x, y), in_kernel) in pairs.iter().zip(queue.download(&results).unwrap()) {
        for got in [in_kernel, APPROXIMATIONS[case].1(x, y)] {
            assert!(is_right(x.into(), y.into(), got.into()), "{name}({x:e}, {y:e}) is {got:e}");
        }
    }
}

/// `argument` spreads numbers from -1 to 1 over a range. `bound` takes `x` and the true result.
fn within(
    name: &str,
    argument: impl Fn(f64) -> f64,
    truth: impl Fn(f64, f64) -> f64,
    bound: impl Fn(f64, f64) -> f64,
) {
    let mut next = random(2);
    let mut draw = || argument(signed_unit(next())) as f32;
    let pairs: Vec<_> = (0..20_000).map(|_| (draw(), draw())).collect();
    check(name, &pairs, |x, y, got| (got - truth(x, y)).abs() <= bound(x, truth(x, y)));
}

fn relative(bits: i32) -> impl Fn(f64, f64) -> f64 {
    move |_, truth| truth.abs() / 2f64.powi(bits)
}

fn absolute(bits: i32) -> impl Fn(f64, f64) -> f64 {
    move |_, _| 2f64.powi(-bits)
}

/// Covers the normal numbers, and crowds around 1.
fn positive(unit: f64) -> f64 {
    (126.0 * unit.powi(5)).exp2()
}

#[test]
fn exponentials() {
    within("exp2", |unit| 126.0 * unit, |x, _| x.exp2(), relative(21));
    let growing = |x: f64, truth| (4.0 + x.abs()) * relative(23)(x, truth);
    within("exp", |unit| 87.0 * unit.powi(3), |x, _| x.exp(), growing);
    within("tanh", |unit| 100.0 * unit.powi(5), |x, _| x.tanh(), absolute(20));
}

#[test]
fn logarithms() {
    let bound = |x, truth: f64| relative(21)(x, truth.abs().max(1.0));
    within("log2", positive, |x, _| x.log2(), bound);
    within("ln", positive, |x, _| x.ln(), bound);
}

#[test]
fn sines_and_cosines() {
    for (range, bits) in [(PI, 20), (100.0 * PI, 14)] {
        within("sin", |unit| range * unit, |x, _| x.sin(), absolute(bits));
        within("cos", |unit| range * unit, |x, _| x.cos(), absolute(bits));
    }
}

#[test]
fn quotients_and_roots() {
    within("recip", |unit| -positive(unit), |x, _| x.recip(), relative(22));
    within("sqrt", positive, |x, _| x.sqrt(), relative(22));
    within("rsqrt", positive, |x, _| x.sqrt().recip(), relative(22));
    within("div", |unit| positive(unit).sqrt(), |x, y| x / y, relative(21));
}

#[test]
fn powers() {
    let mut next = random(3);
    let mut draw = |scale: f64| (scale * signed_unit(next())) as f32;
    let mut pairs = Vec::from_iter((0..20_000).map(|_| (draw(10.0).exp2(), draw(12.0))));
    pairs.extend((0..2000).map(|_| (draw(20.0), draw(6.0).round())));
    check("powf", &pairs, |x, y, got| {
        let bound = 2.0 + y.abs() + 2.0 * (y * x.abs().log2()).abs();
        (got - x.powf(y)).abs() <= bound * relative(21)(x, x.powf(y))
    });
    let edges =
        [(0.0, 0.0), (0.0, 2.0), (0.0, -1.0), (-2.0, 0.5), (f32::NAN, 0.0), (f32::INFINITY, -1.0)];
    check("powf", &edges, |x, y, got| got == x.powf(y) || got.is_nan() && x.powf(y).is_nan());
}

#[test]
fn a_fast_kernel_gets_the_approximations_and_keeps_the_rest() {
    let (queue, mut next) = (Device::best().unwrap().queue().unwrap(), random(4));
    let [x, y] =
        [(); 2].map(|()| Vec::from_iter((0..1000).map(|_| 4.1 + 4.0 * signed_unit(next()) as f32)));
    type Signature = (usize, In<f32>, In<f32>, Out<f32>);
    let run = |kernel: fn() -> KernelDescriptor<Signature>, case: usize| {
        let [x, y, mut results] = [&x, &y, &x].map(|values| queue.upload(values).unwrap());
        let kernel = queue.device().kernel(kernel).unwrap();
        queue.launch(&kernel, Grid::cover(x.len()), (case, &x, &y, &mut results)).unwrap();
        queue.download(&results).unwrap()
    };
    for (case, (name, native)) in FAST_MATH.iter().enumerate() {
        let want = match APPROXIMATIONS.get(case) {
            Some(_) => run(approximations, case),
            None => x.iter().zip(&y).map(|(&x, &y)| native(x, y)).collect(),
        };
        assert!(run(fast_math, case) == want, "{name}");
    }
}

#[test]
fn special_values() {
    let (infinity, nan) = (f32::INFINITY, f32::NAN);
    let cases: [(_, &[_]); 8] = [
        ("exp2", &[(-infinity, 0.0), (-200.0, 0.0), (200.0, infinity), (infinity, infinity)]),
        ("log2", &[(0.0, -infinity), (-1.0, nan), (infinity, infinity)]),
        ("sin", &[(infinity, nan)]),
        ("cos", &[(infinity, nan)]),
        ("tanh", &[(-infinity, -1.0), (infinity, 1.0)]),
        ("recip", &[(-0.0, -infinity), (infinity, 0.0)]),
        ("sqrt", &[(0.0, 0.0), (-1.0, nan), (infinity, infinity)]),
        ("rsqrt", &[(0.0, infinity), (-1.0, nan), (infinity, 0.0)]),
    ];
    for (name, pairs) in cases {
        let pairs = [pairs, &[(nan, nan)]].concat();
        check(name, &pairs, |_, want, got| got == want || got.is_nan() && want.is_nan());
    }
}
