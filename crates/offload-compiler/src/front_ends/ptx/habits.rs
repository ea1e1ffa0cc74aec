//! Habits of CUDA code that PTX does not vouch for, and that cards put up with.

use std::collections::HashSet;

use crate::ir;
use crate::llvm::{Builder, Function, Module, Op, Place, Value};
use crate::portable::{LaneOp, Poll};

/// Also clears the mark that each `volatile` access has had until now.
pub(super) fn allow(module: &Module) {
    for function in module.definitions() {
        let instructions = function.instructions();
        let exchanges = instructions.iter().filter(|it| it.op() == Op::CmpXchg);
        exchanges.for_each(|&exchange| relax_first_guess(exchange));

        let is_marked = |it: &Value| matches!(it.op(), Op::Load | Op::Store) && it.is_volatile();
        let marked = Vec::from_iter(instructions.into_iter().filter(is_marked));
        marked.iter().for_each(|access| access.set_volatile(false));
        if function.global().is_exported() && !marked.is_empty() {
            keep_in_step(module, function, &marked);
        }
    }
}

/// A loop of `atomicCAS` starts with a plain load, in NVIDIA's own functions too. That races with other
/// threads' updates, and does no harm.
fn relax_first_guess(exchange: Value) {
    let (mut waiting, mut seen) = (vec![exchange.operand(1)], HashSet::new());
    let is_retried = is_retried(exchange);
    while let Some(value) = waiting.pop() {
        match value.op() {
            _ if !seen.insert(value) => {}
            Op::Phi | Op::BitCast => waiting.extend(value.operands()),
            Op::Load
                if value.is_plain_access()
                    && (is_retried || value.operand(0) == exchange.operand(0)) =>
            {
                value.relaxed();
            }
            _ => {}
        }
    }
}

/// Whether a compare-exchange expects what it found on its last turn.
fn is_retried(exchange: Value) -> bool {
    ir::with_users([exchange]).contains(&exchange.operand(1))
}

/// Older code counts on a warp's lanes to make each `volatile` access together. Asking which lanes are
/// here has every target gather them. Lanes in step cannot wait for each other, so a kernel that may
/// wait is left alone.
fn keep_in_step(module: &Module, kernel: Function, accesses: &[Value]) {
    let may_lock = |it: Value| it.op() == Op::CmpXchg && !is_retried(it);
    let may_wait = |poll: &Poll| poll.takes_lock() || !poll.is_only_in_counted_loops();
    if kernel.instructions().into_iter().any(may_lock) || Poll::all_in(kernel).iter().any(may_wait)
    {
        return;
    }
    let gather = module.declare(LaneOp::Mask.intrinsic(), module.cx.int(64).function(&[]));
    gather.add_attributes(Place::Function, &["convergent", "nomerge", "nounwind"]);
    for &access in accesses {
        let origins = ir::address_of(access).map(ir::origins).unwrap_or_default();
        if origins.iter().any(|origin| origin.op() != Op::Alloca) {
            kernel.add_attributes(Place::Function, &["convergent"]);
            Builder::before(module, access).call(gather, &[]);
        }
    }
}
