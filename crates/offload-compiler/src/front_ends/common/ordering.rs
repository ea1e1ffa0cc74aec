//! The orderings of atomic accesses whose scope may be only the block.

use crate::llvm::{Builder, Module, ONE_THREAD, Order, Value};

#[derive(Clone, Copy)]
pub(crate) struct Ordering {
    pub(crate) order: Order,
    pub(crate) is_for_block: bool,
}

impl Ordering {
    /// The part of it that a load can have.
    pub(crate) fn for_load(self) -> Self {
        self.without(Order::Release, Order::Acquire)
    }

    /// The part of it that a store can have.
    pub(crate) fn for_store(self) -> Self {
        self.without(Order::Acquire, Order::Release)
    }

    fn without(self, dropped: Order, kept: Order) -> Self {
        match self.order {
            Order::AcquireRelease => Self { order: kept, ..self },
            order if order == dropped => Self { order: Order::Relaxed, ..self },
            _ => self,
        }
    }

    /// Makes an access atomic, which is the last of its block so far. Only a fence can be for the block alone.
    pub(crate) fn apply(self, module: &Module, access: Value) {
        if !self.is_for_block {
            access.ordered(self.order);
            return;
        }
        access.relaxed();
        if self.order.releases() {
            Builder::before(module, access).fence(Order::Release).scoped(ONE_THREAD);
        }
        if self.order.acquires() {
            let b = Builder::at_end(module, access.block());
            b.locate_at(access);
            b.fence(Order::Acquire).scoped(ONE_THREAD);
        }
    }

    pub(crate) fn fence(self, b: &Builder<'_>) {
        if self.order != Order::Relaxed {
            b.fence(self.order).scoped(if self.is_for_block { ONE_THREAD } else { "" });
        }
    }
}
