//! Checks the blocks of functions whose structure is checked.
//!
//! - A branch goes to a block of its function, and a phi names just the blocks that branch to its own.
//! - Any other operand is a value, and one of the same block comes earlier.

use std::collections::{HashMap, HashSet};

use offload_core::Result;

use super::grammar::{self, *};
use super::instructions::{Instruction, Instructions};

pub(super) fn check(module: &Instructions<'_>) -> Result<()> {
    let functions = module.all.split(|instruction| instruction.opcode == FUNCTION_END);
    functions.into_iter().try_for_each(|function| check_function(module, function))
}

fn check_function(module: &Instructions<'_>, function: &[Instruction<'_>]) -> Result<()> {
    let blocks =
        function.chunk_by(|_, next| next.opcode != LABEL).filter(|it| it[0].opcode == LABEL);
    let blocks = Vec::from_iter(blocks.map(|block| (block[0].operands[0], block)));
    let mut sources =
        HashMap::<_, _>::from_iter(blocks.iter().map(|&(label, _)| (label, HashSet::new())));
    for &(label, block) in &blocks {
        for branch in block {
            for target in targets(module, branch) {
                let found = sources.get_mut(&target).filter(|_| target != blocks[0].0);
                found
                    .ok_or_else(|| branch.fault(format_args!("cannot go to %{target}")))?
                    .insert(label);
            }
        }
    }

    for (label, block) in blocks {
        let end = block[block.len() - 1].at;
        for user in block {
            let is_phi = user.opcode == PHI;
            let named = || HashSet::from_iter(user.uses.iter().skip(1).step_by(2).copied());
            if is_phi && (!user.uses.len().is_multiple_of(2) || named() != sources[&label]) {
                return Err(user.fault("does not name the blocks that lead to it"));
            }
            for id in values(user) {
                let is_value =
                    |it: &&Instruction<'_>| it.result_type.is_some() || it.opcode >= FIRST_EXTENDED;
                let definition = module.definition(id).filter(is_value);
                let fault = |reason| user.fault(format_args!("uses %{id}, which {reason}"));
                if (user.at..end).contains(&definition.ok_or_else(|| fault("is no value"))?.at)
                    && !is_phi
                {
                    return Err(fault("is defined later"));
                }
            }
        }
    }
    Ok(())
}

/// Where an instruction may go. A case that is cut short goes to 0, which is no id.
fn targets(module: &Instructions<'_>, branch: &Instruction<'_>) -> Vec<u32> {
    match branch.opcode {
        BRANCH => branch.uses.clone(),
        BRANCH_CONDITIONAL => branch.uses[1..].into(),
        SWITCH => {
            let ty = module.definition(branch.uses[0]).and_then(|selector| selector.result_type);
            let is_wide = ty
                .and_then(|ty| module.defined_as(ty, TYPE_INT))
                .is_some_and(|it| it.operands[1] > 32);
            let value_words = 1 + usize::from(is_wide);
            let cases = branch.operands[2..].chunks(value_words + 1);
            let cases = cases.map(|case| case.get(value_words).copied().unwrap_or(0));
            cases.chain([branch.uses[1]]).collect()
        }
        _ => Vec::new(),
    }
}

/// The operands that must be values.
fn values<'a>(user: &'a Instruction<'_>) -> impl Iterator<Item = u32> + 'a {
    let (count, step) = match user.opcode {
        BRANCH | LOOP_MERGE | SELECTION_MERGE => (0, 1),
        BRANCH_CONDITIONAL | SWITCH => (1, 1),
        PHI => (usize::MAX, 2),
        _ if grammar::place(user.opcode) == Place::Body => (usize::MAX, 1),
        _ => (0, 1),
    };
    user.uses.iter().copied().step_by(step).take(count)
}
