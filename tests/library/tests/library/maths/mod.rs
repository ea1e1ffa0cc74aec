//! Runs the float functions in kernels, on the best device.

mod approximations;
mod methods;

/// Seeded pseudo-random bits.
fn random(mut state: u64) -> impl FnMut() -> u64 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state ^ state >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

/// A number from -1 to 1.
fn signed_unit(bits: u64) -> f64 {
    bits as i64 as f64 / -(i64::MIN as f64)
}
