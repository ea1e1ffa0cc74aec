//! Kernel signatures as types, and the argument struct of each.
//!
//! The signature of `fn(a: f32, x: &[f32], y: &[Slot<f32>])` is `(f32, In<f32>, Out<f32>)`. Write
//! one to name a loaded kernel's type. The rest of this module is for runtimes.

mod arguments;
mod param;

use core::convert::Infallible;
use core::marker::PhantomData;

pub use arguments::{Fields, Signature};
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

/// A member of a [`Signature`]: [`In`], [`Out`] or a value's own type.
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

mod sealed {
    pub trait Parameter {}
    impl<T: Copy> Parameter for T {}
    impl<T> Parameter for super::In<T> {}
    impl<T> Parameter for super::Out<T> {}

    pub trait Tuple {}
}
