//! The argument struct: a `repr(C)` struct with one field for each parameter.

use core::mem::offset_of;

use super::{Parameter, sealed};

/// A tuple of up to 32 [`Parameter`]s.
pub trait Signature: sealed::Tuple {
    /// The tuple of each parameter's [`Field`](Parameter::Field).
    type Fields: Fields + Copy;
}

/// A tuple that can be laid out as an argument struct.
///
/// ```
/// use offload_kernel::signature::{Fields, In, RawSlice, Signature};
///
/// type Scale = <(f32, In<f32>) as Signature>::Fields;
/// let fields: Scale = (2.0, RawSlice::new(0x1000, 8));
/// assert_eq!(Scale::OFFSETS, [0, 8]);
/// assert_eq!(size_of_val(&fields.pack()), 24);
/// ```
pub trait Fields: sealed::Tuple {
    /// The `repr(C)` struct of the same fields. Its padding is uninitialised.
    type Arguments;

    /// Where each field starts in the struct.
    const OFFSETS: &'static [usize];

    /// The size of each field.
    const SIZES: &'static [usize];

    /// Moves the fields into the struct.
    fn pack(self) -> Self::Arguments;
}

/// Implements both traits for the tuple so far, then for each longer one.
macro_rules! tuples {
    ([$($T:ident $index:tt)*] $($rest:tt)*) => {
        const _: () = {
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub struct Arguments<$($T),*>($($T),*);

            impl<$($T),*> sealed::Tuple for ($($T,)*) {}

            impl<$($T: Parameter),*> Signature for ($($T,)*) {
                type Fields = ($($T::Field,)*);
            }

            impl<$($T),*> Fields for ($($T,)*) {
                type Arguments = Arguments<$($T),*>;

                const OFFSETS: &'static [usize] = &[$(offset_of!(Self::Arguments, $index)),*];

                const SIZES: &'static [usize] = &[$(size_of::<$T>()),*];

                #[inline]
                fn pack(self) -> Self::Arguments {
                    Arguments($(self.$index),*)
                }
            }
        };
        tuples!(@grow [$($T $index)*] $($rest)*);
    };
    (@grow [$($done:tt)*] $T:ident $index:tt $($rest:tt)*) => {
        tuples!([$($done)* $T $index] $($rest)*);
    };
    (@grow $done:tt) => {};
}

tuples! {
    []
    P0 0 P1 1 P2 2 P3 3 P4 4 P5 5 P6 6 P7 7
    P8 8 P9 9 P10 10 P11 11 P12 12 P13 13 P14 14 P15 15
    P16 16 P17 17 P18 18 P19 19 P20 20 P21 21 P22 22 P23 23
    P24 24 P25 25 P26 26 P27 27 P28 28 P29 29 P30 30 P31 31
}
