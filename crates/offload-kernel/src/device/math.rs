//! The float functions that are not instructions. One library serves every target, so that results
//! are the same on all of them. The compiler redirects calls to a C name to `__offload_math_<name>`.

#![allow(unsafe_code)]

macro_rules! export {
    ($($c_name:ident = $($function:ident)::+ ($($argument:ident),*);)*) => {$(
        export!(@one $c_name "f" f32, $($function)::+, $($argument),*);
        export!(@one $c_name "" f64, $($function)::+, $($argument),*);
    )*};
    (@one $c_name:ident $suffix:literal $float:ident, $function:path, $($argument:ident),*) => {
        const _: () = {
            // SAFETY: nothing else defines symbols with this prefix.
            #[unsafe(export_name = concat!("__offload_math_", stringify!($c_name), $suffix))]
            extern "C" fn $c_name($($argument: $float),*) -> $float {
                $function($($argument),*)
            }
        };
    };
}

export! {
    exp = offload_math::exp(x);
    exp2 = offload_math::exp2(x);
    expm1 = offload_math::exp_m1(x);
    log = offload_math::ln(x);
    log2 = offload_math::log2(x);
    log10 = offload_math::log10(x);
    log1p = offload_math::ln_1p(x);
    sin = offload_math::sin(x);
    cos = offload_math::cos(x);
    tan = offload_math::tan(x);
    asin = offload_math::asin(x);
    acos = offload_math::acos(x);
    atan = offload_math::atan(x);
    atan2 = offload_math::atan2(y, x);
    sinh = offload_math::sinh(x);
    cosh = offload_math::cosh(x);
    tanh = offload_math::tanh(x);
    asinh = offload_math::asinh(x);
    acosh = offload_math::acosh(x);
    atanh = offload_math::atanh(x);
    pow = offload_math::powf(x, y);
    cbrt = offload_math::cbrt(x);
    hypot = offload_math::hypot(x, y);
}

// These have one right result.
export!(@one fmod "f" f32, libm::fmodf, x, y);
export!(@one fmod "" f64, libm::fmod, x, y);
export!(@one fdim "f" f32, libm::fdimf, x, y);
export!(@one fdim "" f64, libm::fdim, x, y);
