//! Handles, which C takes for pointers and which are never dereferenced.
//!
//! From the top, a handle has 8 bits that say what it is, 32 that count the uses of its slot, and 24
//! that number the slot. So one that is stale, of another kind or made up is an error.

use std::fmt;
use std::marker::PhantomData;

use crate::error::Error;
use crate::types::Errc;

pub(crate) const INDEX_BITS: u32 = 24;
const TAG_SHIFT: u32 = INDEX_BITS + u32::BITS;

pub(crate) trait HandleKind {
    /// Its name in C.
    const NAME: &str;
    /// It is not 0, which is what a real pointer has there.
    const TAG: u8;
    /// The code for one that is not live.
    const ERROR: Errc;
}

#[repr(transparent)]
pub(crate) struct Handle<K>(usize, PhantomData<fn() -> K>);

impl<K: HandleKind> Handle<K> {
    pub(crate) fn new(index: usize, generation: u32) -> Self {
        let bits = usize::from(K::TAG) << TAG_SHIFT | (generation as usize) << INDEX_BITS | index;
        Self(bits, PhantomData)
    }

    pub(crate) fn index(self) -> usize {
        self.0 & ((1 << INDEX_BITS) - 1)
    }

    pub(crate) fn is_null(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn non_null(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }

    /// Finds it in a list that never changes, whose handles are all of generation 0.
    #[inline]
    pub(crate) fn find_in<T>(self, list: &[T]) -> Result<&T, Error> {
        let found = list.get(self.index()).filter(|_| self == Self::new(self.index(), 0));
        found.ok_or_else(|| self.not_live())
    }

    #[cold]
    pub(crate) fn not_live(self) -> Error {
        let is_stale = self.0 >> TAG_SHIFT == usize::from(K::TAG);
        let fault = if is_stale { "has been destroyed" } else { "is not a handle of that type" };
        Error::new(K::ERROR, format_args!("the {} {self:?} {fault}", K::NAME))
    }
}

impl<K> Clone for Handle<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Handle<K> {}

impl<K> PartialEq for Handle<K> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K> fmt::Debug for Handle<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}
