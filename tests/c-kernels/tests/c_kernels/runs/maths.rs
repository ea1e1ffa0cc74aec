use offload::Grid;
use offload_math as math;

use super::{launch, load};

macro_rules! test {
    ($test:ident $kernel:literal $float:ident) => {
        /// Rust kernels call `offload_math` too, and its results are the same on the host.
        #[test]
        #[ignore = "needs clang"]
        fn $test() {
            type Libm = libm::Libm<$float>;
            #[rustfmt::skip]
            let expected = |x: $float, y: $float| [
                math::acos(x), math::acosh(x), math::asin(x), math::asinh(x), math::atan(x),
                math::atan2(x, y), math::atanh(x), math::cbrt(x), math::cos(x), math::cosh(x),
                math::exp(x), math::exp2(x), math::exp_m1(x), math::hypot(x, y), math::ln(x),
                math::log10(x), math::ln_1p(x), math::log2(x), math::powf(x, y), math::sin(x),
                math::sinh(x), math::tan(x), math::tanh(x), x.sqrt(), x.mul_add(y, x), x * y + x,
                math::erf(x), math::erfc(x), math::powf(10.0, x), math::lgamma(x), math::gamma(x),
                x.ceil(), x.floor(), x.trunc(), x.round(), x.round_ties_even(), x.round_ties_even(),
                x.abs(), x.copysign(y), Libm::fdim(x, y), x.max(y), x.min(y), x % y,
                Libm::remainder(x, y), Libm::nextafter(x, y), Libm::frexp(x).0, Libm::frexp(x).1 as _,
                Libm::modf(x).0, x.trunc(), Libm::remquo(x, y).0, Libm::remquo(x, y).1 as _,
                x * 8.0, x / 4.0, y.abs().log2().floor(), y.abs().log2().floor(), y.round(),
                y.round_ties_even(),
                (x.is_nan() as u8 + 2 * x.is_infinite() as u8 + 4 * (y < 0.0) as u8
                    + 8 * x.is_subnormal() as u8).into(),
            ];
            let special = [0.0, -0.0, 2.5, 1e30, $float::MIN_POSITIVE / 8.0, $float::INFINITY, $float::NAN];
            let xs = Vec::from_iter((0..57).map(|i| (i as $float - 20.0).powi(3) / 777.0).chain(special));
            let ys = Vec::from_iter((0..64).map(|i| (i as $float * 0.75 + 1.0) * [1.0, -1.0][i % 2]));

            let (program, queue) = load("maths.cpp");
            let (x, y) = (queue.upload(&xs).unwrap(), queue.upload(&ys).unwrap());
            let mut out = queue.zeroed::<$float>(64 * expected(0.0, 1.0).len()).unwrap();
            launch!(program queue $kernel (*const $float, *const $float, *mut $float), Grid::new(1, 64), &x, &y, &mut out);
            for (at, found) in queue.download(&out).unwrap().into_iter().enumerate() {
                let (function, x, y) = (at / 64, xs[at % 64], ys[at % 64]);
                let wanted = expected(x, y)[function];
                let is_same = found.to_bits() == wanted.to_bits() || found.is_nan() && wanted.is_nan();
                assert!(is_same, "function {function} of {x} and {y} is {found}, not {wanted}");
            }
        }
    };
}

test!(floats_have_the_bits_that_rust_has "floats" f32);
test!(doubles_have_the_bits_that_rust_has "doubles" f64);
