//! The values that are still needed at a place, and keeping them in memory while control goes elsewhere.

use std::collections::{HashMap, HashSet};

use super::graph::Graph;
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

/// The block in which an instruction reads its operand `index`.
fn reading_block(user: Value, index: usize) -> Block {
    if user.op() == Op::Phi { user.incoming()[index].1 } else { user.block() }
}

/// Each use of a value, as an instruction and the index of an operand.
fn uses(value: Value) -> Vec<(Value, usize)> {
    let (mut seen, mut uses) = (HashSet::new(), Vec::new());
    for user in value.users().into_iter().filter(|&user| seen.insert(user)) {
        let operands = user.operands().into_iter().enumerate();
        uses.extend(operands.filter(|&(_, it)| it == value).map(|(index, _)| (user, index)));
    }
    uses
}

/// The values that are made before the start of some of `blocks` and used after it, each with those blocks.
/// The entry's values are left out.
pub(crate) fn at(function: Function, blocks: &[Block]) -> Vec<(Value, Vec<Block>)> {
    let graph = Graph::of(function);
    let wanted: HashSet<_> = blocks.iter().map(|block| graph.number[block]).collect();
    let mut values = Vec::new();
    for (node, block) in graph.nodes.iter().enumerate().skip(1).filter(|_| !blocks.is_empty()) {
        for value in block.instructions() {
            let readers = uses(value).into_iter().map(|(user, index)| reading_block(user, index));
            let readers = readers.filter_map(|block| graph.number.get(&block).copied()).collect();
            let live = graph.reaching(readers, Some(node)).into_iter();
            let live = live.filter(|at| *at != node && wanted.contains(at));
            let live = Vec::from_iter(live.map(|at| graph.nodes[at]));
            values.extend((!live.is_empty()).then_some((value, live)));
        }
    }
    values
}

/// Stores a value where it is made, and loads it at each use. `place` builds the address, which is aligned to 8.
pub(crate) fn keep_in(module: &Module, value: Value, place: impl Fn(&Builder<'_>) -> Value) {
    // A phi must have one value for a block, however many edges come from it.
    let mut loads = HashMap::new();
    for (user, index) in uses(value) {
        let before =
            if user.op() == Op::Phi { reading_block(user, index).terminator() } else { user };
        let load = loads.entry(before).or_insert_with(|| {
            let b = Builder::before(module, before);
            b.load(value.ty(), place(&b)).aligned(8)
        });
        user.set_operand(index, *load);
    }
    let b = Builder::after(module, value);
    b.store(value, place(&b)).aligned(8);
}
