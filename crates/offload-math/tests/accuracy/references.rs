//! The functions that neither the standard library nor the crate of big floats has.
#![allow(unsafe_code)]

use astro_float_num::{BigFloat, Consts};

use crate::functions::{BITS, MODE};

// SAFETY: these are the C library's signatures, and each takes any number.
unsafe extern "C" {
    pub(crate) safe fn erf(x: f64) -> f64;
    pub(crate) safe fn erfc(x: f64) -> f64;
    pub(crate) safe fn tgamma(x: f64) -> f64;
    pub(crate) safe fn lgamma(x: f64) -> f64;
}

macro_rules! operations {
    ($($name:ident)*) => {$(
        fn $name(a: &BigFloat, b: &BigFloat) -> BigFloat {
            a.$name(b, BITS, MODE)
        }
    )*};
}
operations!(add sub mul div);

/// `e^-x² / √π`.
fn bell(x: &BigFloat, c: &mut Consts) -> BigFloat {
    div(&mul(x, x).neg().exp(BITS, MODE, c), &c.pi(BITS, MODE).sqrt(BITS, MODE))
}

/// By a series whose terms have one sign.
pub(crate) fn precise_erf(x: &BigFloat, c: &mut Consts) -> BigFloat {
    if x.abs() > BigFloat::from(4) {
        return sub(&1.into(), &precise_erfc(x, c));
    }
    let twice = add(x, x);
    let step =
        |rest, n: i32| add(&1.into(), &div(&mul(&rest, &mul(x, &twice)), &(2 * n + 1).into()));
    mul(&mul(&(1..120).rev().fold(1.into(), step), &twice), &bell(x, c))
}

/// By Laplace's continued fraction.
pub(crate) fn precise_erfc(x: &BigFloat, c: &mut Consts) -> BigFloat {
    if x.abs() <= BigFloat::from(4) {
        return sub(&1.into(), &precise_erf(x, c));
    }
    let a = x.abs().min(&40.into());
    let step = |rest, n: i32| add(&a, &div(&(f64::from(n) / 2.0).into(), &rest));
    let small = div(&bell(&a, c), &(1..80).rev().fold(a.clone(), step));
    if x.is_negative() { sub(&2.into(), &small) } else { small }
}

/// By Stirling's series for `x + 200`, and by reflection below 0.
pub(crate) fn precise_lgamma(x: &BigFloat, c: &mut Consts) -> BigFloat {
    /// The coefficients of `1/z`, `1/z³` and so on.
    const SERIES: [(i32, i32); 7] =
        [(1, 12), (-1, 360), (1, 1260), (-1, 1680), (1, 1188), (-691, 360_360), (1, 156)];
    let pi = c.pi(BITS, MODE);
    if x.is_negative() {
        let sine = mul(&pi, &x.fract()).sin(BITS, MODE, c).abs();
        return sub(&div(&pi, &sine).ln(BITS, MODE, c), &precise_lgamma(&sub(&1.into(), x), c));
    }
    let z = add(x, &200.into());
    let steps = (0..200).fold(1.into(), |product, n: i32| mul(&product, &add(x, &n.into())));
    let step = |rest, &(above, below): &(i32, i32)| {
        add(&div(&above.into(), &below.into()), &div(&rest, &mul(&z, &z)))
    };
    let series = div(&SERIES.iter().rev().fold(0.into(), step), &z);
    let leading = sub(&mul(&sub(&z, &0.5.into()), &z.ln(BITS, MODE, c)), &z);
    let constant = div(&add(&pi, &pi).sqrt(BITS, MODE), &steps).ln(BITS, MODE, c);
    add(&add(&leading, &series), &constant)
}

pub(crate) fn precise_gamma(x: &BigFloat, c: &mut Consts) -> BigFloat {
    let size = precise_lgamma(x, c).exp(BITS, MODE, c);
    let is_negative = x.is_negative() && !div(&x.floor(), &2.into()).is_int();
    if is_negative { size.neg() } else { size }
}
