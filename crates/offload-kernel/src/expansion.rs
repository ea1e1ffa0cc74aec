//! What `#[kernel]` and `#[global]` expand to, at compile time.

#![allow(unsafe_code)]

use bytemuck::Pod;

use crate::Slot;
use crate::signature::{
    Fields, In, MAX_ALIGN, MAX_ARGUMENT_BYTES, MAX_BLOCK_THREADS, Out, Param, ParamKind,
};

/// The `E` of a kernel's `&[E]` parameter.
///
/// # Safety
///
/// A buffer that a launch may pass for `Marker` is a valid `[Self]`, of `Value`s, passed as `KIND`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a slice of `{Self}`",
    label = "not `T` or `Slot<T>` where `T: bytemuck::Pod`",
    note = "derive `bytemuck::Pod` for a `#[repr(C)]` struct that has no padding"
)]
pub unsafe trait Element {
    /// The buffer's element type.
    type Value;
    /// What stands for the parameter in a signature.
    type Marker;
    /// How the parameter is passed.
    const KIND: ParamKind;
}

// SAFETY: `In<T>` takes a buffer of `T` that nothing writes.
#[diagnostic::do_not_recommend]
unsafe impl<T: Pod> Element for T {
    type Value = T;
    type Marker = In<T>;
    const KIND: ParamKind = ParamKind::Slice;
}

// SAFETY: `Out<T>` takes a writable buffer of `T`, whose layout a `Slot<T>` has.
#[diagnostic::do_not_recommend]
unsafe impl<T: Pod> Element for Slot<T> {
    type Value = T;
    type Marker = Out<T>;
    const KIND: ParamKind = ParamKind::Slots;
}

/// The expression that a `static` item starts as. Only rustc's own parser can take it from the
/// item and keep the meaning of the `macro_rules!` fragments in it.
#[doc(hidden)]
#[macro_export]
macro_rules! __offload_value_of_static {
    ($(#[$attribute:meta])* $visibility:vis static $name:ident: $ty:ty = $value:expr;) => {
        $value
    };
}

/// Checks a declared block.
#[track_caller]
pub const fn block_shape(x: usize, y: usize, z: usize) -> [u32; 3] {
    let threads = x.saturating_mul(y).saturating_mul(z);
    assert!(threads >= 1 && threads <= MAX_BLOCK_THREADS, "a block has from 1 to 1024 threads");
    [x as u32, y as u32, z as u32]
}

/// Checks that every device can take the parameters, whose argument struct holds `F`.
#[track_caller]
pub const fn check_limits<F: Fields>(mut params: &[Param]) {
    while let [param, rest @ ..] = params {
        assert!(
            param.align() <= MAX_ALIGN,
            "a kernel's parameters and their elements are aligned to at most 256 bytes"
        );
        params = rest;
    }
    assert!(
        size_of::<F::Arguments>() <= MAX_ARGUMENT_BYTES,
        "a kernel's parameters take at most 4064 bytes: pass large data in a buffer"
    );
}

/// Whether `text` is in `list`.
pub const fn is_one_of(text: &str, mut list: &[&str]) -> bool {
    while let [first, rest @ ..] = list {
        if same_bytes(text.as_bytes(), first.as_bytes()) {
            return true;
        }
        list = rest;
    }
    false
}

const fn same_bytes(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([l, left_rest @ ..], [r, right_rest @ ..]) = (left, right) {
        if *l != *r {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
