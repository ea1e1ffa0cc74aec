//! Kernel signatures as types, and the argument struct of each.
//!
//! The signature of `fn(a: f32, x: &[f32], y: &[Slot<f32>])` is `(f32, In<f32>, Out<f32>)`. Write
//! one to name a loaded kernel's type. The rest of this module is for runtimes.
//!
//! | In the kernel | In the signature |
//! |---|---|
//! | `&[T]`, `&[Slot<T>]` | [`In<T>`], [`Out<T>`] |
//! | `Option<&[T]>` | <code>[Optional]<In\<T>></code> |
//! | `Slice2<'_, Slot<T>>` | <code>[Strided]<Out\<T>, 2></code> |
//! | A struct `Csr<'_>` that derives [`Parameter`](macro@crate::Parameter) | <code>[Named]<Csr<'static>></code> |
//! | [`Lent<'_, B>`](Lent), in a kernel that is generic over its [`Buffers`] | `B` |
//! | Any other type | That type |

mod arguments;
pub(crate) mod borrowed;
mod lent;
mod param;

use core::convert::Infallible;
use core::marker::PhantomData;

pub use arguments::{Fields, Signature};
use borrowed::Struct;
pub use lent::{Buffers, Lent, Tuple};
pub use param::{Param, ParamKind};

/// The most threads in a block.
pub(crate) const MAX_BLOCK_THREADS: usize = 1024;
/// The largest argument struct in bytes.
pub(crate) const MAX_ARGUMENT_BYTES: usize = 4064;
/// The largest alignment of a parameter or of shared memory.
pub(crate) const MAX_ALIGN: usize = 256;

/// Stands for a `&[T]` parameter. It has no values.
#[derive(Debug)]
pub struct In<T>(Infallible, PhantomData<fn(T) -> T>);

/// Stands for a `&[Slot<T>]` parameter. It has no values.
#[derive(Debug)]
pub struct Out<T>(Infallible, PhantomData<fn(T) -> T>);

/// Stands for an `Option` of the slice that `P` stands for. It has no values.
#[derive(Debug)]
pub struct Optional<P>(Infallible, PhantomData<fn(P) -> P>);

/// Stands for a [`Slice2`](crate::Slice2) or a [`Slice3`](crate::Slice3) of the elements of `P`. It has
/// no values.
#[derive(Debug)]
pub struct Strided<P, const N: usize>(Infallible, PhantomData<fn(P) -> P>);

/// Stands for a struct `S` that derives [`Parameter`](macro@crate::Parameter). It has no values.
#[derive(Debug)]
pub struct Named<S>(Infallible, PhantomData<fn(S) -> S>);

/// A slice in an argument struct.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawSlice {
    pub(crate) address: u64,
    pub(crate) len: u64,
}

impl RawSlice {
    /// `len` elements at a device address, which must be aligned and not null even if `len` is 0.
    #[inline]
    pub const fn new(address: u64, len: u64) -> Self {
        Self { address, len }
    }
}

/// An optional slice in an argument struct.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RawOptional {
    slice: RawSlice,
    is_some: bool,
}

impl RawOptional {
    /// A slice, or else an empty one that suits any element.
    #[inline]
    pub fn new(slice: Option<RawSlice>) -> Self {
        let empty = RawSlice::new(MAX_ALIGN as u64, 0);
        Self { slice: slice.unwrap_or(empty), is_some: slice.is_some() }
    }
}

/// A slice of `N` dimensions in an argument struct. It has no padding.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RawStrided<const N: usize> {
    pub slice: RawSlice,
    pub layout: Layout<N>,
}

/// Where in a slice each row is. Every row, even an empty one, must be inside it.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Layout<const N: usize> {
    /// The outermost first.
    pub shape: [usize; N],
    /// In elements. The last is not used, since a row's elements are adjacent.
    pub strides: [usize; N],
}

/// A member of a [`Signature`]: a value's own type, or what [stands for](self) any other parameter.
pub trait Parameter: sealed::Parameter {
    /// What the argument struct holds for it.
    type Field: Copy;
}

impl<T: Copy> Parameter for T {
    type Field = T;
}

impl<T> Parameter for In<T> {
    type Field = RawSlice;
}

impl<T> Parameter for Out<T> {
    type Field = RawSlice;
}

impl<P> Parameter for Optional<P> {
    type Field = RawOptional;
}

impl<P, const N: usize> Parameter for Strided<P, N> {
    type Field = RawStrided<N>;
}

impl<S: Struct> Parameter for Named<S> {
    type Field = S::Field;
}

mod sealed {
    pub trait Parameter {}
    impl<T: Copy> Parameter for T {}
    impl<T> Parameter for super::In<T> {}
    impl<T> Parameter for super::Out<T> {}
    impl<P> Parameter for super::Optional<P> {}
    impl<P, const N: usize> Parameter for super::Strided<P, N> {}
    impl<S> Parameter for super::Named<S> {}

    pub trait Tuple {}
}
