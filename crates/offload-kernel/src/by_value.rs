//! The types that a kernel can take by value.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::mem::offset_of;

use bytemuck::Pod;

/// A type that a kernel can take by value: any [`Pod`] type, `bool`, `char`, a raw pointer, a struct or
/// an enum that [derives](macro@crate::ByValue) this trait, or an array, an `Option` or a tuple of up to 12 of those.
///
/// `Why` is always inferred. It only keeps the implementation for `Pod` apart from the others.
///
/// # Safety
///
/// A copy of a value's bytes must be valid on any device, so the type holds no references and no
/// function pointers. Use the derive, which checks that.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}` by value",
    label = "not plain data",
    note = "by value go `bytemuck::Pod` types, `bool`, `char`, raw pointers, types with `#[derive(ByValue)]`, \
            and arrays, `Option`s and tuples of those",
    note = "a parameter that borrows buffers must show that with `&` or `'_`, as in `&[T]` or `Slice2<'_, T>`"
)]
pub unsafe trait ByValue<Why>: Copy + 'static {
    /// A digest of the layout, or 0 if only the size and the alignment are known.
    #[doc(hidden)]
    const FINGERPRINT: u64;
}

/// Why a [`Pod`] type is [`ByValue`].
#[derive(Debug)]
pub enum Plain {}

/// Why any other type is [`ByValue`]. `Parts` says why the types in it are, if it is generic.
#[derive(Debug)]
pub struct Structured<Parts = ()>(PhantomData<Parts>);

// SAFETY: any bytes are a valid `T`.
#[diagnostic::do_not_recommend]
unsafe impl<T: Pod> ByValue<Plain> for T {
    const FINGERPRINT: u64 = 0;
}

// SAFETY: it is 0 or 1 everywhere.
#[diagnostic::do_not_recommend]
unsafe impl ByValue<Structured> for bool {
    const FINGERPRINT: u64 = Fingerprint::of("bool").finish();
}

// SAFETY: it is a Unicode scalar value everywhere.
#[diagnostic::do_not_recommend]
unsafe impl ByValue<Structured> for char {
    const FINGERPRINT: u64 = Fingerprint::of("char").finish();
}

// SAFETY: any address is a valid raw pointer, and only unsafe code can follow it.
#[diagnostic::do_not_recommend]
unsafe impl<T: 'static> ByValue<Structured> for *const T {
    const FINGERPRINT: u64 = Fingerprint::of("pointer").layout::<T>().finish();
}

// SAFETY: as for `*const T`.
#[diagnostic::do_not_recommend]
unsafe impl<T: 'static> ByValue<Structured> for *mut T {
    const FINGERPRINT: u64 = <*const T as ByValue<Structured>>::FINGERPRINT;
}

// SAFETY: an array holds only its elements.
#[diagnostic::do_not_recommend]
unsafe impl<T: ByValue<Structured<Why>>, Why, const N: usize> ByValue<Structured<Why>> for [T; N] {
    const FINGERPRINT: u64 =
        Fingerprint::of("array").number(N as u64).field::<T, _>("", 0).finish();
}

// SAFETY: it holds only a `T`, whose layout decides its own.
#[diagnostic::do_not_recommend]
unsafe impl<T: ByValue<Why>, Why> ByValue<Structured<Why>> for Option<T> {
    const FINGERPRINT: u64 = Fingerprint::of("option").field::<T, _>("", 0).finish();
}

/// Implements the trait for each tuple that is longer than the one so far.
macro_rules! tuples {
    ([$($done:tt)*] $T:ident $Why:ident $index:tt $($rest:tt)*) => {
        tuples!(@one $($done)* $T $Why $index);
        tuples!([$($done)* $T $Why $index] $($rest)*);
    };
    ($done:tt) => {};
    (@one $($T:ident $Why:ident $index:tt)*) => {
        // SAFETY: a tuple holds only its fields.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($T: ByValue<$Why>, $Why),*> ByValue<Structured<($($Why,)*)>> for ($($T,)*) {
            const FINGERPRINT: u64 =
                Fingerprint::of("tuple")$(.field::<$T, _>("", offset_of!(Self, $index)))*.finish();
        }
    };
}

tuples! {
    []
    T0 W0 0 T1 W1 1 T2 W2 2 T3 W3 3 T4 W4 4 T5 W5 5
    T6 W6 6 T7 W7 7 T8 W8 8 T9 W9 9 T10 W10 10 T11 W11 11
}

/// An FNV-1a digest of a layout, to tell when the host and device builds disagree about a type.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// Starts the digest of one kind of type.
    pub const fn of(kind: &str) -> Self {
        Self(0xcbf2_9ce4_8422_2325).text(kind)
    }

    /// Adds a field.
    pub const fn field<T: ByValue<Why>, Why>(self, name: &str, offset: usize) -> Self {
        self.text(name).number(offset as u64).layout::<T>().number(T::FINGERPRINT)
    }

    /// Starts a variant of an enum. Rust does not tell where its fields are, but one compiler puts them
    /// in the same places whenever the `repr`, the variants and the fields are the same.
    pub const fn variant(self, name: &str, discriminant: i128) -> Self {
        self.text(name).bytes(&discriminant.to_le_bytes())
    }

    /// The digest.
    pub const fn finish(self) -> u64 {
        self.0
    }

    const fn layout<T>(self) -> Self {
        self.number(size_of::<T>() as u64).number(align_of::<T>() as u64)
    }

    const fn text(self, text: &str) -> Self {
        self.number(text.len() as u64).bytes(text.as_bytes())
    }

    const fn number(self, number: u64) -> Self {
        self.bytes(&number.to_le_bytes())
    }

    const fn bytes(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            bytes = rest;
        }
        self
    }
}
