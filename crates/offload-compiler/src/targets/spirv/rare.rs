//! Keeping a driver's vectoriser out of rare code.
//!
//! Intel's CPU runtime runs both sides of a branch under masks, and skips one that no lane takes only if it seems costly.
//! It underrates lookups in a table, such as those that reduce a huge angle. A volatile one it rates highly.

use crate::ir::{self, odds};
use crate::llvm::{Function, Global, Op};

pub(super) fn mark_lookups(function: Function) {
    for block in function.blocks() {
        let Some(usual) = odds::expected(block.terminator()) else { continue };
        let loads = block.successors()[usize::from(usual)]
            .instructions()
            .into_iter()
            .filter(|it| it.op() == Op::Load);
        for load in loads {
            let origins = ir::origins(load.operand(0));
            if origins.iter().all(|it| it.as_variable().is_some_and(Global::is_read_only))
                && load.operand(0).is_instruction()
            {
                load.set_volatile(true);
            }
        }
    }
}
