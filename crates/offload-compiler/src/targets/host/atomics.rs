//! What the host does about atomic operations before and after widening.

use crate::ir;
use crate::llvm::{Function, Module, ONE_THREAD, Value};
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
