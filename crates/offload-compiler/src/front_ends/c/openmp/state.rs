//! Giving each thread its variables of the runtime.

use offload_core::image::KernelTable;

use super::marks::{self, IS_IN_KERNEL, STATE};
use super::runtime::STATE_BYTES;
use crate::error::Result;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Place, Value};
use crate::portable::{self, TIDY};

/// In a kernel they are a local variable. A function that is not inlined is given a copy, so that those of the kernel
/// can still become constants.
pub(super) fn provide(module: &Module, table: &KernelTable) -> Result<()> {
    let kernels = Vec::from_iter(table.kernels.iter().map(|it| portable::function_of(module, it)));
    for call in module.calls_to(IS_IN_KERNEL) {
        call.replace_with(module.cx.bool(kernels.contains(&call.block().function())));
    }
    let users = ir::with_callers(module.function(STATE));
    let mut helpers = module.definitions();
    helpers.retain(|function| users.contains(function) && !kernels.contains(function));
    let helpers = Vec::from_iter(helpers.into_iter().map(|old| (old, with_state(module, old))));

    let variable = |b: &Builder<'_>| edit::variable(b, b.cx.bytes(STATE_BYTES)).aligned(8);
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
                b.copy_memory(given, state, STATE_BYTES, 8);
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

fn with_state(module: &Module, old: Function) -> Function {
    let new = edit::with_more_params(module, old, &[module.cx.ptr()]);
    new.copy_attributes(old, Place::Function);
    new.remove_attributes(&["memory", "convergent"]);
    new
}
