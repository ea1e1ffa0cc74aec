//! `offload-math` 0.1.0.

use offload_math::Float;

fn float_traits(this: f32) -> impl Float { this }
fn float_traits_2(this: f64) -> impl Float { this }

fn call_exp<T: Float>(x: T) -> T { offload_math::exp::<T>(x) }
fn call_exp2<T: Float>(x: T) -> T { offload_math::exp2::<T>(x) }
fn call_exp_m1<T: Float>(x: T) -> T { offload_math::exp_m1::<T>(x) }
fn call_ln<T: Float>(x: T) -> T { offload_math::ln::<T>(x) }
fn call_log2<T: Float>(x: T) -> T { offload_math::log2::<T>(x) }
fn call_log10<T: Float>(x: T) -> T { offload_math::log10::<T>(x) }
fn call_ln_1p<T: Float>(x: T) -> T { offload_math::ln_1p::<T>(x) }
fn call_sin<T: Float>(x: T) -> T { offload_math::sin::<T>(x) }
fn call_cos<T: Float>(x: T) -> T { offload_math::cos::<T>(x) }
fn call_tan<T: Float>(x: T) -> T { offload_math::tan::<T>(x) }
fn call_asin<T: Float>(x: T) -> T { offload_math::asin::<T>(x) }
fn call_acos<T: Float>(x: T) -> T { offload_math::acos::<T>(x) }
fn call_atan<T: Float>(x: T) -> T { offload_math::atan::<T>(x) }
fn call_atan2<T: Float>(y: T, x: T) -> T { offload_math::atan2::<T>(y, x) }
fn call_sinh<T: Float>(x: T) -> T { offload_math::sinh::<T>(x) }
fn call_cosh<T: Float>(x: T) -> T { offload_math::cosh::<T>(x) }
fn call_tanh<T: Float>(x: T) -> T { offload_math::tanh::<T>(x) }
fn call_asinh<T: Float>(x: T) -> T { offload_math::asinh::<T>(x) }
fn call_acosh<T: Float>(x: T) -> T { offload_math::acosh::<T>(x) }
fn call_atanh<T: Float>(x: T) -> T { offload_math::atanh::<T>(x) }
fn call_powf<T: Float>(x: T, y: T) -> T { offload_math::powf::<T>(x, y) }
fn call_cbrt<T: Float>(x: T) -> T { offload_math::cbrt::<T>(x) }
fn call_hypot<T: Float>(x: T, y: T) -> T { offload_math::hypot::<T>(x, y) }
fn call_sqrt<T: Float>(x: T) -> T { offload_math::sqrt::<T>(x) }
fn call_mul_add<T: Float>(x: T, y: T, z: T) -> T { offload_math::mul_add::<T>(x, y, z) }
