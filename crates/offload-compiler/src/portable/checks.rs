//! Making one branch of several checks in a row.
//!
//! The accesses between them then share a block, where they can be issued together or become one. If
//! that branch fails, a copy of the same code finds which check does, so the panic is the same.

use std::collections::HashSet;

use crate::error::Result;
use crate::ir::graph::Graph;
use crate::ir::{self, edit};
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

/// Marks a load of memory that nothing writes, which is in bounds even if an earlier check fails.
pub(super) const IN_BOUNDS: &str = "offload.in_bounds";

/// The most checks that are merged. All their indices are in registers at once.
const MAX_CHECKS: usize = 16;

/// The most instructions between the first and the last of them, which may all be copied.
const MAX_BETWEEN: usize = 160;

/// A branch that panics unless its condition is `passes`.
#[derive(Clone, Copy)]
pub(super) struct Check {
    pub(super) branch: Value,
    pub(super) passes: bool,
}

impl Check {
    /// The one that a block ends in, given the function's [dead ends](Graph::dead_ends).
    pub(super) fn of(block: Block, dead_ends: &HashSet<Block>) -> Option<Self> {
        let branch = block.terminator();
        let fails = branch
            .condition()
            .map(|_| [0, 1].map(|side| dead_ends.contains(&block.successors()[side])))?;
        (fails[0] != fails[1]).then_some(Self { branch, passes: fails[1] })
    }

    fn next(self) -> Block {
        self.branch.block().successors()[usize::from(!self.passes)]
    }

    /// Makes it pass always.
    pub(super) fn remove(self) {
        self.branch.set_operand(0, self.branch.ty().context().bool(self.passes));
    }
}

pub(crate) fn merge(module: &Module, function: Function) -> Result<()> {
    let graph = Graph::of(function);
    let (dead_ends, mut taken, mut runs) = (graph.dead_ends(), HashSet::new(), Vec::new());
    let check_in = |block: Block| {
        let is_simple = |check: &Check| {
            let panicking = block.successors()[usize::from(check.passes)];
            let mut code = Graph::new(panicking, Block::successors)
                .nodes
                .into_iter()
                .flat_map(Block::instructions);
            code.all(|it| it.callee().is_none_or(|callee| !callee.has_attribute("convergent")))
        };
        Check::of(block, &dead_ends).filter(is_simple)
    };
    for &block in &graph.nodes {
        let Some(first) = check_in(block).filter(|_| !taken.contains(&block)) else { continue };
        let mut run = Run { checks: vec![first], between: HashSet::new(), early: Vec::new() };
        while let next = run.checks[run.checks.len() - 1].next()
            && graph.predecessors[graph.number[&next]].len() == 1
            && check_in(next).is_some_and(|check| run.extend(check))
        {
            taken.insert(next);
        }
        runs.extend(Some(run).filter(|run| run.checks.len() > 1));
    }
    if runs.is_empty() {
        return Ok(());
    }
    // Backwards, since each moves the branch that it starts with.
    runs.into_iter().rev().for_each(|run| run.merge(module));
    module.run_on(function, "simplifycfg,adce,early-cse")
}

/// Checks that follow one another, each at the end of a block.
struct Run {
    checks: Vec<Check>,
    /// The instructions after the first.
    between: HashSet<Value>,
    /// Those of them that the conditions need, each after its operands.
    early: Vec<Value>,
}

impl Run {
    /// Adds a check, if it can be made as early as the first.
    fn extend(&mut self, check: Check) -> bool {
        let instructions = check.branch.block().instructions();
        let is_plain = |it: &Value| {
            it.op() != Op::Phi
                && !it.is_atomic()
                && (it.op() != Op::Call || it.intrinsic().is_some())
        };
        let has_room = self.checks.len() < MAX_CHECKS
            && self.between.len() + instructions.len() <= MAX_BETWEEN;
        if !has_room || !instructions.iter().all(is_plain) {
            return false;
        }
        self.between.extend(instructions);
        let known = self.early.len();
        let is_early = self.bring_forward(check.branch.operand(0));
        if is_early {
            self.checks.push(check)
        } else {
            self.early.truncate(known)
        }
        is_early
    }

    fn bring_forward(&mut self, value: Value) -> bool {
        if !self.between.contains(&value) || self.early.contains(&value) {
            return true;
        }
        let is_safe = edit::is_arithmetic(value)
            || ir::address_of(value).is_some() && value.metadata(IN_BOUNDS).is_some();
        let is_early =
            is_safe && value.operands().into_iter().all(|operand| self.bring_forward(operand));
        self.early.extend(is_early.then_some(value));
        is_early
    }

    fn merge(self, module: &Module) {
        let (first, last) = (self.checks[0], self.checks[self.checks.len() - 1]);
        let b = Builder::at_end(module, first.branch.block());
        let start = edit::split_before(module, first.branch);
        self.early.iter().for_each(|&instruction| b.adopt(instruction));
        // A later condition may be poison where an earlier one fails.
        let all = self.checks.iter().fold(b.cx.bool(true), |all, check| {
            let condition = check.branch.operand(0);
            let passes = if check.passes { condition } else { b.not(condition) };
            if all.is_constant() { passes } else { b.select(all, passes, b.cx.bool(false)) }
        });

        let (end, after) = (last.branch.block(), last.next());
        let edges = |block: Block| {
            Vec::from_iter(
                block.successors().into_iter().filter(|&next| (block, next) != (end, after)),
            )
        };
        let copies = edit::copy_blocks(module, &Graph::new(start, edges).nodes);
        let never = b.new_block("");
        Builder::at_end(module, never).unreachable();
        copies.block(end).retarget(after, never);
        copies.block(end).terminator().remove_metadata("llvm.loop");
        edit::expect(b.branch(all, start, copies.block(start)), true);
        self.checks.into_iter().for_each(Check::remove);
    }
}
