//! Atomic operations, which are LLVM's own in the portable form.
//!
//! Their scope is the device. A fence whose scope is [`ONE_THREAD`](crate::llvm::ONE_THREAD) is for
//! the block.

use std::collections::BTreeSet;

use offload_core::image::{Field, KernelInfo};

use super::Role;
use crate::ir;
use crate::llvm::{Builder, Function, Module, Op, Predicate, Update, Value};

/// Turns the calls that stand for relaxed additions of floats, which Rust lacks, into instructions.
pub(crate) fn define_float_atomics(module: &Module) {
    for name in ["__offload_atomic_add_f32", "__offload_atomic_add_f64"] {
        for call in module.calls_to(name) {
            let (b, add) = (Builder::before(module, call), Update::Binary(Op::FAdd));
            call.replace_with(b.atomic(add, call.operand(0), call.operand(1)));
        }
    }
}

/// Marks an update of one of the kernel's [`updated_buffers`](KernelInfo::updated_buffers).
pub(crate) const UPDATES_BUFFER: &str = "offload.updates_buffer";

/// Finds those buffers. Integer additions and exchanges are left out, since every bus has them.
pub(super) fn find_updated_buffers(function: Function, kernel: &mut KernelInfo) {
    let params = Vec::from_iter(function.params().into_iter().zip(super::params(kernel)));
    let place_of = |origin: Value| {
        let is_it = |&&(param, (field, role)): &&(Value, (Field, Role))| match role {
            Role::Value => field.size == 8 && origin.op() == Op::Load && origin.operand(0) == param,
            _ => origin == param,
        };
        params.iter().find(is_it).map(|(_, (field, _))| field.offset)
    };
    let is_special = |update: Update| !matches!(update, Update::Swap | Update::Binary(Op::Add));
    let mut places = BTreeSet::new();
    for update in
        function.instructions().into_iter().filter(|it| it.update().is_some_and(is_special))
    {
        if let Some(own) =
            ir::origins(update.operand(0)).into_iter().map(place_of).collect::<Option<Vec<_>>>()
        {
            places.extend(own);
            update.set_metadata(UPDATES_BUFFER, Some(""), &[]);
        }
    }
    kernel.updated_buffers = places.into_iter().collect();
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
