//! A function's loops, in the form that LLVM's `loop-simplify` and `lcssa` leave.

use std::collections::{HashMap, HashSet};

use super::edit;
use super::graph::{Graph, Loops};
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

/// The passes that give that form.
pub(crate) const FORM: &str = "loop-simplify,lcssa";

/// A loop with one way in and one way back. Only phis use its values outside it.
pub(crate) struct Loop {
    /// The block that jumps to the header from outside.
    pub(crate) before: Block,
    pub(crate) header: Block,
    pub(crate) latch: Block,
    /// With those of inner loops, and each after those that dominate it.
    pub(crate) blocks: Vec<Block>,
    members: HashSet<Block>,
}

impl Loop {
    /// All of a function after its entry block, which goes to one other, as if it were a loop of one turn.
    pub(crate) fn whole(nest: &Nest) -> Self {
        let (before, blocks) = (nest.graph.nodes[0], nest.graph.nodes[1..].to_vec());
        Self {
            before,
            header: blocks[0],
            latch: blocks[0],
            members: blocks.iter().copied().collect(),
            blocks,
        }
    }

    pub(crate) fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    pub(crate) fn defines(&self, value: Value) -> bool {
        value.is_instruction() && self.contains(value.block())
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    /// Whether threads must go through it together.
    pub(crate) fn is_collective(&self) -> bool {
        self.instructions().filter_map(Value::callee).any(|it| it.has_attribute("convergent"))
    }

    /// Copies its blocks, with the same exits. The header's phis get only their values from the latch.
    pub(crate) fn copy(&self, module: &Module) -> edit::Copies {
        let copies = edit::copy_blocks(module, &self.blocks);
        for &block in &self.blocks {
            for exit in block.successors().into_iter().filter(|&next| !self.contains(next)) {
                for phi in exit.phis() {
                    phi.add_incoming(copies.value(phi.incoming_from(block)), copies.block(block));
                }
            }
        }
        copies
    }

    /// A value's first value and what each turn adds to it, with wrapping. `outside` makes available
    /// at `b` what does not change in the loop.
    pub(crate) fn progression(
        &self,
        b: &Builder<'_>,
        value: Value,
        outside: &mut dyn FnMut(Value) -> Option<Value>,
    ) -> Option<(Value, Value)> {
        Progressions { own: self, b, outside, known: HashMap::new() }.of(value)
    }

    /// A progression's value in the first turn. Unlike its number, a pointer still tells what it points into.
    pub(crate) fn first_value(&self, b: &Builder<'_>, value: Value) -> Value {
        self.first_value_given(b, value, &mut HashMap::new())
    }

    fn first_value_given(
        &self,
        b: &Builder<'_>,
        value: Value,
        known: &mut HashMap<Value, Value>,
    ) -> Value {
        if !self.defines(value) {
            return value;
        } else if value.op() == Op::Phi {
            return value.incoming_from(self.before);
        } else if !known.contains_key(&value) {
            let operands = Vec::from_iter(
                value.operands().into_iter().map(|it| self.first_value_given(b, it, known)),
            );
            known.insert(value, edit::without_promises(b, value, &operands));
        }
        known[&value]
    }

    /// What each turn adds to one of the header's phis.
    pub(crate) fn step(
        &self,
        b: &Builder<'_>,
        phi: Value,
        outside: &mut dyn FnMut(Value) -> Option<Value>,
    ) -> Option<Value> {
        if phi.ty().int_bits().is_none() && phi.ty() != b.cx.ptr() {
            return None;
        }
        let (mut next, mut step) =
            (phi.incoming_from(self.latch), as_number(b, phi.ty().zero()).ty().zero());
        while next != phi {
            let op = arithmetic_of(next).filter(|op| matches!(op, Op::Add | Op::Sub))?;
            let side = usize::from(
                next.op() != Op::Gep && op == Op::Add && !self.defines(next.operand(0)),
            );
            let amount = Some(next.operand(1 - side)).filter(|&amount| !self.defines(amount));
            step = b.binary(op, step, outside(amount?)?);
            next = next.operand(side);
        }
        Some(step)
    }
}

/// The operation of integer arithmetic that an instruction amounts to, if that wraps like an addition.
pub(crate) fn arithmetic_of(value: Value) -> Option<Op> {
    match value.op() {
        _ if !value.is_instruction() => None,
        Op::Or if value.is_disjoint() => Some(Op::Add),
        Op::Gep => {
            let (cx, operands) = (value.ty().context(), value.operands());
            (value.indexed_type() == cx.int(8) && operands[1].ty() == cx.int(64)).then_some(Op::Add)
        }
        Op::Shl => value.operand(1).as_unsigned().is_some_and(|by| by < 31).then_some(Op::Mul),
        op => matches!(op, Op::Add | Op::Sub | Op::Mul).then_some(op),
    }
}

/// The two operands of [that](arithmetic_of).
pub(crate) fn operands_of(value: Value) -> [Value; 2] {
    match (value.op(), value.operand(1).as_unsigned()) {
        (Op::Shl, Some(by)) => [value.operand(0), value.ty().constant(1 << by)],
        _ => [value.operand(0), value.operand(1)],
    }
}

/// An integer, or a pointer's address.
pub(crate) fn as_number(b: &Builder<'_>, value: Value) -> Value {
    if value.ty().int_bits().is_some() { value } else { b.reinterpret(value, b.cx.int(64)) }
}

struct Progressions<'a> {
    own: &'a Loop,
    b: &'a Builder<'a>,
    outside: &'a mut dyn FnMut(Value) -> Option<Value>,
    known: HashMap<Value, Option<(Value, Value)>>,
}

impl Progressions<'_> {
    fn of(&mut self, value: Value) -> Option<(Value, Value)> {
        if !self.known.contains_key(&value) {
            let found = self.find(value);
            self.known.insert(value, found);
        }
        self.known[&value]
    }

    fn find(&mut self, value: Value) -> Option<(Value, Value)> {
        let (own, b, ty) = (self.own, self.b, value.ty());
        if ty.int_bits().is_none_or(|bits| bits > 64) && ty != b.cx.ptr() {
            return None;
        } else if !own.defines(value) {
            let fixed = as_number(b, (self.outside)(value)?);
            return Some((fixed, fixed.ty().zero()));
        } else if value.op() == Op::Phi && value.block() == own.header {
            let (first, _) = self.of(value.incoming_from(own.before))?;
            return Some((first, own.step(b, value, self.outside)?));
        } else if value.op() == Op::Trunc {
            let (first, step) = self.of(value.operand(0))?;
            return Some((b.resize(first, ty, false), b.resize(step, ty, false)));
        }
        let (op, [left, right]) = (arithmetic_of(value)?, operands_of(value));
        let (left, right) = (self.of(left)?, self.of(right)?);
        let step = match op {
            Op::Mul if left.1.is_zero() && right.1.is_zero() => left.1,
            Op::Mul if right.1.is_zero() => b.mul(left.1, right.0),
            Op::Mul if left.1.is_zero() => b.mul(right.1, left.0),
            Op::Mul => return None,
            _ if right.1.is_zero() => left.1,
            Op::Add if left.1.is_zero() => right.1,
            _ => b.binary(op, left.1, right.1),
        };
        Some((b.binary(op, left.0, right.0), step))
    }
}

pub(crate) struct Nest {
    pub(crate) graph: Graph,
    pub(crate) dead_ends: HashSet<Block>,
    dominators: Vec<usize>,
    around: Loops,
    /// By header.
    loops: HashMap<usize, Loop>,
}

impl Nest {
    /// `None` if there is no loop, or one that lacks the form.
    pub(crate) fn of(function: Function) -> Option<Self> {
        Self::even_without_loops(function).filter(|nest| !nest.loops.is_empty())
    }

    pub(crate) fn even_without_loops(function: Function) -> Option<Self> {
        let graph = Some(Graph::of(function)).filter(Graph::is_reducible)?;
        let (around, mut members) = (graph.loops(), HashMap::<_, Vec<_>>::new());
        for (node, &block) in graph.nodes.iter().enumerate() {
            around
                .around(node)
                .iter()
                .for_each(|&header| members.entry(header).or_default().push(block));
        }
        let make = |(node, blocks): (usize, Vec<Block>)| {
            let &[before, latch] = &graph.predecessors[node][..] else { return None };
            let [before, header, latch] = [before, node, latch].map(|node| graph.nodes[node]);
            let members = blocks.iter().copied().collect();
            (before.successors() == [header])
                .then_some((node, Loop { before, header, latch, blocks, members }))
        };
        let loops: HashMap<_, _> = members.into_iter().map(make).collect::<Option<_>>()?;
        Some(Self {
            dead_ends: graph.dead_ends(),
            dominators: graph.dominators(),
            graph,
            around,
            loops,
        })
    }

    /// Each before those inside it.
    pub(crate) fn loops(&self) -> impl Iterator<Item = &Loop> {
        (0..self.graph.len()).filter_map(|node| self.loops.get(&node))
    }

    /// The loops that hold a block, outermost first.
    pub(crate) fn around(&self, block: Block) -> impl Iterator<Item = &Loop> {
        let headers =
            self.graph.number.get(&block).map_or(&[][..], |&node| self.around.around(node));
        headers.iter().map(|header| &self.loops[header])
    }

    pub(crate) fn innermost(&self, block: Block) -> Option<&Loop> {
        self.around(block).last()
    }

    /// The loops that lie directly in one, or in none.
    pub(crate) fn children(&self, parent: Option<&Loop>) -> Vec<&Loop> {
        let parent = parent.map(|parent| parent.header);
        self.loops().filter(|it| self.innermost(it.before).map(|it| it.header) == parent).collect()
    }

    /// A block, and each that dominates it, up to the entry.
    pub(crate) fn dominators(&self, block: Block) -> impl Iterator<Item = Block> {
        let up = |&node: &usize| (node != 0).then(|| self.dominators[node]);
        std::iter::successors(self.graph.number.get(&block).copied(), up)
            .map(|node| self.graph.nodes[node])
    }

    /// The branches that a thread in `block` has taken, with the value that each one's condition had.
    pub(crate) fn guards(&self, block: Block) -> impl Iterator<Item = (Value, bool)> {
        self.dominators(block).filter_map(|block| {
            let &[from] = &self.graph.predecessors[self.graph.number[&block]][..] else {
                return None;
            };
            let (from, branch) = (self.graph.nodes[from], self.graph.nodes[from].terminator());
            branch.condition().map(|_| (branch, from.successors()[0] == block))
        })
    }

    /// The branches that may end a loop without a panic and that each turn passes, from the last to the
    /// first. With each is the value of its condition that goes on.
    pub(crate) fn tests<'a>(&'a self, own: &'a Loop) -> impl Iterator<Item = (Value, bool)> {
        let is_own =
            |block: &Block| self.innermost(*block).is_some_and(|it| it.header == own.header);
        self.dominators(own.latch)
            .take_while(|&block| own.contains(block))
            .filter(is_own)
            .filter_map(|block| {
                let branch = block.terminator();
                let stays = branch
                    .condition()
                    .map(|_| [0, 1].map(|side| own.contains(block.successors()[side])))?;
                let panics = block.successors().iter().any(|next| self.dead_ends.contains(next));
                (stays[0] != stays[1] && !panics).then_some((branch, stays[0]))
            })
    }
}

/// The conditions that all have a known value if `condition` is `wanted`, with those values.
pub(crate) fn conjuncts(condition: Value, wanted: bool) -> Vec<(Value, bool)> {
    /// It bounds the search of a condition whose parts are shared.
    const MOST: usize = 64;
    let (mut found, mut waiting) = (Vec::new(), vec![(condition, wanted)]);
    while let Some((condition, wanted)) = waiting.pop() {
        let is = |index: usize, value: bool| {
            condition.operand(index).as_unsigned() == Some(value.into())
        };
        let parts: &[_] = match (condition.op(), wanted) {
            _ if !condition.is_instruction() || found.len() + waiting.len() > MOST => &[],
            (Op::And, true) | (Op::Or, false) => &[(1, wanted), (0, wanted)],
            (Op::Xor, _) if is(1, true) => &[(0, !wanted)],
            (Op::Select, _) if is(2, !wanted) => &[(1, wanted), (0, true)],
            (Op::Select, _) if is(1, !wanted) => &[(2, wanted), (0, false)],
            _ => &[],
        };
        found.extend(parts.is_empty().then_some((condition, wanted)));
        waiting.extend(parts.iter().map(|&(index, wanted)| (condition.operand(index), wanted)));
    }
    found
}
