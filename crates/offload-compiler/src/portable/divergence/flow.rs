//! A function's control flow, in the order that a group of lanes walks it.
//!
//! Lanes that take different ways at a branch cannot all go on at once. The group always runs the
//! earliest block that any lane has reached, and the other lanes wait at theirs. In the order used
//! here a loop is contiguous and ends in its latch, and so is all that a block dominates. Lanes
//! therefore join again as early as they can, and a definition still dominates its uses.

use std::collections::{BTreeSet, HashMap};

use crate::ir::graph::{Graph, Loops};
use crate::llvm::{Block, Function, Op};
use crate::portable;

/// The most instructions that are copied for one edge that leads only to a panic. It bounds the growth
/// of the code. It is above what a run of merged checks leaves.
const MAX_PANIC_PATH: usize = 800;

pub(crate) struct Flow {
    /// The blocks in order, without those from which a thread can only panic.
    pub(crate) graph: Graph,
    /// For each block, an earlier one that has just the same lanes, if one is known.
    pub(crate) same_lanes_as: Vec<Option<usize>>,
}

impl Flow {
    pub(crate) fn of(function: Function) -> Self {
        let panicking = panic_paths(function);
        let edges = |block: Block| {
            let mut targets = block.successors();
            targets.retain(|target| !panicking.contains_key(target));
            targets
        };
        let plain = Graph::new(function.entry(), edges);
        let mut order = compact_order(&plain);
        // The group ends at the exit, so that must come after any code from which lanes can only panic.
        order[1..].sort_by_key(|block| block.first().is_some_and(|it| it.op() == Op::Ret));
        let graph = Graph::numbered(order, edges);
        let (dominators, loops) = (graph.dominators(), graph.loops());
        let same = |node| same_lanes_as(&graph, &dominators, &loops, node);
        Self { same_lanes_as: (0..graph.len()).map(same).collect(), graph }
    }

    /// The number of a block, unless a thread there can only panic.
    pub(crate) fn number(&self, block: Block) -> Option<usize> {
        self.graph.number.get(&block).copied()
    }
}

/// The small trees of blocks that end in panics, with their sizes.
fn panic_paths(function: Function) -> HashMap<Block, usize> {
    let mut sizes = HashMap::new();
    for &block in Graph::of(function).nodes[1..].iter().rev() {
        let instructions = block.instructions();
        let calls_out = instructions.iter().any(|call| {
            call.op() == Op::Call && call.intrinsic().is_none() && !call.is_call_to(portable::PANIC)
        });
        let after: Option<usize> = block.successors().iter().map(|next| sizes.get(next)).sum();
        let size = after.map(|after| after + instructions.len());
        if let Some(size) = size.filter(|&size| size <= MAX_PANIC_PATH)
            && block.terminator().op() != Op::Ret
            && !calls_out
        {
            sizes.insert(block, size);
        }
    }
    sizes
}

/// Walks the dominator tree, but puts what lies outside a loop after all of the loop.
pub(crate) fn compact_order<N: Copy + Eq + std::hash::Hash>(graph: &Graph<N>) -> Vec<N> {
    let (dominators, loops) = (graph.dominators(), graph.loops());
    let mut children = vec![Vec::new(); graph.len()];
    for (node, &parent) in dominators.iter().enumerate().skip(1) {
        let left = loops.around(parent).iter().find(|&&header| !loops.contains(header, node));
        children[*left.unwrap_or(&parent)].push((left.is_some(), node));
    }
    let (mut order, mut waiting) = (Vec::new(), vec![0]);
    while let Some(node) = waiting.pop() {
        order.push(graph.nodes[node]);
        children[node].sort_unstable();
        waiting.extend(children[node].iter().rev().map(|&(_, child)| child));
    }
    order
}

/// A dominator in the same loop from which every lane comes to `node`.
fn same_lanes_as(graph: &Graph, dominators: &[usize], loops: &Loops, node: usize) -> Option<usize> {
    let level = loops.innermost(node);
    if node == 0 || level == Some(node) {
        return None;
    }
    let mut above =
        std::iter::successors(Some(dominators[node]), |&at| (at != 0).then(|| dominators[at]));
    let dominator = above.find(|&at| loops.innermost(at) == level)?;
    let (mut seen, mut waiting) = (BTreeSet::new(), graph.successors[dominator].clone());
    while let Some(at) = waiting.pop() {
        if at > node || at <= dominator {
            return None;
        }
        if at != node && seen.insert(at) {
            waiting.extend(&graph.successors[at]);
        }
    }
    Some(dominator)
}

/// Where lanes may be waiting, given which branches they disagree on.
pub(crate) struct Schedule {
    /// For each block, the others at which lanes may wait while it runs.
    waiting: Vec<BTreeSet<usize>>,
    /// The blocks that the group may come to with no lane for them.
    may_be_idle: Vec<bool>,
}

impl Schedule {
    pub(crate) fn new(flow: &Flow, diverges: impl Fn(usize) -> bool) -> Self {
        let count = flow.graph.len();
        let mut schedule =
            Self { waiting: vec![BTreeSet::new(); count], may_be_idle: vec![false; count] };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (node, targets) in flow.graph.successors.iter().enumerate() {
                let ways = if diverges(node) { targets.len().max(1) } else { 1 };
                // The group also goes on with no lane from here: if it had none, or they all return.
                let returns_early = targets.is_empty() && !schedule.has_every_lane(node);
                let none = (returns_early || schedule.skip(node).is_some()).then_some(&[][..]);
                for taken in targets.chunks(ways).chain(none) {
                    let next = schedule.next(node, taken);
                    let mut others = schedule.waiting[node].clone();
                    others.extend(taken);
                    others.remove(&next);
                    changed |= !others.is_subset(&schedule.waiting[next]);
                    schedule.waiting[next].extend(others);
                    if taken != [next] && flow.same_lanes_as[next].is_none() {
                        changed |= !std::mem::replace(&mut schedule.may_be_idle[next], true);
                    }
                }
            }
        }
        schedule
    }

    /// The block that the group goes to when the lanes of `node` have left for `taken`.
    pub(crate) fn next(&self, node: usize, taken: &[usize]) -> usize {
        let earliest = taken.iter().chain(self.waiting[node].first()).min();
        *earliest.expect("the lanes are somewhere")
    }

    /// Where the group goes if it finds no lane at `node`. It is `None` if that cannot happen.
    pub(crate) fn skip(&self, node: usize) -> Option<usize> {
        self.waiting[node].first().copied().filter(|_| self.may_be_idle[node])
    }

    /// Whether lanes that go along an edge may find others already at its end.
    pub(crate) fn joins_others(&self, from: usize, to: usize) -> bool {
        self.waiting[from].contains(&to)
    }

    /// Whether a block has all the lanes that the function started with.
    pub(crate) fn has_every_lane(&self, node: usize) -> bool {
        self.waiting[node].is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_comes_before_its_exits() {
        // 1 and 3 form a loop, which 2 and 4 leave.
        let edges = [vec![1], vec![2, 3], vec![5], vec![4, 1], vec![5], vec![]];
        let graph = Graph::numbered((0..6).collect(), |node: usize| edges[node].clone());
        assert_eq!(compact_order(&graph), [0, 1, 3, 2, 4, 5]);
    }
}
