//! Checks how a module's instructions fit together, which drivers take on trust.
//!
//! - Types, constants and what describes the module come before all functions.
//! - A function has the parameters of its type, and whole blocks.
//! - Each id that is used is defined, and not in another function. A type or constant uses only earlier ones.
//! - A result's type is a type, a variable is a pointer, and a call has its function's number of arguments.
//!
//! Whether operands have the right types is not checked, nor that each path to a use has its definition.

use std::collections::HashSet;
use std::ops::Range;

use offload_core::Result;

use super::grammar::{self, *};
use super::instructions::{Instruction, Instructions, damaged};

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Head,
    Parameters,
    Block,
    BetweenBlocks,
    BetweenFunctions,
}

pub(super) fn check(module: &Instructions<'_>) -> Result<()> {
    let functions = functions(module)?;
    let forward = HashSet::<u32>::from_iter(
        module.with_opcode(TYPE_FORWARD_POINTER).map(|it| it.operands[0]),
    );
    let function_at = |at: usize| {
        let index = functions.partition_point(|function| function.end <= at);
        functions.get(index).filter(|function| function.contains(&at))
    };
    for user in &module.all {
        for &id in user.result_type.iter().chain(&user.uses) {
            let fault = |reason| user.fault(format_args!("uses %{id}, which {reason}"));
            let definition = module.definition(id).ok_or_else(|| fault("is not defined"))?;
            let is_local = definition.opcode != FUNCTION && function_at(definition.at).is_some();
            match grammar::place(user.opcode) {
                Place::Preamble => {}
                Place::Declaration if definition.at >= user.at && !forward.contains(&id) => {
                    return Err(fault("is defined later"));
                }
                _ if is_local && function_at(definition.at) != function_at(user.at) => {
                    return Err(fault("is in another function"));
                }
                _ => {}
            }
        }
        check_roles(module, user)?;
    }
    Ok(())
}

/// The words of each function.
fn functions(module: &Instructions<'_>) -> Result<Vec<Range<usize>>> {
    let (mut all, mut within, mut start) = (Vec::new(), Within::Head, 0);
    for instruction in &module.all {
        within = match (within, instruction.opcode, grammar::place(instruction.opcode)) {
            (_, _, Place::Anywhere) | (Within::Head, _, Place::Preamble | Place::Declaration) => {
                within
            }
            (Within::Head | Within::BetweenFunctions, FUNCTION, _) => {
                start = instruction.at;
                Within::Parameters
            }
            (Within::Parameters, FUNCTION_PARAMETER, _) => within,
            (Within::Parameters | Within::BetweenBlocks, LABEL, _) => Within::Block,
            (Within::Parameters | Within::BetweenBlocks, FUNCTION_END, _) => {
                all.push(start..instruction.at + 1);
                Within::BetweenFunctions
            }
            (Within::Block, opcode, _) if grammar::ends_block(opcode) => Within::BetweenBlocks,
            (Within::Block, opcode, Place::Body)
                if !matches!(opcode, FUNCTION..=FUNCTION_END | LABEL) =>
            {
                within
            }
            _ => return Err(instruction.fault("is out of place")),
        };
    }
    match within {
        Within::Head | Within::BetweenFunctions => Ok(all),
        _ => Err(damaged("it ends inside a function")),
    }
}

/// Checks that an instruction's ids are the right sort of thing.
fn check_roles(module: &Instructions<'_>, user: &Instruction<'_>) -> Result<()> {
    let is_type = |id: &u32| {
        module
            .definition(*id)
            .is_some_and(|it| grammar::is_type(it.opcode) || it.opcode >= FIRST_EXTENDED)
    };
    let signature = |function: &Instruction<'_>| module.defined_as(function.uses[0], TYPE_FUNCTION);
    let uses = &user.uses[..];
    let is_sound = match user.opcode {
        TYPE_VECTOR | TYPE_STRUCT | TYPE_POINTER | TYPE_FUNCTION => uses.iter().all(is_type),
        TYPE_ARRAY => is_type(&uses[0]) && !is_type(&uses[1]),
        TYPE_FORWARD_POINTER => is_type(&uses[0]),
        ENTRY_POINT | EXECUTION_MODE => module.defined_as(uses[0], FUNCTION).is_some(),
        FUNCTION => signature(user).is_some_and(|declared| {
            let own = module.parameters(user).filter_map(|parameter| parameter.result_type);
            user.result_type.into_iter().chain(own).eq(declared.uses.iter().copied())
        }),
        FUNCTION_CALL => {
            let callee = module.defined_as(uses[0], FUNCTION).and_then(signature);
            callee.is_some_and(|declared| declared.uses.len() == uses.len())
        }
        VARIABLE => module
            .defined_as(user.operands[0], TYPE_POINTER)
            .is_some_and(|it| it.operands[1] == user.operands[2]),
        _ => true,
    };
    if is_sound && user.result_type.iter().all(is_type) {
        return Ok(());
    }
    Err(user.fault("has an operand of the wrong sort"))
}
