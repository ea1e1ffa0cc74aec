//! Every integer and float type.

use super::mix;

cases!(
    of_u8, of_i8, of_u16, of_i16, of_u32, of_i32, of_u64, of_i64, of_u128, of_i128, of_f32, of_f64
);

macro_rules! integers {
    ($($name:ident: $ty:ty),*) => {$(
        #[allow(clippy::cast_lossless, clippy::unnecessary_cast)]
        fn $name(number: u64, table: &[u32]) -> u64 {
            let a = (number as $ty).rotate_left(<$ty>::BITS.saturating_sub(64));
            let (b, shift) = ((mix(number, 1) as i64 >> (number % 64)) as $ty, number as u32 >> 8);
            let results = [
                a.wrapping_add(b) ^ a.wrapping_sub(b).wrapping_mul(b),
                a.saturating_add(b) ^ a.saturating_sub(b),
                a.checked_mul(b).unwrap_or(3),
                a.checked_div(b).unwrap_or(4),
                a.checked_rem(table[0] as $ty).unwrap_or(5) ^ (a / 7) ^ (a % 16),
                a.wrapping_shl(shift) ^ a.wrapping_shr(shift) ^ a.rotate_right(shift),
                a.min(b).swap_bytes() ^ a.max(b).reverse_bits(),
                (a.count_ones() + a.leading_zeros() * b.trailing_zeros()) as $ty,
                a.abs_diff(b) as $ty ^ a.cmp(&b) as $ty,
                (a as f32) as $ty ^ (a as f64 * 1.5) as $ty,
                f32::from_bits(number as u32) as $ty ^ f64::from_bits(number) as $ty,
            ];
            results.iter().fold(0, |digest, &result| mix(digest, result as u64 ^ (result as u128 >> 64) as u64))
        }
    )*};
}

integers! {
    of_u8: u8, of_i8: i8, of_u16: u16, of_i16: i16, of_u32: u32, of_i32: i32, of_u64: u64,
    of_i64: i64, of_u128: u128, of_i128: i128
}

macro_rules! floats {
    ($($name:ident: $ty:ty),*) => {$(
        #[allow(clippy::cast_lossless, clippy::unnecessary_cast)]
        fn $name(number: u64, _: &[u32]) -> u64 {
            let a = if number & 1 == 0 { <$ty>::from_bits(number as _) } else { (number as i16) as $ty / 4.0 };
            let b = (mix(number, 2) as i32) as $ty / 1000.0;
            let results = [
                a * b + a,
                a.mul_add(b, -a),
                a / b - a.abs().sqrt(),
                a % b,
                a.floor() + a.ceil() * a.trunc(),
                a.round() - a.round_ties_even(),
                a.min(b) + a.max(b).copysign(-b),
                a.clamp(-2.0, 3.0).powi(number as i32 % 7),
                (a as f32) as $ty + (a as f64) as $ty,
                u8::from(a.is_finite()) as $ty + u8::from(a < b) as $ty + a.total_cmp(&b) as i8 as $ty,
            ];
            // Devices differ in the payloads of NaNs.
            results.iter().fold(0, |digest, r| mix(digest, if r.is_nan() { 1 } else { r.to_bits() as u64 }))
        }
    )*};
}

floats!(of_f32: f32, of_f64: f64);
