//! Asking for a loop to be unrolled, as `#pragma unroll` does.
//!
//! A call applies to the innermost loop around it, and changes no result. Without one, the compiler
//! unrolls short loops of a constant length, those that index a local array, and on a GPU small ones of
//! any length.
//!
//! ```
//! use offload_kernel::unroll;
//!
//! fn dot(a: &[f32], b: &[f32]) -> f32 {
//!     let mut sum = 0.0;
//!     for k in 0..a.len() {
//!         unroll::by::<8>();
//!         sum = a[k].mul_add(b[k], sum);
//!     }
//!     sum
//! }
//!
//! assert_eq!(dot(&[1.0, 2.0], &[3.0, 4.0]), 11.0);
//! ```

use crate::intrinsics;

/// Writes out every turn of the loop, if their number is a constant of at most 1024.
#[doc(alias = "pragma unroll")]
#[inline]
pub fn fully() {
    intrinsics::unroll(0);
}

/// Gives the loop `TURNS` copies of its body, from 1 to 1024. With 1 it is never unrolled.
#[doc(alias = "pragma nounroll")]
#[inline]
pub fn by<const TURNS: u32>() {
    const { assert!(matches!(TURNS, 1..=1024), "a loop is unrolled by 1 to 1024 turns") };
    intrinsics::unroll(TURNS);
}
