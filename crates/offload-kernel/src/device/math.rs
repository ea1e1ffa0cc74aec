//! The float functions that are not instructions. One library serves every target, so that results
//! are the same on all of them. The compiler redirects calls to a C name to `__offload_math_<name>`.

#![allow(unsafe_code)]

macro_rules! export {
    ($($single:ident $double:ident $arguments:tt;)*) => {$(
        export!(@one $single f32 $arguments);
        export!(@one $double f64 $arguments);
    )*};
    (@one $name:ident $float:ident ($($argument:ident),*)) => {
        // SAFETY: nothing else defines symbols with this prefix.
        #[unsafe(export_name = concat!("__offload_math_", stringify!($name)))]
        extern "C" fn $name($($argument: $float),*) -> $float {
            libm::$name($($argument),*)
        }
    };
}

export! {
    expf exp (x);
    exp2f exp2 (x);
    expm1f expm1 (x);
    logf log (x);
    log2f log2 (x);
    log10f log10 (x);
    log1pf log1p (x);
    sinf sin (x);
    cosf cos (x);
    tanf tan (x);
    asinf asin (x);
    acosf acos (x);
    atanf atan (x);
    atan2f atan2 (y, x);
    sinhf sinh (x);
    coshf cosh (x);
    tanhf tanh (x);
    asinhf asinh (x);
    acoshf acosh (x);
    atanhf atanh (x);
    powf pow (x, y);
    cbrtf cbrt (x);
    hypotf hypot (x, y);
    fmodf fmod (x, y);
    fdimf fdim (x, y);
}
