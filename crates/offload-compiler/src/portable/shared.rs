//! Shared memory: one variable for each place that asks for some.

use offload_core::image::KernelTable;

use super::function_of;
use crate::error::{Error, Result, diagnostic};
use crate::ir;
use crate::llvm::{Function, Global, Module, Value};

/// `ptr (i64 size, i64 align)`, with constant arguments. The bytes of the variable's name may
/// follow, and then the lengths of its nested arrays.
pub(crate) const ALLOCATE: &str = "__gpu_shared";

/// `ptr ()`: the memory whose size the launch gives. An argument may ask for more alignment.
pub(crate) const FIND_DYNAMIC: &str = "__gpu_dynamic_shared";

/// The variable that stands for that memory. It is not among the [`shared_variables`].
pub(crate) const DYNAMIC_SHARED: &str = "__gpu_dynamic_shared_variable";

const VARIABLE: &str = "__gpu_shared_variable_";

/// Replaces the kernels' calls with variables. Being only declared, these start with contents that
/// are fixed but unknown, and any barrier may change them.
pub(super) fn allocate(module: &Module, table: &KernelTable) -> Result<()> {
    let mut count = 0;
    let dynamic = module.declare_variable(DYNAMIC_SHARED, module.cx.bytes(0)).0.aligned(16);
    for kernel in &table.kernels {
        let instructions = function_of(module, kernel).instructions();
        for call in instructions.into_iter().filter(|call| call.is_call_to(FIND_DYNAMIC)) {
            let align = call.arguments().first().and_then(|align| align.as_unsigned());
            call.replace_with(dynamic.aligned(dynamic.align().max(align.unwrap_or(1))));
        }
        let instructions = function_of(module, kernel).instructions();
        for call in instructions.into_iter().filter(|call| call.is_call_to(ALLOCATE)) {
            let [Some(size), Some(align)] = [0, 1].map(|index| call.operand(index).as_unsigned())
            else {
                let headline =
                    format!("kernel `{}` asks for shared memory of no fixed size", kernel.name);
                let help = "use `block::shared()`";
                return Err(Error::Unsupported(diagnostic(&headline, &call.frames(), help)));
            };
            let name = format!("{VARIABLE}{count}");
            count += 1;
            call.replace_with(
                module.declare_variable(&name, module.cx.bytes(size)).0.aligned(align),
            );
        }
    }
    Ok(())
}

pub(super) fn is_shared(global: Global) -> bool {
    global.0.name().starts_with(VARIABLE)
}

/// Whether a value is a shared variable, or the dynamic one.
pub(crate) fn is_shared_memory(value: Value) -> bool {
    value
        .as_variable()
        .is_some_and(|variable| is_shared(variable) || value.name() == DYNAMIC_SHARED)
}

/// The shared variables of a kernel with their offsets when packed, and their size in all.
pub(crate) fn shared_variables(module: &Module, kernel: Function) -> (Vec<(Global, u64)>, u64) {
    let operands = ir::reachable(&[kernel]).into_iter().flat_map(Function::instructions);
    let mut variables = Vec::new();
    for global in operands.flat_map(|user| user.operands()).flat_map(ir::globals_in) {
        if is_shared(global) && !variables.contains(&global) {
            variables.push(global);
        }
    }
    variables.sort_by_key(|variable| std::cmp::Reverse(variable.0.align()));
    let mut size = 0u64;
    let place = |variable: Global| {
        let offset = size.next_multiple_of(variable.0.align());
        size = offset.saturating_add(module.size_of(variable.value_type()));
        (variable, offset)
    };
    (variables.into_iter().map(place).collect(), size)
}
