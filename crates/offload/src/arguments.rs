//! What a launch may pass for each kind of parameter.
//!
//! The hidden methods mention types that only this crate can name, which seals both traits.

use offload_kernel::signature::{In, Out, Parameter, RawSlice, Signature};

use crate::Buffer;
use crate::buffer::Memory;

/// What a launch may pass for a kernel's parameter `P`.
///
/// | In the kernel | `P` | At the launch |
/// |---|---|---|
/// | `&[T]` | [`In<T>`] | `&Buffer<T>` |
/// | `&[Slot<T>]` | [`Out<T>`] | `&mut Buffer<T>` |
/// | `T` | `T` | `T` |
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{P}`, and the launch passes `{Self}`",
    label = "wrong argument",
    note = "`In<T>` is a kernel's `&[T]` and takes `&Buffer<T>`",
    note = "`Out<T>` is a kernel's `&[Slot<T>]` and takes `&mut Buffer<T>`"
)]
pub trait Argument<P: Parameter> {
    #[doc(hidden)]
    fn field(&self) -> P::Field;

    #[doc(hidden)]
    fn access(&mut self) -> Access<'_>;
}

/// A tuple with one [`Argument`] for each parameter of the signature `S`.
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{S}`, and the launch passes `{Self}`",
    label = "expected a tuple with one argument for each parameter",
    note = "one argument is written `(x,)`, and none `()`"
)]
pub trait Arguments<S: Signature> {
    #[doc(hidden)]
    fn fields(&self) -> S::Fields;

    #[doc(hidden)]
    fn accesses(&mut self) -> impl AsMut<[Access<'_>]>;
}

/// The device memory behind one argument.
pub struct Access<'a>(pub(crate) Use<'a>);

pub(crate) enum Use<'a> {
    None,
    Read(&'a Memory),
    Write(&'a mut Memory),
}

#[diagnostic::do_not_recommend]
impl<T: Copy> Argument<T> for T {
    #[inline]
    fn field(&self) -> T {
        *self
    }

    #[inline]
    fn access(&mut self) -> Access<'_> {
        Access(Use::None)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Argument<In<T>> for &Buffer<T> {
    #[inline]
    fn field(&self) -> RawSlice {
        raw_slice(self)
    }

    #[inline]
    fn access(&mut self) -> Access<'_> {
        Access(Use::Read(&self.memory))
    }
}

#[diagnostic::do_not_recommend]
impl<T> Argument<Out<T>> for &mut Buffer<T> {
    #[inline]
    fn field(&self) -> RawSlice {
        raw_slice(self)
    }

    #[inline]
    fn access(&mut self) -> Access<'_> {
        Access(Use::Write(&mut self.memory))
    }
}

#[inline]
fn raw_slice<T>(buffer: &Buffer<T>) -> RawSlice {
    RawSlice::new(buffer.memory.allocation.address().0, buffer.len() as u64)
}

/// Implements [`Arguments`] for the tuple so far, then for each longer one.
macro_rules! tuples {
    ([$($A:ident $P:ident $index:tt)*] $($rest:tt)*) => {
        impl<$($P: Parameter, $A: Argument<$P>),*> Arguments<($($P,)*)> for ($($A,)*) {
            #[inline]
            #[allow(clippy::unused_unit, reason = "the empty tuple")]
            fn fields(&self) -> ($($P::Field,)*) {
                ($(self.$index.field(),)*)
            }

            #[inline]
            fn accesses(&mut self) -> impl AsMut<[Access<'_>]> {
                [$(self.$index.access()),*]
            }
        }
        tuples!(@grow [$($A $P $index)*] $($rest)*);
    };
    (@grow [$($done:tt)*] $A:ident $P:ident $index:tt $($rest:tt)*) => {
        tuples!([$($done)* $A $P $index] $($rest)*);
    };
    (@grow $done:tt) => {};
}

tuples! {
    []
    A0 P0 0 A1 P1 1 A2 P2 2 A3 P3 3 A4 P4 4 A5 P5 5 A6 P6 6 A7 P7 7
    A8 P8 8 A9 P9 9 A10 P10 10 A11 P11 11 A12 P12 12 A13 P13 13 A14 P14 14 A15 P15 15
    A16 P16 16 A17 P17 17 A18 P18 18 A19 P19 19 A20 P20 20 A21 P21 21 A22 P22 22 A23 P23 23
    A24 P24 24 A25 P25 25 A26 P26 26 A27 P27 27 A28 P28 28 A29 P29 29 A30 P30 30 A31 P31 31
}
