//! What a launch may pass for each kind of parameter.
//!
//! A launch trusts both traits to give the addresses of the buffers that they borrow. Each is sealed
//! by a method whose result only this crate can name: `Passed`, and `Seal`.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::slice;

use offload_kernel::signature::{Fields, In, Out, Parameter, RawSlice, Signature};

use crate::handles::buffer::{Buffer, View, ViewMut};
use crate::memory::allocation::Use;
use crate::ordering::history::Span;

/// What a launch may pass for a kernel's parameter `P`.
///
/// | In the kernel | `P` | At the launch |
/// |---|---|---|
/// | `&[T]` | [`In<T>`] | `&Buffer<T>` or a [`View`] |
/// | `&[Slot<T>]` | [`Out<T>`] | `&mut Buffer<T>` or a [`ViewMut`] |
/// | `*const T` | `*const T` | A pointer, or as for `&[T]` |
/// | `*mut T` | `*mut T` | A pointer, or as for `&[Slot<T>]` |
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
    fn pass(&mut self) -> Passed<'_>;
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
    fn passed(&mut self) -> impl AsRef<[Passed<'_>]>;

    #[doc(hidden)]
    fn seal() -> Seal;
}

/// Seals [`Arguments`]. `passed` does not: an `impl Trait` can be met without naming what is in it.
pub struct Seal(());

/// The device memory behind one argument.
pub struct Passed<'a>(pub(crate) Option<Use<'a>>);

impl<'a> Passed<'a> {
    /// It is copied field by field, because a copy of fresh padding stalls the processor.
    #[inline]
    pub(crate) fn used(&self) -> Option<Use<'a>> {
        let &Use { allocation, span: Span { start, end, writes } } = self.0.as_ref()?;
        Some(Use { allocation, span: Span { start, end, writes } })
    }
}

#[diagnostic::do_not_recommend]
impl<T: Copy> Argument<T> for T {
    #[inline]
    fn field(&self) -> T {
        *self
    }

    #[inline]
    fn pass(&mut self) -> Passed<'_> {
        Passed(None)
    }
}

/// Lets each type be passed for a slice parameter and for a pointer.
macro_rules! buffers {
    ($($slice:ty, $pointer:ty: $argument:ty => |$this:ident| $used:expr;)*) => {$(
        buffers!(@for $slice, $argument, $this, $used, RawSlice::new($this.as_ptr() as u64, $this.len() as u64));
        buffers!(@for $pointer, $argument, $this, $used, $this.as_ptr() as $pointer);
    )*};
    (@for $parameter:ty, $argument:ty, $this:ident, $used:expr, $field:expr) => {
        #[diagnostic::do_not_recommend]
        impl<T> Argument<$parameter> for $argument {
            #[inline]
            fn field(&self) -> <$parameter as Parameter>::Field {
                let $this = self;
                $field
            }

            #[inline]
            fn pass(&mut self) -> Passed<'_> {
                let $this = self;
                Passed(Some($used))
            }
        }
    };
}

buffers! {
    In<T>, *const T: &Buffer<T> => |buffer| buffer.view().reading();
    In<T>, *const T: View<'_, T> => |view| view.reading();
    In<T>, *const T: &View<'_, T> => |view| view.reading();
    In<T>, *const T: &ViewMut<'_, T> => |view| View::from(*view).reading();
    Out<T>, *mut T: &mut Buffer<T> => |buffer| buffer.view_mut().writing();
    Out<T>, *mut T: ViewMut<'_, T> => |view| ViewMut::from(view).writing();
    Out<T>, *mut T: &mut ViewMut<'_, T> => |view| ViewMut::from(&mut **view).writing();
}

/// The size of an argument struct without its tail padding, which CUDA refuses.
#[inline]
pub(crate) const fn unpadded_bytes<F: Fields>() -> usize {
    match (F::OFFSETS.last(), F::SIZES.last()) {
        (Some(offset), Some(size)) => *offset + *size,
        _ => 0,
    }
}

#[inline]
pub(crate) fn bytes_of<F: Fields>(packed: &F::Arguments) -> &[MaybeUninit<u8>] {
    // SAFETY: these are bytes of `packed`, and `MaybeUninit` allows for its padding.
    unsafe { slice::from_raw_parts((&raw const *packed).cast(), const { unpadded_bytes::<F>() }) }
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
            fn passed(&mut self) -> impl AsRef<[Passed<'_>]> {
                [$(self.$index.pass()),*]
            }

            fn seal() -> Seal {
                Seal(())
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
