//! Rewriting what [`emit`](super::emit) has no instruction for, as what it has.

mod atomics;
mod floats;
mod integers;

use crate::error::Result;
use crate::ir::{edit, transfer};
use crate::llvm::{Builder, Function, Module, Op, Place, Value};
use crate::portable;
use crate::targets::common::bfloat;

/// After this, only passes that make no new kind of instruction may run.
pub(super) fn module(module: &Module, entries: &[Function]) -> Result<()> {
    let each = |rewrite: &dyn Fn(Value)| {
        module.definitions().into_iter().flat_map(Function::instructions).for_each(rewrite);
    };
    let helpers = module.definitions().into_iter().filter(|function| !entries.contains(function));
    helpers.for_each(|function| copy_arguments(module, function));
    module.run("function(expand-reductions,scalarizer<load-store>)", None)?;
    each(&|instruction| portable::expand_vector_cast(module, instruction));
    each(&|instruction| match instruction.op() {
        Op::Call if transfer::is_one(instruction) => transfer::expand(module, instruction),
        Op::Call => drop_hint(instruction),
        _ if instruction.is_atomic() => atomics::rewrite(module, instruction),
        _ => {}
    });
    bfloat::supply_conversions(module)?;
    each(&|instruction| floats::promote(module, instruction));
    portable::expand_saturating_casts(module, |_| true);
    each(&|instruction| floats::convert_bfloat(module, instruction));
    each(&|instruction| {
        if instruction.op().is_division() && instruction.ty().int_bits() > Some(64) {
            integers::divide(module, instruction);
        } else if let Some(name) = instruction.intrinsic() {
            let (b, arguments) = (Builder::before(module, instruction), instruction.arguments());
            let plain = integers::intrinsic(&b, &name, &arguments, instruction.ty());
            plain
                .or_else(|| floats::intrinsic(&b, &name, &arguments))
                .inspect(|&it| instruction.replace_with(it));
        }
    });
    module
        .definitions()
        .into_iter()
        .for_each(|function| portable::address_in_bytes(module, function));
    Ok(())
}

/// Gives a function its own copy of each argument that is passed by value in memory.
fn copy_arguments(module: &Module, function: Function) {
    for (index, param) in function.params().into_iter().enumerate() {
        let place = Place::Param(index);
        let Some(ty) = function.type_attribute(place, "byval") else { continue };
        let (b, align) = (
            Builder::at_start(module, function.entry()),
            function.number_attribute(place, "align"),
        );
        let copy = edit::variable(&b, ty).aligned(align.unwrap_or(1).max(module.align_of(ty)));
        param.replace_uses_with(copy);
        b.copy_memory(copy, param, module.size_of(ty), align.unwrap_or(1));
    }
}

fn drop_hint(call: Value) {
    match call.intrinsic().as_deref() {
        Some("expect") => call.replace_with(call.operand(0)),
        Some("assume" | "lifetime.start" | "lifetime.end" | "experimental.noalias.scope.decl") => {
            call.erase()
        }
        _ => {}
    }
}
