//! Shared variables. C has one for the whole file, and the portable form has one for each kernel.
//!
//! Each function that uses one is made to ask for it with a [pinned] call.

use std::collections::HashMap;

use offload_core::abi::MAX_ALIGN;

use crate::error::{Error, Result};
use crate::front_ends::common::names;
use crate::front_ends::common::pinned::{self, SharedVariable};
use crate::ir::{self, edit};
use crate::llvm::{Builder, Global, Kind, Module, Type, Value};

/// Starts the symbol of a shared variable, which ends in its number.
pub(super) const VARIABLE: &str = "__offload_shared.";

/// That of `__gpu_local`.
const ADDRESS_SPACE: u32 = 3;

/// The innermost element of nested arrays, and their lengths.
pub(super) fn dimensions(module: &Module, mut ty: Type) -> (Type, Vec<u64>) {
    let mut lengths = Vec::new();
    while ty.kind() == Kind::Array && module.size_of(ty.element()) > 0 {
        lengths.push(module.size_of(ty) / module.size_of(ty.element()));
        ty = ty.element();
    }
    (ty, lengths)
}

/// Describes the shared variables, and renames each after its number.
pub(super) fn find(module: &Module, warnings: &mut Vec<String>) -> Result<Vec<SharedVariable>> {
    let mut found = Vec::new();
    for variable in module.variables() {
        if variable.0.ty().address_space() != ADDRESS_SPACE {
            continue;
        }
        let (name, ty) = (names::unqualified(&variable.0.name()), variable.value_type());
        let align = variable.0.align().max(module.align_of(ty));
        let refuse = |what| Err(Error::Unsupported(format!("the shared variable `{name}` {what}")));
        match variable.initialiser() {
            _ if align > MAX_ALIGN as u64 => {
                return refuse(format!(
                    "is aligned to {align} bytes, and the limit is {MAX_ALIGN}"
                ));
            }
            Some(contents) if contents.is_zero() => warnings.push(format!(
                "the shared variable `{name}` does not start as zero; mark it \
                 `[[clang::loader_uninitialized]]`, and write it before it is read"
            )),
            Some(contents) if !contents.is_undefined() => {
                return refuse("has an initialiser, which shared memory cannot have".into());
            }
            _ => {}
        }
        let bytes = (!variable.is_declaration()).then(|| module.size_of(ty));
        variable.0.set_name(&format!("{VARIABLE}{}", found.len()));
        found.push(SharedVariable { name, bytes, align, lengths: dimensions(module, ty).1 });
    }
    Ok(found)
}

fn number(variable: Global) -> Option<u32> {
    variable.0.name().strip_prefix(VARIABLE)?.parse().ok()
}

/// Replaces the uses of the variables with calls.
pub(super) fn pin(module: &Module, variables: &[SharedVariable]) -> Result<()> {
    let mut initialisers = module.variables().into_iter().filter_map(Global::initialiser);
    if let Some(held) = initialisers.find_map(|it| ir::globals_in(it).into_iter().find_map(number))
    {
        return Err(Error::Unsupported(format!(
            "an initialiser has the address of the shared variable `{}`, which is known only once a \
             block runs; assign it in the kernel",
            variables[held as usize].name
        )));
    }
    for function in module.definitions() {
        let instructions = function.instructions();
        let (b, mut places) =
            (Builder::before(module, instructions[0]), HashMap::<Value, _>::new());
        for instruction in instructions {
            for (index, operand) in instruction.operands().into_iter().enumerate() {
                let mentioned = ir::globals_in(operand).into_iter();
                let mut is_shared = false;
                for (variable, number) in mentioned.filter_map(|it| Some((it.0, number(it)?))) {
                    is_shared = true;
                    b.locate_at(instruction);
                    places.entry(variable).or_insert_with(|| pinned::ask_for_shared(&b, number));
                }
                if is_shared {
                    instruction
                        .set_operand(index, edit::rebuild_constant(&b, operand, &mut places));
                }
            }
        }
    }
    Ok(())
}
