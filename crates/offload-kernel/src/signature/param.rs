//! One parameter of a kernel, described at run time.

use core::any::type_name;
use core::fmt;

use crate::ByValue;
use crate::expansion::Element;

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
}

impl Param {
    #[doc(hidden)]
    pub const fn value<T: ByValue<Why>, Why>(name: &'static str, offset: usize) -> Self {
        Self::new::<T>(name, ParamKind::Value, offset, T::FINGERPRINT)
    }

    #[doc(hidden)]
    pub const fn slice<E: Element>(name: &'static str, offset: usize) -> Self {
        Self::new::<E::Value>(name, E::KIND, offset, 0)
    }

    const fn new<T>(name: &'static str, kind: ParamKind, offset: usize, fingerprint: u64) -> Self {
        let (size, align) = (size_of::<T>(), align_of::<T>());
        Self { name, kind, offset, size, align, fingerprint, type_name: type_name::<T> }
    }

    /// The name in the source, or `arg0`, `arg1` and so on for a pattern.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// How it is passed.
    pub const fn kind(&self) -> ParamKind {
        self.kind
    }

    /// Where it starts in the argument struct.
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
            .finish()
    }
}
