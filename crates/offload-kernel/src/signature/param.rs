//! One parameter of a kernel, described at run time.

use core::any::type_name;
use core::fmt;

use super::RawSlice;
use crate::ByValue;
use crate::element::KernelElement;

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParamKind {
    // The compiler reads these numbers.
    /// By value.
    Value = 0,
    /// As `&[T]`.
    Slice = 1,
    /// As `&[Slot<T>]`.
    Slots = 2,
    /// As several [parts](Param::parts).
    Parts = 3,
}

/// One parameter of a kernel. For a slice, the type described is the `T` of `&[T]` or `&[Slot<T>]`.
#[derive(Clone, Copy)]
pub struct Param {
    name: &'static str,
    kind: ParamKind,
    offset: usize,
    size: usize,
    align: usize,
    fingerprint: u64,
    type_name: fn() -> &'static str,
    parts: &'static [Self],
}

impl Param {
    #[doc(hidden)]
    pub const fn value<T: ByValue<Why>, Why>() -> Self {
        Self::of_value::<T>(T::FINGERPRINT)
    }

    pub(crate) const fn of_value<T>(fingerprint: u64) -> Self {
        let (size, align, type_name) = (size_of::<T>(), align_of::<T>(), type_name::<T>);
        let kind = ParamKind::Value;
        Self { name: "", kind, offset: 0, size, align, fingerprint, type_name, parts: &[] }
    }

    pub(super) const fn slice<T>(kind: ParamKind) -> Self {
        Self { kind, ..Self::of_value::<T>(0) }
    }

    /// A `T` for which the argument struct holds a `Field`.
    #[doc(hidden)]
    pub const fn of_parts<T, Field>(parts: &'static [Self]) -> Self {
        let (kind, type_name) = (ParamKind::Parts, type_name::<T>);
        Self { kind, type_name, parts, ..Self::of_value::<Field>(0) }
    }

    /// Refuses a buffer of the wrong elements.
    #[doc(hidden)]
    pub const fn holding<T: KernelElement<Why>, Why>(self) -> Self {
        self
    }

    #[doc(hidden)]
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Gives them the offsets that their fields have in a `repr(C)` struct.
    #[doc(hidden)]
    pub const fn in_order<const N: usize>(mut params: [Self; N]) -> [Self; N] {
        let (mut at, mut end) = (0, 0usize);
        while at < N {
            let (size, align) = params[at].field();
            params[at].offset = end.next_multiple_of(align);
            (at, end) = (at + 1, params[at].offset + size);
        }
        params
    }

    /// The size and the alignment of what the argument struct holds for it.
    pub(crate) const fn field(&self) -> (usize, usize) {
        match self.kind {
            ParamKind::Slice | ParamKind::Slots => (size_of::<RawSlice>(), align_of::<RawSlice>()),
            ParamKind::Value | ParamKind::Parts => (self.size, self.align),
        }
    }

    /// The name in the source, or `arg0`, `arg1` and so on for a pattern.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// How it is passed.
    pub const fn kind(&self) -> ParamKind {
        self.kind
    }

    /// What a struct, an optional slice or one of several dimensions is passed as. A part that has no name
    /// goes by that of the whole.
    pub const fn parts(&self) -> &'static [Self] {
        self.parts
    }

    /// Where it starts in the argument struct, or in what it is a part of.
    pub const fn offset(&self) -> usize {
        self.offset
    }

    /// The type's size in bytes.
    pub const fn size(&self) -> usize {
        self.size
    }

    /// The type's alignment in bytes.
    pub const fn align(&self) -> usize {
        self.align
    }

    /// A digest of the layout of the type's fields, or 0 where that is not known.
    pub const fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The type's name, as [`core::any::type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        (self.type_name)()
    }
}

impl fmt::Debug for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Param")
            .field("name", &self.name)
            .field("kind", &self.kind)
            .field("offset", &self.offset)
            .field("type_name", &self.type_name())
            .field("size", &self.size)
            .field("align", &self.align)
            .field("fingerprint", &self.fingerprint)
            .field("parts", &self.parts)
            .finish()
    }
}
