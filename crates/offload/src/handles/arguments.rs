//! What a launch may pass for each kind of parameter.
//!
//! A launch trusts both traits to give the addresses of the buffers that they borrow. Each is sealed
//! by a method whose result only this crate can name.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use offload_kernel::__private::{Lend, Struct};
use offload_kernel::signature::{Fields, In, Named, Optional, Out, Parameter, Signature, Strided};
use offload_kernel::signature::{Layout, RawOptional, RawSlice, RawStrided, Tuple};

use crate::handles::buffer::holder::{Holder, HolderMut};
use crate::handles::buffer::shaped::Shaped;
use crate::handles::buffer::{Buffer, View, ViewMut};
use crate::memory::allocation::Use;
use crate::ordering::history::Span;

/// What a launch may pass for a kernel's parameter `P`.
///
/// | In the kernel | `P` | At the launch |
/// |---|---|---|
/// | `&[T]` | [`In<T>`] | `&Buffer<T>` or a [`View`] |
/// | `&[Slot<T>]` | [`Out<T>`] | `&mut Buffer<T>` or a [`ViewMut`] |
/// | `Option<&[T]>` | [`Optional`] | `Option<&Buffer<T>>`, or a reference to an `Option` of a buffer or a view |
/// | `Option<&[Slot<T>]>` | [`Optional`] | The same, with `&mut` |
/// | `Slice2` or `Slice3` | [`Strided`] | A [`Shaped`] buffer or view, as for a slice |
/// | A struct `S` that derives `Parameter` | [`Named<S>`] | `&SArguments`, or `&mut` if the kernel writes a field |
/// | `Lent<'_, Tuple<(P, Q)>>` | [`Tuple<(P, Q)>`](Tuple) | A tuple of what goes for `P` and for `Q` |
/// | `*const T` | `*const T` | A pointer, or as for `&[T]` |
/// | `*mut T` | `*mut T` | A pointer, or as for `&[Slot<T>]` |
/// | `T` | `T` | `T` |
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{P}`, and the launch passes `{Self}`",
    label = "wrong argument",
    note = "`In<T>` is a kernel's `&[T]` and takes `&Buffer<T>`",
    note = "`Out<T>` is a kernel's `&[Slot<T>]` and takes `&mut Buffer<T>`",
    note = "`Optional` takes `Some` of one of those, or `None`, and `Strided` takes a `Shaped` buffer",
    note = "`Named` takes `&` or `&mut` of a struct, each of whose fields must suit the kernel's"
)]
pub trait Argument<P: Parameter> {
    #[doc(hidden)]
    fn split(self) -> (P::Field, impl Uses)
    where
        Self: Sized;

    /// Adds the bytes that stand for buffers, which have no padding, of a field at `offset`.
    #[doc(hidden)]
    fn buffer_bytes(offset: usize, found: &mut Vec<Range<usize>>) -> Seal
    where
        Self: Sized;
}

/// A tuple with one [`Argument`] for each parameter of the signature `S`.
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{S}`, and the launch passes `{Self}`",
    label = "expected a tuple with one argument for each parameter",
    note = "one argument is written `(x,)`, and none `()`"
)]
pub trait Arguments<S: Signature> {
    #[doc(hidden)]
    fn split_all(self) -> (S::Fields, impl Uses);

    #[doc(hidden)]
    fn all_buffer_bytes(offset: usize, found: &mut Vec<Range<usize>>) -> Seal;
}

/// Seals both traits. The other method does not: an `impl Trait` can be met with another's result.
pub struct Seal(());

/// The device memory behind one slice or pointer.
pub struct Passed<'a>(Option<Use<'a>>);

impl<'a> Passed<'a> {
    /// It is copied field by field, because a copy of fresh padding stalls the processor.
    #[inline]
    pub(crate) fn used(&self) -> Option<Use<'a>> {
        let &Use { allocation, span: Span { start, end, writes } } = self.0.as_ref()?;
        Some(Use { allocation, span: Span { start, end, writes } })
    }
}

/// The device memory behind some arguments. A launch reads it as one slice, since nested iterators do
/// not inline.
///
/// # Safety
///
/// The type must be laid out as an array of [`Passed`].
pub unsafe trait Uses: Sized {
    #[inline]
    fn all(&self) -> &[Passed<'_>] {
        let len = size_of::<Self>() / size_of::<Passed<'_>>();
        // SAFETY: the trait's promise. A borrow may be taken as shorter than it is.
        unsafe { slice::from_raw_parts((&raw const *self).cast(), len) }
    }
}

// SAFETY: it is one.
unsafe impl<const N: usize> Uses for [Passed<'_>; N] {}

#[diagnostic::do_not_recommend]
impl<T: Copy> Argument<T> for T {
    #[inline]
    fn split(self) -> (T, impl Uses) {
        (self, [] as [Passed<'_>; 0])
    }

    fn buffer_bytes(_: usize, _: &mut Vec<Range<usize>>) -> Seal {
        Seal(())
    }
}

/// The address and the length of some elements, and the use that is made of them.
type Elements<'a> = (RawSlice, Use<'a>);

#[inline]
fn reading<T>(view: View<'_, T>) -> Elements<'_> {
    (RawSlice::new(view.as_ptr() as u64, view.len() as u64), view.reading())
}

#[inline]
fn writing<T>(view: ViewMut<'_, T>) -> Elements<'_> {
    (RawSlice::new(view.as_ptr() as u64, view.len() as u64), view.writing())
}

#[inline]
fn slice((slice, used): Elements<'_>) -> (RawSlice, Option<Use<'_>>) {
    (slice, Some(used))
}

#[inline]
fn pointer<T>((_, used): Elements<'_>) -> (*mut T, Option<Use<'_>>) {
    (std::ptr::with_exposed_provenance_mut(used.address().0 as usize), Some(used))
}

#[inline]
fn optional(elements: Option<Elements<'_>>) -> (RawOptional, Option<Use<'_>>) {
    let (slice, used) = elements.unzip();
    (RawOptional::new(slice), used)
}

#[inline]
fn strided<const N: usize>(
    layout: Layout<N>,
    (slice, used): Elements<'_>,
) -> (RawStrided<N>, Option<Use<'_>>) {
    (RawStrided { slice, layout }, Some(used))
}

/// Each row is an implementation for a parameter that stands for one buffer, in the first `$Buffer` of its field.
macro_rules! buffers {
    ($($Buffer:ty {$([$($generics:tt)*] $P:ty: $argument:ty => |$this:ident| $split:expr;)*})*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> Argument<$P> for $argument {
            #[inline]
            fn split(self) -> (<$P as Parameter>::Field, impl Uses) {
                let $this = self;
                let (field, used) = $split;
                (field as _, [Passed(used)])
            }

            fn buffer_bytes(offset: usize, found: &mut Vec<Range<usize>>) -> Seal {
                found.push(offset..offset + size_of::<$Buffer>());
                Seal(())
            }
        }
    )*)*};
}

buffers! {
    RawSlice {
        [] In<T>: View<'_, T> => |view| slice(reading(view));
        [H: Holder<Element = T, Layout = ()>] In<T>: &H => |it| slice(reading(it.elements()));
        [H: Holder<Element = T, Layout = ()>] In<T>: &mut H => |it| slice(reading(H::elements(it)));
        [] Out<T>: ViewMut<'_, T> => |view| slice(writing(view));
        [H: HolderMut<Element = T, Layout = ()>] Out<T>: &mut H => |it| slice(writing(it.elements_mut()));

        // Only one `Option` goes by value, so that `None` needs no type.
        [] Optional<In<T>>: Option<&Buffer<T>> => |it| optional(it.map(Buffer::view).map(reading));
        [] Optional<Out<T>>: Option<&mut Buffer<T>> => |it| optional(it.map(Buffer::view_mut).map(writing));
        [H: Holder<Element = T, Layout = ()>] Optional<In<T>>: &Option<H>
            => |it| optional(it.as_ref().map(H::elements).map(reading));
        [H: Holder<Element = T, Layout = ()>] Optional<In<T>>: &mut Option<H>
            => |it| optional(Option::as_ref(it).map(H::elements).map(reading));
        [H: HolderMut<Element = T, Layout = ()>] Optional<Out<T>>: &mut Option<H>
            => |it| optional(it.as_mut().map(H::elements_mut).map(writing));
    }
    RawStrided<N> {
        [const N: usize] Strided<In<T>, N>: Shaped<View<'_, T>, N> => |it| strided(it.layout, reading(it.elements));
        [H: Holder<Element = T, Layout = Layout<N>>, const N: usize] Strided<In<T>, N>: &H
            => |it| strided(it.layout(), reading(it.elements()));
        [H: Holder<Element = T, Layout = Layout<N>>, const N: usize] Strided<In<T>, N>: &mut H
            => |it| strided(it.layout(), reading(H::elements(it)));
        [const N: usize] Strided<Out<T>, N>: Shaped<ViewMut<'_, T>, N> => |it| strided(it.layout, writing(it.elements));
        [H: HolderMut<Element = T, Layout = Layout<N>>, const N: usize] Strided<Out<T>, N>: &mut H
            => |it| strided(it.layout(), writing(it.elements_mut()));
    }
    *const T {
        [] *const T: View<'_, T> => |view| pointer::<T>(reading(view));
        [H: Holder<Element = T, Layout = ()>] *const T: &H => |it| pointer::<T>(reading(it.elements()));
        [] *mut T: ViewMut<'_, T> => |view| pointer::<T>(writing(view));
        [H: HolderMut<Element = T, Layout = ()>] *mut T: &mut H => |it| pointer::<T>(writing(it.elements_mut()));
    }
}

/// A struct goes as the tuple of its fields. It goes by reference, or this would overlap with values.
macro_rules! structs {
    ($($argument:ty: $Tuple:ident $lend:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, S: Struct, A: Lend<S>> Argument<Named<S>> for $argument
        where
            A::$Tuple<'a>: Arguments<S::Markers>,
        {
            #[inline]
            fn split(self) -> (S::Field, impl Uses) {
                let (fields, uses) = A::$lend(self).split_all();
                (S::pack(fields), uses)
            }

            fn buffer_bytes(offset: usize, found: &mut Vec<Range<usize>>) -> Seal {
                A::$Tuple::<'a>::all_buffer_bytes(offset, found)
            }
        }
    )*};
}

structs! {
    &'a A: Shared lend;
    &'a mut A: Exclusive lend_mut;
}

/// A tuple of buffers goes as a launch's whole arguments do.
macro_rules! tuples_of_buffers {
    ($(($($A:ident $P:ident)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($P: Parameter, $A: Argument<$P>),*> Argument<Tuple<($($P,)*)>> for ($($A,)*) {
            #[inline]
            fn split(self) -> (<Tuple<($($P,)*)> as Parameter>::Field, impl Uses) {
                let (fields, uses) = Arguments::<($($P,)*)>::split_all(self);
                (fields.pack(), uses)
            }

            fn buffer_bytes(offset: usize, found: &mut Vec<Range<usize>>) -> Seal {
                <Self as Arguments<($($P,)*)>>::all_buffer_bytes(offset, found)
            }
        }
    )*};
}

tuples_of_buffers! {
    ()
    (A0 P0)
    (A0 P0 A1 P1)
    (A0 P0 A1 P1 A2 P2)
    (A0 P0 A1 P1 A2 P2 A3 P3)
    (A0 P0 A1 P1 A2 P2 A3 P3 A4 P4)
    (A0 P0 A1 P1 A2 P2 A3 P3 A4 P4 A5 P5)
    (A0 P0 A1 P1 A2 P2 A3 P3 A4 P4 A5 P5 A6 P6)
    (A0 P0 A1 P1 A2 P2 A3 P3 A4 P4 A5 P5 A6 P6 A7 P7)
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
            #[allow(non_snake_case, reason = "the variables are named after their types")]
            fn split_all(self) -> (($($P::Field,)*), impl Uses) {
                #[repr(C)]
                struct All<$($A),*>([Passed<'static>; 0], $($A),*);
                // SAFETY: arrays of one type have no padding between them.
                unsafe impl<$($A: Uses),*> Uses for All<$($A),*> {}

                $(let ($P, $A) = self.$index.split();)*
                (($($P,)*), All([], $($A),*))
            }

            #[allow(unused_variables, reason = "the empty tuple")]
            fn all_buffer_bytes(offset: usize, found: &mut Vec<Range<usize>>) -> Seal {
                let offsets = <<($($P,)*) as Signature>::Fields as Fields>::OFFSETS;
                $($A::buffer_bytes(offset + offsets[$index], found);)*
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
