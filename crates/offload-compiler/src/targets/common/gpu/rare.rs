//! Keeping the values that only rare code needs out of registers.
//!
//! A kernel has the registers of its busiest place. An index that a later panic would print is often
//! one of many that a constant tells apart, so it is computed again there.

use std::collections::HashMap;

use crate::ir::graph::Graph;
use crate::ir::odds;
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

/// Comes after the optimiser, which would undo it.
pub(super) fn compute_again(module: &Module, function: Function) {
    let (blocks, rarity) = (Graph::of(function).nodes, odds::rarities(function));
    // Backwards, so that a copy's operand is copied in turn.
    for value in blocks
        .into_iter()
        .rev()
        .flat_map(|block| block.instructions().into_iter().rev())
        .filter(|&it| is_cheap(it))
    {
        let mut copies = HashMap::new();
        for user in value.users() {
            for at in (0..user.operands().len()).filter(|&at| user.operand(at) == value) {
                let block = if user.op() == Op::Phi { user.incoming()[at].1 } else { user.block() };
                if rarity.get(&block) > rarity.get(&value.block()) {
                    user.set_operand(
                        at,
                        *copies.entry(block).or_insert_with(|| copy_in(module, block, value)),
                    );
                }
            }
        }
    }
}

fn copy_in(module: &Module, block: Block, value: Value) -> Value {
    let first = block.instructions().into_iter().find(|it| it.op() != Op::Phi);
    Builder::before(module, first.expect("a block ends in a branch")).copy(value, |it| it)
}

/// Whether a value is one step from another that is no larger, or from the kernel's parameters.
fn is_cheap(value: Value) -> bool {
    let is_step =
        matches!(value.op(), Op::Add | Op::Sub | Op::Or | Op::Shl | Op::ZExt | Op::SExt | Op::Gep);
    is_step && value.operands().into_iter().filter(|it| it.is_instruction()).count() <= 1
}
