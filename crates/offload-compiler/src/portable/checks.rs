//! Making one branch of several checks in a row.
//!
//! The accesses between them then share a block, where they can be issued together or become one. If
//! that branch fails, a copy of the same code finds which check does, so the panic is the same.

use std::collections::HashSet;

use crate::error::Result;
use crate::ir::graph::Graph;
use crate::ir::terms::Terms;
use crate::ir::{self, edit, transfer};
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Predicate, Value};

/// Marks a load of memory that nothing writes, which the test before its loop shows to be in bounds.
pub(super) const IN_BOUNDS: &str = "offload.in_bounds";

/// The most tests that are merged. All their indices are in registers at once.
const MAX_TESTS: usize = 16;

/// The most instructions between the first and the last of them, which may all be copied.
const MAX_BETWEEN: usize = 400;

/// The most for each check, if there is a store among them. What it stores is then computed in the copy too.
const MAX_FOR_EACH: usize = 24;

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

    /// The two numbers, if it passes where the first is below the second.
    pub(super) fn index_and_len(self) -> Option<[Value; 2]> {
        let comparison = self.branch.condition().filter(|it| it.op() == Op::ICmp)?;
        match if self.passes { comparison.predicate() } else { comparison.predicate().negated() } {
            Predicate::Ult => Some([0, 1].map(|side| comparison.operand(side))),
            Predicate::Ugt => Some([1, 0].map(|side| comparison.operand(side))),
            _ => None,
        }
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
    let all = graph.nodes.iter().filter_map(|&block| Check::of(block, &dead_ends));
    all.for_each(|check| edit::expect(check.branch, check.passes));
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
        let mut run = Run {
            checks: vec![first],
            tests: vec![Test::of(first)],
            between: HashSet::new(),
            has_store: false,
            early: Vec::new(),
        };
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

/// What stands for a check, and for any later ones whose index in the same slice differs by a constant.
struct Test {
    check: Check,
    /// The slice's length, and the index as a sum.
    place: Option<(Value, Terms, i64)>,
    /// The least and the greatest of those constants.
    distances: [i32; 2],
}

impl Test {
    fn of(check: Check) -> Self {
        let function = check.branch.block().function();
        // Between two indices below a constant or a kernel's length, no sum wraps.
        let is_slices = |[_, len]: &[Value; 2]| {
            let param = function.params().iter().position(|param| param == len);
            let param = param.filter(|_| function.global().is_exported());
            len.ty().int_bits() == Some(64)
                && (len.as_signed() > Some(0)
                    || param.is_some_and(|index| {
                        function.has_attribute_at(Place::Param(index), "range")
                    }))
        };
        let place =
            check.index_and_len().filter(is_slices).map(|[index, len]| (len, Terms::of(index)));
        Self {
            check,
            place: place.map(|(len, (terms, offset))| (len, terms, offset)),
            distances: [0; 2],
        }
    }

    fn absorb(&mut self, later: &Self) -> bool {
        let places = self
            .place
            .as_ref()
            .zip(later.place.as_ref())
            .filter(|(own, other)| own.0 == other.0 && own.1 == other.1);
        let Some(distance) =
            places.and_then(|(own, other)| other.2.wrapping_sub(own.2).try_into().ok())
        else {
            return false;
        };
        self.distances = [self.distances[0].min(distance), self.distances[1].max(distance)];
        true
    }

    fn conditions(&self, b: &Builder<'_>) -> Vec<Value> {
        let condition = self.check.branch.operand(0);
        match self.check.index_and_len().filter(|_| self.distances != [0; 2]) {
            Some([index, len]) => {
                let at = |distance: i32| b.add(index, index.ty().constant(distance.into()));
                self.distances.map(|distance| b.compare(Predicate::Ult, at(distance), len)).into()
            }
            None => vec![if self.check.passes { condition } else { b.not(condition) }],
        }
    }
}

/// Checks that follow one another, each at the end of a block.
struct Run {
    checks: Vec<Check>,
    tests: Vec<Test>,
    /// The instructions after the first.
    between: HashSet<Value>,
    has_store: bool,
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
        self.has_store |=
            instructions.iter().any(|it| it.op() == Op::Store || transfer::is_one(*it));
        let most = if self.has_store {
            MAX_BETWEEN.min(MAX_FOR_EACH * self.checks.len())
        } else {
            MAX_BETWEEN
        };
        if self.between.len() + instructions.len() > most || !instructions.iter().all(is_plain) {
            return false;
        }
        self.between.extend(instructions);
        let (test, known) = (Test::of(check), self.early.len());
        if !self.tests.iter_mut().any(|earlier| earlier.absorb(&test)) {
            if self.tests.len() == MAX_TESTS || !self.bring_forward(check.branch.operand(0)) {
                self.early.truncate(known);
                return false;
            }
            self.tests.push(test);
        }
        self.checks.push(check);
        true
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
        let parts = self.tests.iter().flat_map(|test| test.conditions(&b));
        let all = parts
            .reduce(|all, passes| b.select(all, passes, b.cx.bool(false)))
            .expect("a run has a test");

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
