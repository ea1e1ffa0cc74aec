//! Functions of one number and a shared table, each with a kernel that maps it over a buffer.

use offload_kernel::KernelDescriptor;
use offload_kernel::signature::{In, Out};

/// A function and its kernel, which takes the numbers, the table and the results.
pub struct Case {
    /// The function's name.
    pub name: &'static str,
    /// The function.
    pub native: fn(u64, &[u32]) -> u64,
    /// The kernel.
    #[allow(clippy::type_complexity)]
    pub kernel: fn() -> KernelDescriptor<(In<u64>, In<u32>, Out<u64>)>,
}

/// Makes a module's `CASES` from its functions.
macro_rules! cases {
    ($($name:ident),* $(,)?) => {
        mod kernels {
            use offload_kernel::prelude::*;
            $(
                #[kernel]
                pub(super) fn $name(numbers: &[u64], table: &[u32], results: &[Slot<u64>]) {
                    let i = thread::global_index().x;
                    if let Some(result) = results.get(i) {
                        result.set(super::$name(numbers[i], table));
                    }
                }
            )*
        }

        /// This module's functions.
        pub const CASES: &[$crate::cases::Case] = &[$(
            $crate::cases::Case { name: stringify!($name), native: $name, kernel: kernels::$name }
        ),*];
    };
}

pub mod control;
pub mod data;
pub mod library;
pub mod numbers;

/// Folds a value into a digest.
fn mix(digest: u64, value: u64) -> u64 {
    (digest ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}
