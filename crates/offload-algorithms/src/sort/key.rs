//! The types that a radix sort can order.

use offload::Pod;

/// A number that can be sorted by its bits: an integer or a float, with the feature `half` one of 16 bits too.
///
/// Floats have the order of [`f32::total_cmp`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be sorted by its bits",
    label = "not an integer or a float",
    note = "`sort_by_key` and `sort_by` take any `Pod` element"
)]
pub trait Key: Pod + sealed::Ordered {}

pub(crate) mod sealed {
    use std::ops::{BitOr, BitXor};

    pub trait Ordered: Sized {
        /// An unsigned number with the same order.
        type Bits: Copy
            + Default
            + Ord
            + BitOr<Output = Self::Bits>
            + BitXor<Output = Self::Bits>
            + Into<u128>;
        const BITS: u32 = 8 * size_of::<Self>() as u32;

        fn bits(self) -> Self::Bits;
        /// Up to 32 of those bits, from `shift` on.
        fn bits_from(self, shift: u32) -> u32;
    }
}

macro_rules! keys {
    ($(|$key:ident: $($T:ty as $Bits:ty),*| $bits:expr;)*) => {$($(
        impl Key for $T {}

        impl sealed::Ordered for $T {
            type Bits = $Bits;

            #[inline]
            fn bits(self) -> $Bits {
                #[allow(dead_code, reason = "unsigned numbers have no sign")]
                const SIGN: $Bits = 1 << (<$Bits>::BITS - 1);
                let $key: $Bits = bytemuck::cast(self);
                $bits
            }

            #[inline]
            fn bits_from(self, shift: u32) -> u32 {
                self.bits().wrapping_shr(shift) as u32
            }
        }
    )*)*};
}

keys! {
    |bits: u8 as u8, u16 as u16, u32 as u32, u64 as u64, u128 as u128, usize as u64| bits;
    |bits: i8 as u8, i16 as u16, i32 as u32, i64 as u64, i128 as u128, isize as u64| bits ^ SIGN;
}

/// A negative float has its other bits inverted, so that the greater magnitude comes first.
macro_rules! floats {
    ($($T:ty as $Bits:ty),*) => {
        keys! { |bits: $($T as $Bits),*| bits ^ (SIGN | (bits / SIGN).wrapping_neg()); }
    };
}

floats!(f32 as u32, f64 as u64);
#[cfg(feature = "half")]
floats!(half::f16 as u16, half::bf16 as u16);
