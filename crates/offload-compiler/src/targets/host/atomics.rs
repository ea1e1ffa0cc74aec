//! What the host does about atomic operations before and after widening.

use crate::ir::{self, graph::Graph};
use crate::llvm::{Function, Module, ONE_THREAD, Op, Update, Value};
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

/// An atomic operation with which a loop seems to wait for another thread, as for a lock. Lanes in
/// step would wait for ever for one of themselves.
pub(super) fn find_waiting(kernel: Function) -> Option<Value> {
    let graph = Graph::of(kernel);
    let loops = graph.loops();
    (0..graph.len()).find_map(|node| {
        let header = loops.innermost(node)?;
        let is_outside = |value: Value| {
            !value.is_instruction()
                || graph.number.get(&value.block()).is_none_or(|&at| !loops.contains(header, at))
        };
        graph.nodes[node].instructions().into_iter().find(|&atomic| {
            let can_lock = matches!(atomic.update(), Some(Update::Swap | Update::Binary(Op::Or)))
                || atomic.op() == Op::CmpXchg;
            can_lock
                && !atomic.users().is_empty()
                && atomic.operands()[..2].iter().all(|&operand| is_outside(operand))
        })
    })
}
