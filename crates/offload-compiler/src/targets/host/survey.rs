//! What a kernel's code is like where its time goes, as a guide to how it is best vectorised.

use std::collections::HashSet;

use super::neighbours::type_of;
use crate::ir::graph::Graph;
use crate::ir::{self, odds};
use crate::llvm::{Block, Function, Module, Op, Value};
use crate::portable::Answers;
use crate::portable::divergence::{Divergence, Shape};

/// The blocks that are neither unlikely, as a loop's checked copy is, nor lead only to a panic.
pub(super) fn usual_blocks(function: Function) -> Vec<Block> {
    let (graph, rarities) = (Graph::of(function), odds::rarities(function));
    let dead_ends = graph.dead_ends();
    graph
        .nodes
        .into_iter()
        .filter(|block| rarities[block] == 0 && !dead_ends.contains(block))
        .collect()
}

/// The shapes of a reducible kernel's values along a row of so many threads. Some after a loop may be wrong,
/// unless it is in LCSSA form.
pub(super) fn along_row(function: Function, columns: u32) -> Divergence {
    let (mut divergence, [x, _, _]) =
        (Divergence::new(function, columns), Answers::of(function).thread_id);
    divergence.assume(x, Shape::Linear { stride: 1, by_row: false, guessed: false });
    while divergence.update(|_| false) {}
    divergence
}

/// Whether an access of a buffer or of shared memory is neither at one place nor contiguous along the row.
pub(super) fn is_spread(module: &Module, divergence: &Divergence, access: Value) -> bool {
    matches!(access.op(), Op::Load | Op::Store)
        && ir::address_of(access).filter(|&address| !is_private(address)).is_some_and(|address| {
            divergence
                .shape(address)
                .stride()
                .is_none_or(|stride| stride.unsigned_abs() > module.size_of(type_of(access)))
        })
}

fn is_private(address: Value) -> bool {
    ir::origins(address).iter().all(|origin| origin.op() == Op::Alloca)
}

/// The values that come from a load whose address depends on the thread's `x`.
pub(super) fn looked_up(function: Function, divergence: &Divergence) -> HashSet<Value> {
    let is_looked_up = |load: &Value| {
        load.op() == Op::Load
            && !divergence.is_uniform(load.operand(0))
            && !is_private(load.operand(0))
    };
    ir::with_users(function.instructions().into_iter().filter(is_looked_up))
}

/// The 32-bit words that each lane takes from one turn of a loop to the next.
pub(super) fn carried_words(module: &Module, divergence: &Divergence, header: Block) -> u64 {
    let vectors = header.phis().into_iter().filter(|&phi| divergence.shape(phi).needs_vector());
    vectors.map(|phi| module.size_of(phi.ty()).div_ceil(4)).sum()
}
