//! What the host does about atomic operations before and after widening.

use crate::ir::{self, edit};
use crate::llvm::{Function, Module, ONE_THREAD, Op, Order, Predicate, Update, Value};
use crate::portable;

/// Marks the atomic accesses of shared memory. A block runs on one OS thread, so they can be plain
/// once each lane has its own.
pub(super) fn mark_shared(kernel: Function) {
    for access in kernel.instructions().into_iter().filter(|access| access.is_atomic()) {
        let origins = ir::address_of(access).map(ir::origins);
        if origins.is_some_and(|origins| origins.into_iter().all(portable::is_shared_memory)) {
            access.scoped(ONE_THREAD);
        }
    }
}

pub(super) fn simplify_marked(module: &Module) {
    portable::make_plain(module, Value::is_for_one_thread);
}

/// A minimum or a maximum is a loop of compare-exchanges here, and mostly changes nothing. A relaxed one
/// that would change nothing is only a load.
pub(super) fn skip_idle_extremes(module: &Module) {
    let all = Vec::from_iter(module.definitions().into_iter().flat_map(Function::instructions));
    // Such a fence orders only what is written after it.
    let needs_write = |it: &Value| {
        it.op() == Op::Fence && it.order().releases() && it.order() != Order::Sequential
    };
    if all.iter().any(needs_write) {
        return;
    }
    for atomic in all {
        let Some(update @ Update::Extreme(_)) = atomic.update() else { continue };
        if atomic.ty().int_bits().is_none()
            || atomic.order() != Order::Relaxed
            || atomic.is_volatile()
        {
            continue;
        }
        edit::expand(module, atomic, |b| {
            let old = b.load(atomic.ty(), atomic.operand(0)).aligned(atomic.align()).relaxed();
            let stays = b.compare(Predicate::Eq, b.updated(update, old, atomic.operand(1)), old);
            edit::usually(b, stays, || Some(old), || Some(b.copy(atomic, |it| it)))
        });
    }
}
