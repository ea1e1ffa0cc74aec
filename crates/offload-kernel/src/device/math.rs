//! The float functions that are not instructions. One library serves every target, so that results
//! are the same on all of them. The compiler redirects calls to a C name to `__offload_math_<name>`.

#![allow(unsafe_code)]

macro_rules! export {
    ($($c_name:ident($($argument:ident),*) = $body:expr;)*) => {$(
        export!(@one $c_name "f" f32 ($($argument),*) $body);
        export!(@one $c_name "" f64 ($($argument),*) $body);
    )*};
    (@one $c_name:ident $suffix:literal $float:ident ($($argument:ident),*) $body:expr) => {
        const _: () = {
            // SAFETY: nothing else defines symbols with this prefix.
            #[unsafe(export_name = concat!("__offload_math_", stringify!($c_name), $suffix))]
            extern "C" fn $c_name($($argument: $float),*) -> $float {
                $body
            }
        };
    };
}

offload_math::with_c_names!(export);

// These have one right result.
export!(@one fmod "f" f32 (x, y) libm::fmodf(x, y));
export!(@one fmod "" f64 (x, y) libm::fmod(x, y));
export!(@one fdim "f" f32 (x, y) libm::fdimf(x, y));
export!(@one fdim "" f64 (x, y) libm::fdim(x, y));
