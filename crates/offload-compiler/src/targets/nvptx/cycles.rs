//! Variables whose initialisers lead back to their own addresses, in PTX.
//!
//! An initialiser there can name only what has been declared, and LLVM, which declares nothing
//! ahead, ends the process on a cycle. So LLVM sees a stand-in wherever a cycle closes, and in its
//! output each stand-in becomes a declaration of the real variable.

use std::collections::HashSet;

use crate::ir;
use crate::llvm::{Global, Module};
use crate::portable::parts;

/// Ends the name of a stand-in.
const AHEAD: &str = "__offload_ahead";

/// Leaves a module with no cycle.
pub(super) fn cut(module: &Module) {
    let part = parts::name_of(module).map(|name| format!("_{name}")).unwrap_or_default();
    for (index, variable) in module.variables().into_iter().enumerate() {
        if !leads_to_itself(variable) {
            continue;
        }
        // PTX declares ahead only what is exported, and LLVM mends no exported name for it.
        if !variable.is_exported() {
            variable.0.set_name(&format!("offload__cyclic_{index}{part}"));
            variable.export();
        }
        let (name, space) = (variable.0.name() + AHEAD, variable.0.ty().address_space());
        let stand_in = module.declare_variable_in(&name, variable.value_type(), space);
        variable.0.replace_uses_with(stand_in.0.aligned(variable.0.align()));
    }
}

fn leads_to_itself(variable: Global) -> bool {
    let named = |variable: Global| {
        let all = variable.initialiser().map(ir::globals_in).unwrap_or_default();
        all.into_iter().filter_map(|global| global.0.as_variable())
    };
    let (mut seen, mut waiting) = (HashSet::new(), Vec::from_iter(named(variable)));
    while let Some(next) = waiting.pop() {
        if seen.insert(next) {
            waiting.extend(named(next));
        }
    }
    seen.contains(&variable)
}

/// Makes each stand-in in the PTX of a module that was [cut] the variable that it stands for.
pub(super) fn join(ptx: Vec<u8>) -> Vec<u8> {
    let ptx = String::from_utf8_lossy(&ptx);
    // A definition starts `.visible .global .align 8 .u64 name[2] = `. The declaration must give
    // the same type, and LLVM gives a stand-in that of bytes.
    let declaration = |line: &str| {
        let (start, _) = line.strip_prefix(".extern ")?.split_once(AHEAD)?;
        let name = start.rsplit(' ').next()?;
        let heads =
            ptx.lines().filter_map(|line| line.strip_prefix(".visible ")?.split_once(" = "));
        let is_of_name = |head: &&str| head.split([' ', '[']).any(|word| word == name);
        heads.map(|(head, _)| head).find(is_of_name).map(|head| format!(".extern {head};\n"))
    };
    let lines = ptx.split_inclusive('\n');
    lines
        .map(|line| declaration(line).unwrap_or_else(|| line.replace(AHEAD, "")))
        .collect::<String>()
        .into()
}
