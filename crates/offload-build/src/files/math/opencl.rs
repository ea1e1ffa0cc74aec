//! The functions of `OpenCL.std` that C lacks.

use core::f64::consts::{FRAC_1_PI, LN_2, LOG2_10, LOG2_E, LOG10_2, PI};

use offload_math::{acos, approximate, asin, atan, atan2, cos, lgamma, mul_add, powf, sin, sqrt, tan};

use super::{Place, split};

export! {
    acospi(x) = acos(x) * FRAC_1_PI as F;
    asinpi(x) = asin(x) * FRAC_1_PI as F;
    atan2pi(y, x) = atan2(y, x) * FRAC_1_PI as F;
    atanpi(x) = atan(x) * FRAC_1_PI as F;
    // Each angle is first brought within a quarter of a half turn, which is exact.
    cospi(x) = {
        let whole = Libm::rint(x);
        let (rest, is_odd) = ((x - whole).abs(), Libm::rint(whole * 0.5) * 2.0 != whole);
        let size = if rest > 0.25 { sin((0.5 - rest) * PI as F) } else { cos(rest * PI as F) };
        (if is_odd { -size } else { size }) + 0.0
    };
    sinpi(x) = {
        let whole = Libm::rint(x);
        let (rest, is_odd) = (x - whole, Libm::rint(whole * 0.5) * 2.0 != whole);
        let value = sin(rest * PI as F);
        if rest == 0.0 { F::copysign(0.0, x) } else if is_odd { -value } else { value }
    };
    tanpi(x) = {
        let whole = Libm::rint(x);
        let (rest, is_odd) = (x - whole, Libm::rint(whole * 0.5) * 2.0 != whole);
        let size = if rest.abs() > 0.25 { 1.0 / tan((0.5 - rest.abs()) * PI as F) } else { tan(rest.abs() * PI as F) };
        size.copysign(if rest != 0.0 { rest } else if is_odd { -x } else { x })
    };
    degrees(x) = x.to_degrees();
    radians(x) = x.to_radians();
    divide(x, y) = x / y;
    recip(x) = 1.0 / x;
    rsqrt(x) = 1.0 / sqrt(x);
    fclamp(x, least, most) = x.max(least).min(most);
    fract(x, whole: Place<'_, F>) = {
        let floor = Libm::floor(x);
        let rest = if x.is_infinite() || x == 0.0 { F::copysign(0.0, x) } else { x - floor };
        split((if rest >= 1.0 { F::next_down(1.0) } else { rest }, floor), whole)
    };
    lgamma_r(x, sign: Place<'_, i32>) = {
        let is_negative = x.is_sign_negative() && (x == 0.0 || Libm::floor(x * 0.5) * 2.0 != Libm::floor(x));
        split((lgamma(x), if is_negative { -1 } else { 1 }), sign)
    };
    maxmag(x, y) = if x.abs() > y.abs() { x } else if y.abs() > x.abs() { y } else { x.max(y) };
    minmag(x, y) = if x.abs() < y.abs() { x } else if y.abs() < x.abs() { y } else { x.min(y) };
    mix(x, y, share) = mul_add(y - x, share, x);
    pown(x, power: i32) = {
        let size = powf(x.abs(), power as F);
        if power & 1 == 1 { size.copysign(x) } else { size }
    };
    powr(x, y) = {
        let is_undefined = (x == 0.0 || x.is_infinite()) && y == 0.0 || x == 1.0 && y.is_infinite();
        if x < 0.0 || is_undefined || x.is_nan() || y.is_nan() { F::NAN } else { powf(x.abs(), y) }
    };
    rootn(x, degree: i32) = {
        // The second factor makes up for the rounding of the exponent.
        let exponent = 1.0 / degree as F;
        let (rough, lost) = (powf(x.abs(), exponent), mul_add(-exponent, degree as F, 1.0) * exponent);
        let size = if rough.is_normal() { mul_add(rough, lost * offload_math::ln(x.abs()), rough) } else { rough };
        if degree & 1 == 1 { size.copysign(x) } else if degree == 0 || x < 0.0 { F::NAN } else { size }
    };
    sign(x) = if x.is_nan() { 0.0 } else if x == 0.0 { x } else { F::copysign(1.0, x) };
    smoothstep(start, end, x) = {
        let share = ((x - start) / (end - start)).max(0.0).min(1.0);
        share * share * mul_add(-2.0, share, 3.0)
    };
    step(edge, x) = if x < edge { 0.0 } else { 1.0 };
}

/// As in `offload_kernel::fast`: the kernel compiler replaces each by an instruction, for a GPU.
macro_rules! instructions {
    ($($name:ident($x:ident) = $on_host:expr;)*) => {$(
        #[unsafe(export_name = concat!("__offload_fast_", stringify!($name)))]
        pub(super) fn $name($x: f32) -> f32 {
            $on_host
        }
    )*};
}

mod fast {
    use super::approximate;

    instructions! {
        cos(x) = approximate::cos(x);
        exp2(x) = approximate::exp2(x);
        log2(x) = approximate::log2(x);
        recip(x) = 1.0 / x;
        rsqrt(x) = 1.0 / offload_math::sqrt(x);
        sin(x) = approximate::sin(x);
        sqrt(x) = offload_math::sqrt(x);
    }
}

macro_rules! native {
    ($($name:ident($($argument:ident),*) = $body:expr;)*) => {$(
        export!(@one f32 "f" $name($($argument),*) () $body);
    )*};
}

native! {
    native_cos(x) = fast::cos(x);
    native_divide(x, y) = x * fast::recip(y);
    native_exp(x) = fast::exp2(x * LOG2_E as F);
    native_exp10(x) = fast::exp2(x * LOG2_10 as F);
    native_exp2(x) = fast::exp2(x);
    native_log(x) = fast::log2(x) * LN_2 as F;
    native_log10(x) = fast::log2(x) * LOG10_2 as F;
    native_log2(x) = fast::log2(x);
    native_powr(x, y) = fast::exp2(fast::log2(x) * y);
    native_recip(x) = fast::recip(x);
    native_rsqrt(x) = fast::rsqrt(x);
    native_sin(x) = fast::sin(x);
    native_sqrt(x) = fast::sqrt(x);
    native_tan(x) = fast::sin(x) * fast::recip(fast::cos(x));
}
