//! Finding the loops in which a thread may wait for another.

use std::collections::HashSet;
use std::iter;

use super::{Answers, Query, SYNC};
use crate::ir;
use crate::ir::graph::{Graph, Loops};
use crate::llvm::{Block, Function, Op, Update, Value};

/// An atomic or volatile access with which a loop looks again and again at one place.
pub(crate) struct Poll {
    pub(crate) access: Value,
    pub(crate) header: Block,
}

impl Poll {
    pub(crate) fn all_in(function: Function) -> Vec<Self> {
        let (graph, mut polls) = (Graph::of(function), Vec::new());
        let loops = graph.loops();
        for (node, block) in graph.nodes.iter().enumerate() {
            for access in block.instructions().into_iter().filter(|&access| can_poll(access)) {
                let users = ir::with_users([access]);
                let waits = |&&header: &&usize| {
                    let is_inside = |value: Value| {
                        let at = value.is_instruction().then(|| graph.number.get(&value.block()));
                        at.flatten().is_some_and(|&at| loops.contains(header, at))
                    };
                    // An outer loop may look at several places in turn, with an inner one.
                    let is_outer = loops.innermost(node) != Some(header);
                    (is_outer && access.op() == Op::Load || repeats(access, is_inside))
                        && users.iter().any(|&user| may_decide(user) && is_inside(user))
                };
                let header = loops.around(node).iter().rev().find(waits);
                polls.extend(header.map(|&header| Self { access, header: graph.nodes[header] }));
            }
        }
        polls
    }

    /// Whether what it finds decides when its loop ends.
    pub(crate) fn ends_loop(&self) -> bool {
        self.ends_by([self.access])
    }

    fn body(&self) -> HashSet<Block> {
        let graph = Graph::of(self.header.function());
        let (loops, header) = (graph.loops(), graph.number[&self.header]);
        (0..graph.len())
            .filter(|&node| loops.contains(header, node))
            .map(|node| graph.nodes[node])
            .collect()
    }

    fn ends_by(&self, values: impl IntoIterator<Item = Value>) -> bool {
        let body = self.body();
        let is_exit = |user: &Value| {
            let block = user.block();
            let mut targets = block.successors().into_iter();
            *user == block.terminator()
                && body.contains(&block)
                && targets.any(|it| !body.contains(&it) && it.terminator().op() != Op::Unreachable)
        };
        ir::with_users(values).iter().filter(|it| it.is_instruction()).any(is_exit)
    }

    /// Whether no value that another thread writes can decide the turns of any loop around it. It is then no wait.
    pub(crate) fn is_only_in_counted_loops(&self) -> bool {
        let graph = Graph::of(self.header.function());
        let loops = graph.loops();
        let around = loops.around(graph.number[&self.access.block()]);
        graph.is_reducible() && around.iter().all(|&header| is_counted(&graph, &loops, header))
    }

    /// Whether it seems to take a lock. Lanes in step would then wait for ever for one of themselves.
    pub(crate) fn takes_lock(&self) -> bool {
        matches!(self.access.update(), Some(Update::Swap | Update::Binary(Op::Or)))
            || self.access.op() == Op::CmpXchg
            || self.passes_turn_on() && self.awaits_own_value()
    }

    /// Whether it is held against a value, or read at a place, that may differ within a block. Blocks that take turns need
    /// no more than other waits. Nor does a flag that stops a search, where each thread has a new test on each turn.
    fn awaits_own_value(&self) -> bool {
        let is_test = |it: Value| it.ty().int_bits() == Some(1);
        let (mut found, mut waiting) = (HashSet::new(), vec![self.access]);
        while let Some(value) = waiting.pop() {
            if found.insert(value) {
                waiting.extend(
                    value.users().into_iter().filter(|&user| !is_test(value) || is_test(user)),
                );
            }
        }
        let (own, body) = (self.own_values(), self.body());
        let is_new_test = |it: Value| is_test(it) && body.contains(&it.block());
        let is_awaited = |it: Value| own.contains(&it) && !is_new_test(it);
        self.ends_by(found.into_iter().filter(|it| it.operands().into_iter().any(is_awaited)))
    }

    /// What comes from a thread's index or from another of its updates, also by way of private memory.
    fn own_values(&self) -> HashSet<Value> {
        let function = self.header.function();
        let mut sources = function.instructions();
        sources.retain(|it| it.update().is_some() && *it != self.access);
        if function.params().len() >= Query::COUNT {
            sources.extend(Answers::of(function).thread_id);
        }
        let mut own = ir::with_users(sources);
        let is_kept = |it: &Value| {
            it.op() == Op::Store
                && ir::origins(it.operand(1)).iter().any(|at| at.op() == Op::Alloca)
        };
        if own.iter().any(is_kept) {
            let may_be_kept = |it: &Value| {
                it.op() == Op::Load && it.is_plain_access() && may_be_private(it.operand(0))
            };
            own.extend(ir::with_users(function.instructions().into_iter().filter(may_be_kept)));
        }
        own
    }

    /// Whether the thread goes on to change what it has waited for, with no barrier between, as with a ticket lock.
    fn passes_turn_on(&self) -> bool {
        let place = ir::address_of(self.access);
        let is_change = |it: &Value| it.op() != Op::Load && ir::address_of(*it) == place;
        let (mut waiting, mut seen) = (self.access.block().successors(), HashSet::new());
        while let Some(block) = waiting.pop() {
            if block == self.header || !seen.insert(block) {
                continue;
            }
            match block.instructions().iter().find(|it| it.is_call_to(SYNC) || is_change(it)) {
                Some(found) if is_change(found) => return true,
                Some(_) => {}
                None => waiting.extend(block.successors()),
            }
        }
        false
    }
}

/// Whether each turn of a loop comes to each of its exits, which test only its counters and what was known before it.
fn is_counted(graph: &Graph, loops: &Loops, header: usize) -> bool {
    let is_inside = |&node: &usize| loops.contains(header, node);
    let latches = Vec::from_iter(graph.predecessors[header].iter().copied().filter(is_inside));
    let [latch] = latches[..] else { return false };
    let (parents, dead_ends) = (graph.dominators(), graph.dead_ends());
    let on_each_turn =
        iter::successors(Some(latch), |&node| (node != header).then(|| parents[node]));
    let on_each_turn = HashSet::<_>::from_iter(on_each_turn);
    let leaves = |to: &usize| !is_inside(to) && !dead_ends.contains(&graph.nodes[*to]);
    let mut exits = Vec::from_iter((0..graph.len()).filter(is_inside));
    exits.retain(|&node| graph.successors[node].iter().any(leaves));
    if exits.is_empty() || !exits.iter().all(|exit| on_each_turn.contains(exit)) {
        return false;
    }

    let mut waiting =
        Vec::from_iter(exits.iter().map(|&exit| graph.nodes[exit].terminator().operand(0)));
    let mut seen = HashSet::new();
    while let Some(value) = waiting.pop() {
        let node = value.is_instruction().then(|| graph.number.get(&value.block())).flatten();
        match value.op() {
            _ if !node.is_some_and(is_inside) || !seen.insert(value) => {}
            Op::Phi if node == Some(&header) => waiting.extend(value.operands()),
            op if op.is_division() || ir::edit::is_arithmetic(value) => {
                waiting.extend(value.operands())
            }
            _ => return false,
        }
    }
    true
}

/// An update that counts is left out, as that of a queue of work is.
fn can_poll(access: Value) -> bool {
    match (access.op(), access.update()) {
        (Op::Load, _) => !access.is_plain_access(),
        (_, Some(Update::Binary(Op::Add | Op::Sub))) => access.operand(1).is_zero(),
        (op, update) => op == Op::CmpXchg || update.is_some(),
    }
}

/// Whether an access may be the same on each turn of a loop. A compare-exchange that only retries is not.
fn repeats(access: Value, is_inside: impl Fn(Value) -> bool) -> bool {
    if access.op() == Op::CmpXchg && is_inside(access.operand(1)) {
        return false;
    }
    let (mut waiting, mut seen) = (access.operands(), HashSet::new());
    waiting.truncate(2);
    while let Some(value) = waiting.pop() {
        match value.op() {
            _ if !is_inside(value) || !seen.insert(value) => {}
            Op::Load if may_be_private(value.operand(0)) => {}
            // LLVM may not have moved that out of the loop yet.
            _ if value.op() != Op::Call && ir::edit::is_arithmetic(value) => {
                waiting.extend(value.operands())
            }
            _ => return false,
        }
    }
    true
}

fn may_decide(user: Value) -> bool {
    user == user.block().terminator() || user.op() == Op::Store && may_be_private(user.operand(1))
}

/// Code that was built for a debugger passes its values through such memory.
fn may_be_private(address: Value) -> bool {
    ir::origins(address).iter().any(|origin| matches!(origin.op(), Op::Alloca | Op::IntToPtr))
}
