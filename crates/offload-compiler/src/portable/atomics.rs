//! Atomic operations, which are LLVM's own in the portable form.
//!
//! Their scope is the device. A fence whose scope is [`ONE_THREAD`](crate::llvm::ONE_THREAD) is for
//! the block.

use crate::ir;
use crate::llvm::{Builder, Module, Op, Predicate, Update, Value};

/// Turns the calls that stand for relaxed additions of floats, which Rust lacks, into instructions.
pub(crate) fn define_float_atomics(module: &Module) {
    for name in ["__offload_atomic_add_f32", "__offload_atomic_add_f64"] {
        for call in module.calls_to(name) {
            let (b, add) = (Builder::before(module, call), Update::Binary(Op::FAdd));
            call.replace_with(b.atomic(add, call.operand(0), call.operand(1)));
        }
    }
}

/// Rewrites the atomic accesses of private variables, which a GPU has no instructions for.
pub(super) fn simplify_private(module: &Module) {
    make_plain(module, |access| {
        ir::address_of(access).is_some_and(|address| {
            ir::origins(address).into_iter().all(|origin| origin.op() == Op::Alloca)
        })
    });
}

/// Rewrites as plain loads and stores the atomic accesses that no other thread runs beside.
pub(crate) fn make_plain(module: &Module, is_alone: impl Fn(Value) -> bool) {
    for access in module.definitions().into_iter().flat_map(|f| f.instructions()) {
        let Some(address) = ir::address_of(access).filter(|_| access.is_atomic()) else { continue };
        if !is_alone(access) {
            continue;
        }
        let b = Builder::before(module, access);
        let load = |ty| b.load(ty, address).aligned(access.align());
        let store = |value| b.store(value, address).aligned(access.align());
        let plain = match (access.op(), access.update()) {
            (Op::Load, _) => load(access.ty()),
            (Op::Store, _) => store(access.operand(0)),
            (Op::CmpXchg, _) => {
                let old = load(access.operand(1).ty());
                let is_same = b.compare(Predicate::Eq, old, access.operand(1));
                store(b.select(is_same, access.operand(2), old));
                b.insert_member(b.insert_member(access.ty().poison(), old, 0), is_same, 1)
            }
            (_, Some(update)) => {
                let old = load(access.ty());
                store(b.updated(update, old, access.operand(1)));
                old
            }
            _ => continue,
        };
        access.replace_with(plain);
    }
}
