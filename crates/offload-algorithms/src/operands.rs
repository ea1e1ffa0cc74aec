//! The buffers that a closure names at the call.

use offload::{Argument, Buffer, In, Out, Pod, Shaped, Strided, Tuple, View, ViewMut};
use offload_kernel::signature::Buffers;

/// What stands for buffers that a kernel only reads.
pub trait ReadOnly: Buffers {
    /// What a launch passes for them.
    type Views<'a>: Argument<Self> + Copy;
}

/// Buffers that a closure reads: a `&Buffer`, a view, a shaped one of those, or a tuple of up to eight.
///
/// The closure gets a `&[T]`, a `Slice2`, a `Slice3` or a tuple of those.
#[diagnostic::on_unimplemented(
    message = "this closure cannot be given `{Self}`",
    label = "not a `&Buffer`, a `View` or a tuple of those",
    note = "only `for_each_with` takes buffers to be written"
)]
pub trait Inputs<'a> {
    /// What stands for them in a kernel's signature.
    type Buffers: ReadOnly;

    #[doc(hidden)]
    fn into_views(self) -> <Self::Buffers as ReadOnly>::Views<'a>;
}

/// Buffers that a closure reads or writes: any [`Inputs`], a `&mut Buffer` or a `ViewMut`, or a tuple of up to eight.
///
/// The closure gets a `&[Slot<T>]` for each that it may write.
#[diagnostic::on_unimplemented(
    message = "this closure cannot be given `{Self}`",
    label = "not a reference to a `Buffer`, a view or a tuple of those"
)]
pub trait Operands {
    /// What stands for them in a kernel's signature.
    type Buffers: Buffers;

    #[doc(hidden)]
    fn into_argument(self) -> impl Argument<Self::Buffers>;
}

impl<T: Pod> ReadOnly for In<T> {
    type Views<'a> = View<'a, T>;
}

macro_rules! operands {
    ($($Buffers:ty: $($Operand:ty),*;)*) => {$($(
        impl<'a, T: Pod> Operands for $Operand {
            type Buffers = $Buffers;

            fn into_argument(self) -> impl Argument<$Buffers> {
                self
            }
        }
    )*)*};
}

operands! {
    In<T>: &'a Buffer<T>, View<'a, T>, &'a View<'_, T>, &'a ViewMut<'_, T>;
    Out<T>: &'a mut Buffer<T>, ViewMut<'a, T>, &'a mut ViewMut<'_, T>;
}

macro_rules! flat_inputs {
    ($($Input:ty),*) => {$(
        impl<'a, 'own: 'a, T: Pod> Inputs<'a> for $Input {
            type Buffers = In<T>;

            fn into_views(self) -> View<'a, T> {
                self.into()
            }
        }
    )*};
}

flat_inputs!(&'own Buffer<T>, View<'own, T>, &'own View<'_, T>, &'own ViewMut<'_, T>);

macro_rules! shaped {
    ($($N:literal)*) => {$(
        operands! {
            Strided<In<T>, $N>: &'a Shaped<Buffer<T>, $N>, Shaped<View<'a, T>, $N>;
            Strided<Out<T>, $N>: &'a mut Shaped<Buffer<T>, $N>, Shaped<ViewMut<'a, T>, $N>;
        }

        impl<T: Pod> ReadOnly for Strided<In<T>, $N> {
            type Views<'a> = Shaped<View<'a, T>, $N>;
        }

        impl<'a, 'own: 'a, T: Pod> Inputs<'a> for Shaped<View<'own, T>, $N> {
            type Buffers = Strided<In<T>, $N>;

            fn into_views(self) -> Shaped<View<'a, T>, $N> {
                self
            }
        }

        impl<'a, 'own: 'a, T: Pod> Inputs<'a> for &'own Shaped<Buffer<T>, $N> {
            type Buffers = Strided<In<T>, $N>;

            fn into_views(self) -> Shaped<View<'a, T>, $N> {
                self.region(self.shape().map(|len| 0..len)).expect("the whole is a region")
            }
        }
    )*};
}

shaped!(2 3);

macro_rules! tuples {
    ($(($($T:ident $index:tt)*))*) => {$(
        impl<$($T: ReadOnly),*> ReadOnly for Tuple<($($T,)*)> {
            type Views<'a> = ($($T::Views<'a>,)*);
        }

        #[allow(clippy::unused_unit, reason = "the empty tuple")]
        impl<'a, $($T: Inputs<'a>),*> Inputs<'a> for ($($T,)*) {
            type Buffers = Tuple<($($T::Buffers,)*)>;

            fn into_views(self) -> <Self::Buffers as ReadOnly>::Views<'a> {
                ($(self.$index.into_views(),)*)
            }
        }

        #[allow(clippy::unused_unit, reason = "the empty tuple")]
        impl<$($T: Operands),*> Operands for ($($T,)*) {
            type Buffers = Tuple<($($T::Buffers,)*)>;

            fn into_argument(self) -> impl Argument<Self::Buffers> {
                ($(self.$index.into_argument(),)*)
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
