//! The types that a kernel can take by value.

#![allow(unsafe_code)]

use bytemuck::Pod;

/// A type that a kernel can take by value: any [`Pod`] type, `bool`, a raw pointer, a struct that
/// [derives](macro@crate::ByValue) this trait, or an array of one of those.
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
    note = "by value go `bytemuck::Pod` types, `bool`, raw pointers and structs with `#[derive(ByValue)]`",
    note = "a buffer is `&[T]` or `&[Slot<T>]`, written out in the kernel's signature"
)]
pub unsafe trait ByValue<Why>: Copy + 'static {
    /// A digest of the layout, or 0 if only the size and the alignment are known.
    #[doc(hidden)]
    const FINGERPRINT: u64;
}

/// Why a [`Pod`] type is [`ByValue`].
#[derive(Debug)]
pub enum Plain {}

/// Why any other type is [`ByValue`].
#[derive(Debug)]
pub enum Structured {}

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
unsafe impl<T: ByValue<Structured>, const N: usize> ByValue<Structured> for [T; N] {
    const FINGERPRINT: u64 =
        Fingerprint::of("array").number(N as u64).field::<T, _>("", 0).finish();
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
