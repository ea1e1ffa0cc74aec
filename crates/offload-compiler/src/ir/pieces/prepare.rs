//! Making a huge function's pieces smaller, and what passes between them less.

use super::{LARGEST, helper_of, is_long_division};
use crate::ir::edit;
use crate::ir::graph::Graph;
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

pub(super) fn function(module: &Module, function: Function) {
    // A marker must be in its variable's own function.
    let is_marker =
        |call: &Value| call.intrinsic().is_some_and(|name| name.starts_with("lifetime."));
    function.instructions().into_iter().filter(is_marker).for_each(Value::erase);
    call_for_divisions(module, function);
    use_values_early(module, function);
    function.blocks().into_iter().for_each(|block| shorten(module, block));
}

/// Leaves one copy of each kind of division.
fn call_for_divisions(module: &Module, function: Function) {
    let mut helpers = Vec::new();
    for division in function.instructions().into_iter().filter(|&it| is_long_division(it)) {
        let (kind, operands) = ((division.op(), division.ty()), division.operands());
        let known = helpers.iter().find(|(known, _)| *known == kind).map(|&(_, helper)| helper);
        let helper = known.unwrap_or_else(|| {
            let helper = helper_of(module, function, division, &operands);
            let b = Builder::at_end(module, helper.add_block(""));
            b.ret(b.binary(kind.0, helper.params()[0], helper.params()[1]));
            helpers.push_mut((kind, helper)).1
        });
        division.replace_with(Builder::before(module, division).call(helper, &operands));
    }
}

/// LLVM sinks a chain of sums to where its result is used, which keeps all that it adds up alive until then. This moves
/// arithmetic back up to its operands, if it is the only use of one.
fn use_values_early(module: &Module, function: Function) {
    let graph = Graph::of(function);
    if graph.has_loop() && !graph.is_reducible() {
        return;
    }
    let (loops, node_of) = (graph.loops(), |value: Value| graph.number[&value.block()]);
    for (node, block) in graph.nodes.iter().enumerate() {
        for instruction in block.instructions().into_iter().filter(|&it| edit::is_arithmetic(it)) {
            let (mut moved, mut operands) = (Vec::new(), Vec::new());
            gather(instruction, 8, &mut moved, &mut operands);
            if let Some(earlier) = operands.iter().map(|&it| node_of(it)).max()
                && earlier < node
                && operands.iter().any(|it| it.has_one_use())
                && loops.innermost(earlier) == loops.innermost(node)
            {
                let b = Builder::before(module, graph.nodes[earlier].terminator());
                moved.into_iter().for_each(|instruction| b.adopt(instruction));
            }
        }
    }
}

/// Lists an instruction after the arithmetic in its block that only it uses, and the instructions that all those use.
fn gather(instruction: Value, depth: u32, own: &mut Vec<Value>, operands: &mut Vec<Value>) {
    for operand in instruction.operands().into_iter().filter(|it| it.is_instruction()) {
        if depth > 0
            && operand.block() == instruction.block()
            && operand.has_one_use()
            && edit::is_arithmetic(operand)
        {
            gather(operand, depth - 1, own, operands);
        } else {
            operands.push(operand);
        }
    }
    own.push(instruction);
}

/// Splits a block into some that each fit in a piece.
fn shorten(module: &Module, block: Block) {
    let all = block.instructions();
    let fixed = all.iter().rposition(|it| matches!(it.op(), Op::Phi | Op::Alloca));
    for run in all[fixed.map_or(0, |last| last + 1)..].chunks(LARGEST / 4).skip(1).rev() {
        let after = edit::split_before(module, run[0]);
        Builder::at_end(module, block).jump(after);
    }
}
