//! Printing from a kernel.

use core::fmt::Arguments;

/// Prints a line on the host's standard output, with the syntax of `println!`.
///
/// The kernel records the values, and the host formats them once the launch is over. It formats
/// numbers, `bool`, `char`, constant strings, pointers, [`Dim3`](crate::Dim3), short arrays of those
/// and references to them. Any other value is shown as `_`. Lines of different threads come in any
/// order. A launch has 1 MiB for them, where a line takes 8 bytes and 8 more for each value, and the
/// rest are counted and dropped.
///
/// ```
/// use offload_kernel::prelude::*;
///
/// let i = thread::global_index().x;
/// kprintln!("thread {i} has {:.2}", 0.125f32);
/// ```
#[doc(alias = "printf", alias = "println")]
#[macro_export]
macro_rules! kprintln {
    () => {
        $crate::kprintln!("")
    };
    ($($argument:tt)+) => {
        $crate::__private::print_line(::core::format_args!($($argument)+))
    };
}

/// What [`kprintln!`] calls.
#[inline]
pub fn print_line(line: Arguments<'_>) {
    crate::intrinsics::print_line(line);
}
