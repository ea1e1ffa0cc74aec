//! Making inlined kernels fit for a code generator, without optimising them.

use crate::error::Result;
use crate::ir::edit;
use crate::llvm::{Module, Value};
use crate::portable;

/// Promises and hints, which a kernel with a bug does not keep.
const MARKERS: [&str; 4] =
    ["assume", "lifetime.start", "lifetime.end", "experimental.noalias.scope.decl"];

pub(super) fn module(module: &Module) -> Result<()> {
    module.run("function(lower-constant-intrinsics,lower-expect,unreachableblockelim)", None)?;
    for function in module.definitions() {
        for instruction in function.instructions() {
            if instruction.metadata(portable::CONTINUES_READ).is_none() {
                instruction.clear_metadata();
            }
            let is_marker =
                instruction.intrinsic().is_some_and(|name| MARKERS.contains(&name.as_str()));
            if is_marker || instruction.is_call_to(portable::loops::UNROLL) {
                instruction.erase();
            } else if is_for_host_only(instruction, function.global().is_exported()) {
                // The portable form was accepted, so the optimiser found that this never runs.
                edit::end_block_at(module, instruction).unreachable();
            }
        }
    }
    for variable in module.variables().into_iter().filter(|variable| variable.is_declaration()) {
        variable.0.replace_uses_with(module.cx.ptr().zero());
    }
    module.run("function(unreachableblockelim),globaldce", None)?;
    module.definitions().into_iter().for_each(|f| portable::address_in_bytes(module, f));
    Ok(())
}

fn is_for_host_only(call: Value, in_kernel: bool) -> bool {
    match call.intrinsic() {
        Some(name) => ["x86.", "aarch64.", "threadlocal."].iter().any(|it| name.starts_with(it)),
        None => !call.is_call_to(portable::marks::MARK) && portable::is_refused(call, in_kernel),
    }
}
