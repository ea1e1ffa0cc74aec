//! Kernels that are generic over which buffers they take.

#![allow(unsafe_code)]

use core::convert::Infallible;
use core::marker::PhantomData;

use bytemuck::Pod;

use super::borrowed::{Borrowed, Describer};
use super::{Fields, In, Out, Param, Parameter, Strided, sealed};
use crate::{Slice2, Slice3, Slot};

/// Stands for a tuple of up to eight parameters that borrow buffers. It has no values.
///
/// `S` is the tuple of what stands for each, and a launch passes the tuple of their arguments.
#[derive(Debug)]
pub struct Tuple<S>(Infallible, PhantomData<fn(S) -> S>);

/// What stands for slices of [`Pod`] elements: [`In`], [`Out`], a [`Strided`] one, or a [`Tuple`] of any of those.
///
/// With it a kernel's caller chooses the buffers that a closure gets:
///
/// ```ignore
/// #[kernel]
/// pub fn tabulate<B: Buffers, F: Fn(usize, Lent<'_, B>) -> f32>(f: F, tables: Lent<'_, B>, out: &[Slot<f32>]) {
///     grid::stride(out.len()).for_each(|i| out[i].set(f(i, tables)));
/// }
/// ```
pub trait Buffers: Parameter + Sized + 'static {
    /// The elements of its buffer. A tuple has `()`.
    type Element: Pod;
    /// The kernel's parameter.
    type Slices<'a>: Borrowed<'a, Marker = Self, Value = Self::Element> + Copy;
}

/// The parameter that `B` stands for, such as `(&[f32], &[Slot<u32>])` for `Tuple<(In<f32>, Out<u32>)>`.
pub type Lent<'a, B> = <B as Buffers>::Slices<'a>;

macro_rules! slices {
    ($($Marker:ty => $Slices:ty;)*) => {$(
        impl<T: Pod> Buffers for $Marker {
            type Element = T;
            type Slices<'a> = $Slices;
        }
    )*};
}

slices! {
    In<T> => &'a [T];
    Out<T> => &'a [Slot<T>];
    Strided<In<T>, 2> => Slice2<'a, T>;
    Strided<Out<T>, 2> => Slice2<'a, Slot<T>>;
    Strided<In<T>, 3> => Slice3<'a, T>;
    Strided<Out<T>, 3> => Slice3<'a, Slot<T>>;
}

impl<S> sealed::Parameter for Tuple<S> {}

macro_rules! tuples {
    ($(($($P:ident $index:tt)*))*) => {$(
        impl<$($P: Parameter),*> Parameter for Tuple<($($P,)*)> {
            type Field = <($($P::Field,)*) as Fields>::Arguments;
        }

        impl<$($P: Buffers),*> Buffers for Tuple<($($P,)*)> {
            type Element = ();
            type Slices<'a> = ($($P::Slices<'a>,)*);
        }

        // SAFETY: the field is a `repr(C)` struct of the members' fields, and any bytes are valid for their elements.
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple")]
        unsafe impl<'a, $($P: Borrowed<'a, Value: Pod>),*> Borrowed<'a> for ($($P,)*) {
            type Marker = Tuple<($($P::Marker,)*)>;
            type Value = ();
            const PARAM: Param = Param::of_parts::<Self, <Self::Marker as Parameter>::Field>(
                const { &Param::in_order([$($P::PARAM.named(stringify!($index))),*]) },
            );

            #[inline]
            fn describe<D: Describer>(name: &'static str, offset: usize) {
                D::parts(name);
                $($P::describe::<D>(stringify!($index), offset.wrapping_add(const { Self::PARAM.parts()[$index].offset() }));)*
                D::end_parts();
            }

            #[inline]
            unsafe fn read(launch: &'a (), arguments: *const u8, offset: usize) -> Self {
                // SAFETY: the caller's promise.
                unsafe { ($($P::read(launch, arguments, offset.wrapping_add(const { Self::PARAM.parts()[$index].offset() })),)*) }
            }
        }
    )*};
}

tuples! {
    ()
    (P0 0)
    (P0 0 P1 1)
    (P0 0 P1 1 P2 2)
    (P0 0 P1 1 P2 2 P3 3)
    (P0 0 P1 1 P2 2 P3 3 P4 4)
    (P0 0 P1 1 P2 2 P3 3 P4 4 P5 5)
    (P0 0 P1 1 P2 2 P3 3 P4 4 P5 5 P6 6)
    (P0 0 P1 1 P2 2 P3 3 P4 4 P5 5 P6 6 P7 7)
}
