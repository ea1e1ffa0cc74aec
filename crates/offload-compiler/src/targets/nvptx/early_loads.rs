//! Starting a batch's loads together.
//!
//! NVIDIA's assembler moves no load above a branch. So if the turns of an [unrolled loop](super::strides) have branches, each
//! would wait for memory in its turn.

use std::collections::HashSet;

use crate::ir::graph::Graph;
use crate::ir::{self, edit};
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Value};
use crate::portable::loops::Hint;

/// The most loads that move in one loop. Each holds registers until its turn.
const MOST_LOADS: usize = 8;

/// The longest chain of instructions that is copied for an address.
const MOST_DEPTH: usize = 6;

/// Moves each load of an input that a batch is sure to reach to the batch's first block.
pub(super) fn hoist(module: &Module, function: Function) {
    let graph = Graph::of(function);
    let is_batch = |&node: &usize| Hint::of(graph.nodes[node]) == Some(Hint::Done);
    let latches = Vec::from_iter((0..graph.len()).filter(is_batch));
    if latches.is_empty() || !graph.is_reducible() {
        return;
    }
    let (loops, dominators) = (graph.loops(), graph.dominators());
    for latch in latches {
        let Some(&header) = loops.around(latch).last() else { continue };
        let nodes =
            Vec::from_iter((header..graph.len()).filter(|&it| loops.around(it).contains(&header)));
        let members = HashSet::from_iter(nodes.iter().map(|&node| graph.nodes[node]));
        let up = |&node: &usize| (node != header).then(|| dominators[node]);
        let in_each_batch = Vec::from_iter(std::iter::successors(Some(latch), up));

        let mut sure = Vec::new();
        'blocks: for node in nodes {
            let block = graph.nodes[node];
            for instruction in block.instructions() {
                if instruction.op() == Op::Call && instruction.intrinsic().is_none() {
                    break 'blocks;
                }
                if node != header && in_each_batch.contains(&node) && reads_input(instruction) {
                    sure.push(instruction);
                }
            }
            let is_inner = loops.around(node).last() != Some(&header);
            if is_inner || block.successors().iter().any(|next| !members.contains(next)) {
                break;
            }
        }
        let batch = Batch { header: graph.nodes[header], members };
        let b = Builder::before(module, batch.header.terminator());
        for load in
            sure.into_iter().filter(|it| batch.can_move(it.operand(0), MOST_DEPTH)).take(MOST_LOADS)
        {
            let address = batch.moved(&b, load.operand(0));
            load.replace_with(b.copy(load, |_| address));
        }
    }
}

/// Whether it is a load of memory that nothing writes while the kernel runs.
fn reads_input(load: Value) -> bool {
    let is_input = |origin: Value| {
        let function = load.block().function();
        let index = function.params().into_iter().position(|param| param == origin);
        let has = |index, attribute| function.has_attribute_at(Place::Param(index), attribute);
        index.is_some_and(|index| has(index, "noalias") && has(index, "readonly"))
    };
    load.op() == Op::Load
        && load.is_plain_access()
        && ir::origins(load.operand(0)).into_iter().all(is_input)
}

struct Batch {
    header: Block,
    members: HashSet<Block>,
}

impl Batch {
    /// Whether a value is computed after the first block.
    fn is_late(&self, value: Value) -> bool {
        value.is_instruction()
            && value.block() != self.header
            && self.members.contains(&value.block())
    }

    fn can_move(&self, value: Value, depth: usize) -> bool {
        let can_all_move = || value.operands().into_iter().all(|it| self.can_move(it, depth - 1));
        !self.is_late(value) || depth > 0 && edit::is_arithmetic(value) && can_all_move()
    }

    fn moved(&self, b: &Builder<'_>, value: Value) -> Value {
        if !self.is_late(value) {
            return value;
        }
        let operands = Vec::from_iter(value.operands().into_iter().map(|it| self.moved(b, it)));
        edit::without_promises(b, value, &operands)
    }
}
