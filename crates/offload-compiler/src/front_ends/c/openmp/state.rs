//! Giving each thread its variables of the runtime.

use offload_core::image::KernelTable;

use super::marks::{self, IS_IN_KERNEL, KEEP, STATE};
use crate::error::Result;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Kind, Module, Place, Type, Value};
use crate::portable::{self, TIDY};

/// In a kernel they are a local variable. A function that is not inlined is given a copy, so that those of the kernel
/// can still become constants.
pub(super) fn provide(module: &Module, table: &KernelTable, ty: Type) -> Result<()> {
    let kernels = Vec::from_iter(table.kernels.iter().map(|it| portable::function_of(module, it)));
    for call in module.calls_to(IS_IN_KERNEL) {
        call.replace_with(module.cx.bool(kernels.contains(&call.block().function())));
    }
    // No other function forks.
    let keeps = module.calls_to(KEEP).into_iter();
    keeps.filter(|call| !kernels.contains(&call.block().function())).for_each(Value::erase);
    let users = ir::with_callers(module.function(STATE));
    let mut helpers = module.definitions();
    helpers.retain(|function| users.contains(function) && !kernels.contains(function));
    let helpers = Vec::from_iter(helpers.into_iter().map(|old| (old, with_state(module, old))));

    let variable = |b: &Builder<'_>| edit::variable(b, ty);
    let of_kernels =
        kernels.iter().map(|&it| (it, variable(&Builder::at_start(module, it.entry()))));
    let of_helpers =
        helpers.iter().map(|&(_, new)| (new, *new.params().last().expect("it was added")));
    let states: Vec<(Function, Value)> = of_kernels.chain(of_helpers).collect();
    for (function, state) in states {
        marks::within(function, STATE).into_iter().for_each(|call| call.replace_with(state));
        for call in function.instructions() {
            let Some(&(_, new)) = helpers.iter().find(|(old, _)| call.callee() == Some(*old))
            else {
                continue;
            };
            let (b, mut given) = (Builder::before(module, call), state);
            if kernels.contains(&function) {
                given = variable(&b);
                copy_members(&b, ty, given, state);
            }
            call.replace_with(b.call(new, &[call.arguments(), vec![given]].concat()));
        }
    }
    for (old, new) in helpers {
        old.0.replace_uses_with(new.0);
        old.erase();
    }
    module.run(&format!("function(sroa,sccp),{TIDY},function(sccp),{TIDY},globaldce"), None)
}

/// Unlike a copy of its bytes, this lets each member be a value.
fn copy_members(b: &Builder<'_>, ty: Type, to: Value, from: Value) {
    if ty.kind() != Kind::Struct {
        b.store(b.load(ty, from), to);
        return;
    }
    for (index, member) in ty.members().into_iter().enumerate() {
        let offset = b.module.offset_of(ty, index) as usize;
        copy_members(b, member, b.field(to, offset), b.field(from, offset));
    }
}

fn with_state(module: &Module, old: Function) -> Function {
    let new = edit::with_more_params(module, old, &[module.cx.ptr()]);
    new.copy_attributes(old, Place::Function);
    new.remove_attributes(&["memory", "convergent"]);
    new
}
