//! Which threads run each block of a kernel that still has its marks.

use std::collections::HashSet;

use super::marks::{self, FORK, JOIN, START};
use crate::ir::edit;
use crate::ir::graph::Graph;
use crate::llvm::{Block, Function, Module, Op, Value};

/// One parallel region.
pub(super) struct Fork {
    pub(super) mark: Value,
    /// Its blocks, the first of which follows the mark.
    pub(super) blocks: Vec<Block>,
}

pub(super) struct Parts {
    pub(super) start: Value,
    /// The blocks that only a team's first thread runs, each after those that dominate it.
    pub(super) serial: Vec<Block>,
    pub(super) forks: Vec<Fork>,
    forked: HashSet<Block>,
}

impl Parts {
    /// Has each mark end its block, but for a jump to one that is entered in no other way. A kernel that is seen to
    /// have undefined behaviour may have lost them all.
    pub(super) fn of(module: &Module, kernel: Function) -> Option<Self> {
        let start = *marks::within(kernel, START).first()?;
        let all = marks::BARRIERS.iter().flat_map(|mark| marks::within(kernel, mark));
        for mark in all.chain([start]) {
            edit::cut_before(module, mark.next().expect("a terminator follows"));
        }
        let until_join = |block: Block| {
            if mark_of(block, JOIN).is_some() { Vec::new() } else { block.successors() }
        };
        let fork = |mark| Fork { mark, blocks: Graph::new(after(mark), until_join).nodes };
        let forks = Vec::from_iter(marks::within(kernel, FORK).into_iter().map(fork));
        let forked = HashSet::from_iter(forks.iter().flat_map(|fork| &fork.blocks).copied());
        let mut serial = Graph::new(after(start), Block::successors).nodes;
        serial.retain(|block| !forked.contains(block));
        Some(Self { start, serial, forks, forked })
    }

    /// Whether each region is entered only by its fork, and left only by its join or by a failure.
    pub(super) fn are_nested_well(&self) -> bool {
        let stays =
            |block: &Block| block.terminator().op() != Op::Ret && mark_of(*block, FORK).is_none();
        let enters = |block: &Block| {
            let goes_on = |next: &Block| {
                self.forked.contains(next) && next.terminator().op() != Op::Unreachable
            };
            mark_of(*block, FORK).is_none() && block.successors().iter().any(goes_on)
        };
        self.forked.iter().all(stays) && !self.serial.iter().any(enters)
    }

    pub(super) fn is_forked(&self, instruction: Value) -> bool {
        self.forked.contains(&instruction.block())
    }

    pub(super) fn is_serial(&self, instruction: Value) -> bool {
        self.serial.contains(&instruction.block())
    }
}

impl Fork {
    pub(super) fn marks(&self, mark: &str) -> Vec<Value> {
        self.blocks.iter().filter_map(|&block| mark_of(block, mark)).collect()
    }

    /// Whether it is known to have every thread of the block.
    pub(super) fn is_whole(&self) -> bool {
        self.mark.operand(0) == self.mark.operand(1)
    }
}

/// The block that follows a mark.
pub(super) fn after(mark: Value) -> Block {
    mark.block().successors()[0]
}

fn mark_of(block: Block, mark: &str) -> Option<Value> {
    let mut last = block.instructions().into_iter().rev().take(2);
    last.find(|call| call.op() == Op::Call && call.is_call_to(mark))
}
