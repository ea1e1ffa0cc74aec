//! What C calls each of this crate's functions. The compiler knows them by those names.

/// Gives a macro each C name with its parameters, and the call that stands for it.
#[doc(hidden)]
#[macro_export]
macro_rules! with_c_names {
    ($then:ident) => {
        $then! {
            acos(x) = $crate::acos(x);
            acosh(x) = $crate::acosh(x);
            asin(x) = $crate::asin(x);
            asinh(x) = $crate::asinh(x);
            atan(x) = $crate::atan(x);
            atan2(y, x) = $crate::atan2(y, x);
            atanh(x) = $crate::atanh(x);
            cbrt(x) = $crate::cbrt(x);
            cos(x) = $crate::cos(x);
            cosh(x) = $crate::cosh(x);
            erf(x) = $crate::erf(x);
            erfc(x) = $crate::erfc(x);
            exp(x) = $crate::exp(x);
            exp2(x) = $crate::exp2(x);
            expm1(x) = $crate::exp_m1(x);
            hypot(x, y) = $crate::hypot(x, y);
            lgamma(x) = $crate::lgamma(x);
            log(x) = $crate::ln(x);
            log10(x) = $crate::log10(x);
            log1p(x) = $crate::ln_1p(x);
            log2(x) = $crate::log2(x);
            pow(x, y) = $crate::powf(x, y);
            sin(x) = $crate::sin(x);
            sinh(x) = $crate::sinh(x);
            tan(x) = $crate::tan(x);
            tanh(x) = $crate::tanh(x);
            tgamma(x) = $crate::gamma(x);
        }
    };
}
