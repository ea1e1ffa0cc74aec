//! The functions of `<math.h>`, each as `__offload_math_` and its C name. This is no module of
//! `offload-build`, but the source of the library that it builds.

#![no_std]

/// The kernel compiler replaces each panic with a report.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}

/// In a signature and a body, `F` is the float type and `Libm` has `libm`'s functions for it.
macro_rules! export {
    ($($name:ident($($argument:ident $(: $ty:ty)?),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        export!(@one f32 "f" $name($($argument $(: $ty)?),*) ($($result)?) $body);
        export!(@one f64 "" $name($($argument $(: $ty)?),*) ($($result)?) $body);
    )*};
    (@one $float:ident $suffix:literal $name:ident($($argument:ident $(: $ty:ty)?),*)
        ($($result:ty)?) $body:expr) => {
        const _: () = {
            type F = $float;
            type Libm = libm::Libm<F>;
            #[unsafe(export_name = concat!("__offload_math_", stringify!($name), $suffix))]
            extern "C" fn $name($($argument: export!(@type $($ty)?)),*) -> export!(@type $($result)?) {
                $body
            }
        };
    };
    (@type) => { F };
    (@type $ty:ty) => { $ty };
}

/// Gives the first of two results, and leaves the second where C wants it.
fn split<F, T>((first, second): (F, T), place: &mut core::mem::MaybeUninit<T>) -> F {
    place.write(second);
    first
}

type Place<'a, T> = &'a mut core::mem::MaybeUninit<T>;

mod opencl;

offload_math::with_c_names!(export);

// What only C has.
export! {
    exp10(x) = offload_math::powf(10.0, x);
}

// These have one right result.
export! {
    ceil(x) = Libm::ceil(x);
    copysign(x, y) = x.copysign(y);
    fabs(x) = x.abs();
    fdim(x, y) = Libm::fdim(x, y);
    floor(x) = Libm::floor(x);
    fma(x, y, z) = Libm::fma(x, y, z);
    fmax(x, y) = x.max(y);
    fmin(x, y) = x.min(y);
    fmod(x, y) = Libm::fmod(x, y);
    // That of `libm` is recursive, which would keep it from vector lanes.
    frexp(x, place: Place<'_, i32>) = {
        let power = if x == 0.0 || !x.is_finite() { 0 } else { Libm::ilogb(x) + 1 };
        split((Libm::scalbn(x, -power), power), place)
    };
    ilogb(x) -> i32 = Libm::ilogb(x);
    ldexp(x, power: i32) = Libm::scalbn(x, power);
    logb(x) = if x == 0.0 || !x.is_finite() { offload_math::log2(x.abs()) } else { Libm::ilogb(x) as F };
    modf(x, whole: Place<'_, F>) = split(Libm::modf(x), whole);
    nearbyint(x) = Libm::rint(x);
    nextafter(x, y) = Libm::nextafter(x, y);
    remainder(x, y) = Libm::remainder(x, y);
    remquo(x, y, quotient: Place<'_, i32>) = split(Libm::remquo(x, y), quotient);
    rint(x) = Libm::rint(x);
    round(x) = Libm::round(x);
    scalbn(x, power: i32) = Libm::scalbn(x, power);
    sqrt(x) = Libm::sqrt(x);
    trunc(x) = Libm::trunc(x);
}
