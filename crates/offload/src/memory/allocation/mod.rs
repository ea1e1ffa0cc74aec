//! Something on a device that must outlive the work that uses it: memory, or code.
#![allow(unsafe_code)]

pub(crate) mod reservation;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{fmt, mem};

use offload_core::abi::MAX_ALIGN;
use offload_core::{Address, Error, ErrorKind, MemoryKind, Result};

use crate::device::context::Context;
use crate::memory::allocation::reservation::Reservations;
use crate::ordering::history::{History, Records, Span};
use crate::ordering::timeline::Timeline;
use crate::pool::{Block, Owner};
use crate::support::guard;

/// Every submission that uses it must be recorded in `history` or waited for.
pub(crate) struct Allocation {
    pub(crate) context: &'static Context,
    pub(crate) address: Address,
    pub(crate) bytes: usize,
    pub(crate) kind: MemoryKind,
    pub(crate) history: History,
    /// Whether a graph or a program uses it too, so that no borrow makes a use exclusive.
    is_shared: AtomicBool,
    /// Whether it is a program's variable, of which there may be several buffers.
    pub(crate) is_global: bool,
    /// The host's guards on it, while it is shared.
    pub(crate) guards: AtomicUsize,
    /// The uses that threads are making, while it is shared.
    pub(crate) reservations: Reservations,
    source: Source,
}

enum Source {
    Nothing,
    Pool(Block),
    Owner(Owner),
}

impl Allocation {
    fn new(context: &'static Context, address: Address, bytes: usize, source: Source) -> Self {
        Self {
            context,
            address,
            bytes,
            kind: MemoryKind::Device,
            history: History::new(Records::default()),
            is_shared: AtomicBool::new(false),
            is_global: false,
            guards: AtomicUsize::new(0),
            reservations: Reservations::default(),
            source,
        }
    }

    /// Uninitialised memory, which no work uses unless that is on `timeline`.
    pub(crate) fn pooled(
        context: &'static Context,
        kind: MemoryKind,
        bytes: usize,
        timeline: Option<&Timeline>,
    ) -> Result<Self> {
        let features = &context.info.features;
        let exists = match kind {
            MemoryKind::Pinned => features.pinned_memory,
            MemoryKind::Managed => features.managed_memory,
            _ => kind == MemoryKind::Device,
        };
        if !exists {
            let message = format!("the device has no memory of kind {kind:?}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        // With no bytes, this address suits an empty slice of any element.
        let mut this = Self::new(context, Address(MAX_ALIGN as u64), bytes, Source::Nothing);
        this.kind = kind;
        if bytes > 0 {
            // SAFETY: the size and the kind are checked.
            let (block, records) = unsafe { context.pool.allocate(kind, bytes, timeline) }?;
            (this.address, this.history) = (block.address, History::new(records));
            this.source = Source::Pool(block);
        }
        Ok(this)
    }

    /// Memory that is valid until `owner` is dropped.
    pub(crate) fn owned(
        context: &'static Context,
        address: Address,
        bytes: usize,
        owner: Owner,
    ) -> Self {
        Self::new(context, address, bytes, Source::Owner(owner))
    }

    /// A program's variable.
    pub(crate) fn global(
        context: &'static Context,
        address: Address,
        bytes: usize,
        program: Owner,
    ) -> Self {
        let mut this = Self::owned(context, address, bytes, program);
        this.is_global = true;
        this.share();
        this
    }

    /// Keeps `owner` until the work that has read the result is over.
    pub(crate) fn keeping(context: &'static Context, owner: Owner) -> Held {
        let allocation = Arc::new(Self::owned(context, Address(0), 1, owner));
        Held { allocation, span: Span { start: 0, end: 1, writes: false } }
    }

    /// The borrow that the caller holds orders this before any use that it matters to.
    pub(crate) fn share(&self) {
        self.is_shared.store(true, Relaxed);
    }

    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.is_shared.load(Relaxed)
    }

    pub(crate) fn has_owner<T: 'static>(&self) -> bool {
        matches!(&self.source, Source::Owner(owner) if owner.is::<T>())
    }

    /// Takes the owner back, if it is a `T`.
    ///
    /// # Safety
    ///
    /// All work that uses the allocation must be over.
    pub(crate) unsafe fn into_owner<T: 'static>(mut self) -> Option<T> {
        if !self.has_owner::<T>() {
            return None;
        }
        let Source::Owner(owner) = mem::replace(&mut self.source, Source::Nothing) else {
            return None;
        };
        owner.downcast().ok().map(|owner| *owner)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let (pool, bytes, records) = (&self.context.pool, self.bytes, self.history.take());
        let source = mem::replace(&mut self.source, Source::Nothing);
        guard::clean_up(move || match source {
            Source::Nothing => {}
            // SAFETY: the block came from this pool, and the history has all its work.
            Source::Pool(block) => unsafe { pool.release(block, records) },
            Source::Owner(owner) => pool.retire(owner, bytes, records),
        });
    }
}

/// Part of an allocation that some work reads or writes.
#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub(crate) allocation: &'a Arc<Allocation>,
    pub(crate) span: Span,
}

impl Use<'_> {
    #[inline]
    pub(crate) fn address(self) -> Address {
        Address(self.allocation.address.0 + self.span.start as u64)
    }

    #[inline]
    pub(crate) fn bytes(self) -> usize {
        self.span.end - self.span.start
    }

    /// Some of its bytes, counted from its start.
    pub(crate) fn part(self, bytes: Range<usize>) -> Self {
        let (start, end) = (self.span.start + bytes.start, self.span.start + bytes.end);
        Self { span: Span { start, end, ..self.span }, ..self }
    }

    pub(crate) fn hold(self) -> Held {
        Held { allocation: self.allocation.clone(), span: self.span }
    }
}

impl fmt::Debug for Use<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.allocation.context.info.id();
        write!(f, "{} bytes at {:#x} on {id}", self.bytes(), self.address().0)
    }
}

/// A [`Use`] that keeps its allocation alive.
#[derive(Clone)]
pub(crate) struct Held {
    pub(crate) allocation: Arc<Allocation>,
    pub(crate) span: Span,
}

impl Held {
    #[inline]
    pub(crate) fn borrow(&self) -> Use<'_> {
        Use { allocation: &self.allocation, span: self.span }
    }
}

/// Checks that one piece of work does not write a variable that it also reaches in another way.
/// For every other buffer, the borrow checker has done that.
pub(crate) fn check_aliases<'a>(uses: impl Iterator<Item = Use<'a>> + Clone) -> Result<()> {
    let mut globals = uses.filter(|used| used.allocation.is_global);
    while let Some(one) = globals.next() {
        let clashes = |other: Use<'_>| {
            Arc::ptr_eq(one.allocation, other.allocation) && one.span.conflicts_with(other.span)
        };
        if globals.clone().any(clashes) {
            let message = "a global variable is passed twice, or to a kernel that names it too";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
    }
    Ok(())
}
