//! Kernels that apply one float function, chosen by its number, to each pair of `x` and `y`.

use core::ops::{Add, Mul};

use offload_kernel::prelude::*;
use offload_kernel::{fast, math};

/// A function's name, and what it should give.
pub type Case<T> = (&'static str, fn(T, T) -> T);

macro_rules! kernel {
    ($(#[$doc:meta])* $kernel:ident $((math = $math:literal))?, $cases:ident, $float:ident, |$x:ident, $y:ident|
        $($name:expr => $in_kernel:expr, $native:expr;)*) => {
        #[doc = concat!("What [`", stringify!($kernel), "`] can apply.")]
        #[allow(unused_variables)]
        pub const $cases: &[Case<$float>] = &[$(($name, |$x, $y| $native)),*];

        $(#[$doc])*
        #[kernel(block = 64 $(, math = $math)?)]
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
            "product and sum" => product_and_sum(x, y), x * x + y;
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

/// Kernels with and without fusing share it.
fn product_and_sum<T: Copy + Mul<Output = T> + Add<Output = T>>(x: T, y: T) -> T {
    x * x + y
}

macro_rules! fused {
    ($kernel:ident, $cases:ident, $float:ident) => {
        kernel! {
            /// Has products that are fused with their sums, and library functions that stay as they are.
            $kernel (math = "fused"), $cases, $float, |x, y|
            "helper" => product_and_sum(x, y), math::mul_add(x, x, y);
            "product last" => y + x * x, math::mul_add(x, x, y);
            "difference" => x * x - y, math::mul_add(x, x, -y);
            "product taken away" => y - x * x, math::mul_add(-x, x, y);
            "two products" => x * x + y * y, math::mul_add(x, x, y * y);
            "quotient" => x / y + x, x / y + x;
            "ln" => x.ln() + y, math::ln(x) + y;
            "exp" => x.exp() + y, math::exp(x) + y;
            "powf" => math::powf(x, y), math::powf(x, y);
            "gamma" => math::gamma(x), math::gamma(x);
        }
    };
}

fused!(fused_singles, FUSED_SINGLES, f32);
fused!(fused_doubles, FUSED_DOUBLES, f64);

macro_rules! approximations {
    ($($unary:ident)*) => {
        kernel! {
            /// Applies one of the approximations.
            approximations, APPROXIMATIONS, f32, |x, y|
            $(stringify!($unary) => fast::$unary(x), fast::$unary(x);)*
            "div" => fast::div(x, y), fast::div(x, y);
            "powf" => fast::powf(x, y), fast::powf(x, y);
        }
    };
}

approximations!(exp2 exp log2 ln sin cos tanh recip sqrt rsqrt);

kernel! {
    /// Writes the exact operations that [`approximations`] stands for, in the same order.
    fast_math (math = "fast"), FAST_MATH, f32, |x, y|
    "exp2" => x.exp2(), fast::exp2(x);
    "exp" => x.exp(), fast::exp(x);
    "log2" => x.log2(), fast::log2(x);
    "ln" => x.ln(), fast::ln(x);
    "sin" => x.sin(), fast::sin(x);
    "cos" => x.cos(), fast::cos(x);
    "tanh" => x.tanh(), fast::tanh(x);
    "recip" => x.recip(), fast::recip(x);
    "sqrt" => x.sqrt(), fast::sqrt(x);
    "rsqrt" => 1.0 / x.sqrt(), fast::rsqrt(x);
    "div" => x / y, fast::div(x, y);
    "powf" => x.powf(y), fast::powf(x, y);
    // These have no approximation, and the divisions and roots in them stay exact.
    "asinh" => x.asinh(), math::asinh(x);
    "by name" => math::exp(x), math::exp(x);
    "double" => f64::from(x).sin() as f32, math::sin(f64::from(x)) as f32;
    "helper" => product_and_sum(x, y), math::mul_add(x, x, y);
}
