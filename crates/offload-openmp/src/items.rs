//! The items of a construct's clauses.
#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr;

use anyhow::{Context, Result, ensure};

use crate::abi::{Lists, Mapper, Name, array};
use crate::strides;

/// The bits of an item's type.
pub(crate) mod kind {
    pub(crate) const TO: u64 = 1;
    pub(crate) const FROM: u64 = 2;
    pub(crate) const ALWAYS: u64 = 4;
    pub(crate) const DELETE: u64 = 8;
    /// The base is the address of a pointer to the item, which is to be attached.
    pub(crate) const POINTEE: u64 = 0x10;
    pub(crate) const PARAMETER: u64 = 0x20;
    /// The construct wants the base's address on the device.
    pub(crate) const RETURNED: u64 = 0x40;
    pub(crate) const PRIVATE: u64 = 0x80;
    /// The base is a value. With [`POINTEE`], it is the address of a lambda's reference.
    pub(crate) const LITERAL: u64 = 0x100;
    pub(crate) const IMPLICIT: u64 = 0x200;
    pub(crate) const CLOSE: u64 = 0x400;
    pub(crate) const PRESENT: u64 = 0x1000;
    pub(crate) const HOLD: u64 = 0x2000;
    /// Nothing is mapped. The base and the size are those of a pointer, or of a descriptor that starts with one.
    pub(crate) const ATTACH: u64 = 0x4000;
    /// The item's start and size are those of an array of axes.
    pub(crate) const STRIDED: u64 = 1 << 44;
}

/// Its addresses are the host's. They can be read, and written if it is `from`, for as long as its construct runs.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub(crate) base: usize,
    pub(crate) start: usize,
    pub(crate) bytes: usize,
    pub(crate) kind: u64,
    pub(crate) name: Name,
}

/// A construct's items.
#[derive(Default)]
pub(crate) struct Items {
    /// As the construct lists them.
    pub(crate) listed: Vec<Item>,
    /// With what their mappers give in their place, if any has one.
    expanded: Option<Vec<Item>>,
}

impl Items {
    /// # Safety
    ///
    /// The lists must be a construct's, with `count` elements.
    #[inline]
    pub(crate) unsafe fn read(lists: Lists, count: usize) -> Result<Self> {
        if count == 0 {
            return Ok(Self::default());
        }
        // SAFETY: the caller's promise.
        let (bases, begins, sizes, types, names, mappers) = unsafe {
            let Lists { bases, begins, sizes, types, names, mappers } = lists;
            let (names, mappers) = (array(names, count), array(mappers, count));
            (
                array(bases, count),
                array(begins, count),
                array(sizes, count),
                array(types, count),
                names,
                mappers,
            )
        };
        let name = |at: usize| names.get(at).copied().unwrap_or(Name::NONE);
        let item = |at: usize| Item::new(bases[at], begins[at], sizes[at], types[at], name(at));
        let listed = Vec::from_iter((0..count).map(item));
        let expanded = mappers.iter().any(Option::is_some).then(|| {
            // SAFETY: each mapper is its item's.
            listed
                .iter()
                .zip(mappers)
                .flat_map(|(&item, &mapper)| unsafe { item.parts(mapper) })
                .collect()
        });
        let this = Self { listed, expanded };
        for item in this.all().iter().filter(|item| !item.is(kind::LITERAL)) {
            let (name, bytes) = (item.name, item.bytes.cast_signed());
            ensure!(
                bytes >= 0 && item.start.checked_add(item.bytes).is_some(),
                "{name} has a length of {bytes} bytes"
            );
        }
        Ok(this)
    }

    pub(crate) fn all(&self) -> &[Item] {
        self.expanded.as_ref().unwrap_or(&self.listed)
    }
}

impl Item {
    pub(crate) fn new(base: usize, start: usize, bytes: i64, kind: u64, name: Name) -> Self {
        Self { base, start, bytes: bytes as usize, kind, name }
    }

    /// Whether its type has any of these bits.
    pub(crate) fn is(&self, bits: u64) -> bool {
        self.kind & bits != 0
    }

    /// Whether it names storage to map.
    pub(crate) fn is_storage(&self) -> bool {
        !self.is(kind::LITERAL | kind::PRIVATE | kind::ATTACH)
    }

    pub(crate) fn range(&self) -> Range<usize> {
        self.start..self.start + self.bytes
    }

    /// What the program's own pointer or array is, on the host. It need not lie within the item.
    pub(crate) fn origin(&self) -> usize {
        match self.is(kind::POINTEE | kind::ATTACH) && self.base != 0 {
            // SAFETY: the base is then a pointer's address.
            true => unsafe { ptr::with_exposed_provenance::<usize>(self.base).read_unaligned() },
            false => self.base,
        }
    }

    /// # Safety
    ///
    /// The mapper must be this item's.
    unsafe fn parts(self, mapper: Option<Mapper>) -> Vec<Self> {
        let Some(mapper) = mapper.filter(|_| self.is_storage() && !self.is(kind::STRIDED)) else {
            return vec![self];
        };
        let mut parts = Vec::<Self>::new();
        // SAFETY: the caller's promise. The handle is what `__tgt_push_mapper_component` takes it for.
        unsafe {
            mapper(
                (&raw mut parts).cast(),
                self.base,
                self.start,
                self.bytes as i64,
                self.kind,
                self.name,
            )
        };
        parts
    }

    /// Its bytes, in runs. It is one of `all`.
    pub(crate) fn runs(&self, all: &[Item]) -> Result<Vec<Range<usize>>> {
        if !self.is(kind::STRIDED) {
            return Ok(vec![self.range()]);
        }
        // SAFETY: that is what such an item's start and size are.
        let axes = unsafe { strides::axes(ptr::with_exposed_provenance(self.start), self.bytes) };
        let mut axes =
            axes.with_context(|| format!("the strides of {} cannot be read", self.name))?;
        let mut base = self.base;
        // A member has the base of its struct. The item for that starts where the first of its members does.
        if let Some(index) = self.parent() {
            let is_alone = all.iter().filter(|it| it.parent() == Some(index)).count() == 1;
            let parent = all.get(index).filter(|it| is_alone && it.base == base);
            let context =
                || format!("{} has strides, so update it apart from other members", self.name);
            base = parent.with_context(context)?.start;
            axes.iter_mut().for_each(|axis| axis.offset = 0);
        }
        strides::runs(base, &axes, &self.name.to_string())
    }

    /// The index of the item that this is a member of.
    fn parent(&self) -> Option<usize> {
        ((self.kind >> 48) as usize).checked_sub(1)
    }
}
