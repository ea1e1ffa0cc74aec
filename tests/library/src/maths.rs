//! Kernels that apply one float function, chosen by its number, to each pair of `x` and `y`.

use offload_kernel::prelude::*;
use offload_kernel::{fast, math};

/// A function's name, and what it should give.
pub type Case<T> = (&'static str, fn(T, T) -> T);

macro_rules! kernel {
    ($(#[$doc:meta])* $kernel:ident, $cases:ident, $float:ident, |$x:ident, $y:ident|
        $($name:expr => $in_kernel:expr, $native:expr;)*) => {
        #[doc = concat!("What [`", stringify!($kernel), "`] can apply.")]
        #[allow(unused_variables)]
        pub const $cases: &[Case<$float>] = &[$(($name, |$x, $y| $native)),*];

        $(#[$doc])*
        #[kernel(block = 64)]
        pub fn $kernel(case: usize, x: &[$float], y: &[$float], results: &[Slot<$float>]) {
            let i = thread::global_index().x;
            if i < results.len() {
                let ($x, $y, mut numbers) = (x[i], y[i], 0..);
                $(if numbers.next() == Some(case) {
                    results[i].set($in_kernel);
                })*
            }
        }
    };
}

macro_rules! methods {
    ($kernel:ident, $cases:ident, $float:ident) => {
        methods!($kernel, $cases, $float,
            [exp exp2 exp_m1 ln log2 log10 ln_1p sin cos tan asin acos atan sinh cosh tanh asinh
             acosh atanh cbrt sqrt]
            [atan2 powf hypot]);
    };
    ($kernel:ident, $cases:ident, $float:ident, [$($unary:ident)*] [$($binary:ident)*]) => {
        kernel! {
            /// Applies one of the standard library's methods.
            $kernel, $cases, $float, |x, y|
            $(stringify!($unary) => x.$unary(), math::$unary(x);)*
            $(stringify!($binary) => x.$binary(y), math::$binary(x, y);)*
            "log" => x.log(y), math::ln(x) / math::ln(y);
            "sin_cos" => { let (sin, cos) = x.sin_cos(); sin - cos }, math::sin(x) - math::cos(x);
            "mul_add" => x.mul_add(x, y), math::mul_add(x, x, y);
            "remainder" => x % y, x % y;
            "by name" => math::exp(x), math::exp(x);
            "erf" => math::erf(x), math::erf(x);
            "erfc" => math::erfc(x), math::erfc(x);
            "gamma" => math::gamma(x), math::gamma(x);
            "lgamma" => math::lgamma(x), math::lgamma(x);
            // LLVM must not fold these with the build machine's library, or rewrite them.
            "constant argument" => x * $float::tan(0.7), x * math::tan::<$float>(0.7);
            "constant power" => x.powf(0.5), math::powf(x, 0.5);
        }
    };
}

methods!(singles, SINGLES, f32);
methods!(doubles, DOUBLES, f64);

macro_rules! approximations {
    ($($unary:ident)*) => {
        kernel! {
            /// Applies one of the approximations.
            approximations, APPROXIMATIONS, f32, |x, y|
            $(stringify!($unary) => fast::$unary(x), fast::$unary(x);)*
            "div" => fast::div(x, y), fast::div(x, y);
        }
    };
}

approximations!(exp2 exp log2 ln sin cos tanh recip sqrt rsqrt);
