//! Control-flow graphs, their dominators and their loops.

use std::collections::{HashMap, HashSet};

use crate::llvm::{Block, Function, Op};

/// The blocks that an entry reaches, numbered in reverse postorder.
pub(crate) struct Graph<N = Block> {
    pub(crate) nodes: Vec<N>,
    pub(crate) successors: Vec<Vec<usize>>,
    pub(crate) predecessors: Vec<Vec<usize>>,
    pub(crate) number: HashMap<N, usize>,
}

impl Graph {
    pub(crate) fn of(function: Function) -> Self {
        Self::new(function.entry(), Block::successors)
    }

    /// The blocks from which every way soon ends in `unreachable`, as a panic does.
    pub(crate) fn dead_ends(&self) -> HashSet<Block> {
        let mut found = HashSet::new();
        for &block in self.nodes.iter().rev() {
            if block.terminator().op() != Op::Ret
                && block.successors().iter().all(|next| found.contains(next))
            {
                found.insert(block);
            }
        }
        found
    }
}

impl<N: Copy + Eq + std::hash::Hash> Graph<N> {
    pub(crate) fn new(entry: N, edges: impl Fn(N) -> Vec<N>) -> Self {
        let mut seen = HashSet::from([entry]);
        let mut stack = vec![(entry, edges(entry))];
        let mut nodes = Vec::new();
        while let Some((node, rest)) = stack.last_mut() {
            match rest.pop() {
                Some(next) if seen.insert(next) => stack.push((next, edges(next))),
                Some(_) => {}
                None => {
                    nodes.push(*node);
                    stack.pop();
                }
            }
        }
        nodes.reverse();
        Self::numbered(nodes, edges)
    }

    /// The graph with its nodes in this order, in which only back edges may point backwards.
    pub(crate) fn numbered(nodes: Vec<N>, edges: impl Fn(N) -> Vec<N>) -> Self {
        let number: HashMap<_, _> = nodes.iter().copied().zip(0..).collect();
        let numbers = |&node: &N| edges(node).iter().map(|next| number[next]).collect();
        let successors: Vec<Vec<usize>> = nodes.iter().map(numbers).collect();
        let mut predecessors = vec![Vec::new(); nodes.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        Self { nodes, successors, predecessors, number }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// `ends`, and the nodes that lead to one of them. The search stops at `fence`.
    pub(crate) fn reaching(&self, mut ends: Vec<usize>, fence: Option<usize>) -> HashSet<usize> {
        let mut found = HashSet::new();
        while let Some(node) = ends.pop() {
            if found.insert(node) && Some(node) != fence {
                ends.extend(&self.predecessors[node]);
            }
        }
        found
    }

    /// Each node's immediate dominator. The entry's is itself.
    pub(crate) fn dominators(&self) -> Vec<usize> {
        const UNKNOWN: usize = usize::MAX;
        let mut parent = vec![UNKNOWN; self.len()];
        parent[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for node in 1..self.len() {
                let known = self.predecessors[node].iter().copied();
                let common =
                    known.filter(|&from| parent[from] != UNKNOWN).reduce(|mut a, mut b| {
                        while a != b {
                            if a > b { a = parent[a] } else { b = parent[b] }
                        }
                        a
                    });
                let common = common.unwrap_or(UNKNOWN);
                changed |= std::mem::replace(&mut parent[node], common) != common;
            }
        }
        parent
    }

    pub(crate) fn has_loop(&self) -> bool {
        self.successors
            .iter()
            .enumerate()
            .any(|(from, targets)| targets.iter().any(|&to| to <= from))
    }

    /// Whether every loop has one way in.
    pub(crate) fn is_reducible(&self) -> bool {
        let parent = self.dominators();
        let dominates = |above: usize, mut node: usize| {
            while node > above {
                node = parent[node];
            }
            node == above
        };
        let mut edges = self.successors.iter().enumerate();
        edges.all(|(from, targets)| targets.iter().all(|&to| to > from || dominates(to, from)))
    }

    /// The loops. One with several ways in is headed by the first of them, and may take in some nodes before the others.
    pub(crate) fn loops(&self) -> Loops {
        let mut around = vec![Vec::new(); self.len()];
        for header in 0..self.len() {
            let latches = self.predecessors[header].iter().copied();
            let mut waiting: Vec<_> = latches.filter(|&latch| latch >= header).collect();
            if !waiting.is_empty() {
                around[header].push(header);
            }
            while let Some(node) = waiting.pop() {
                if node > header && around[node].last() != Some(&header) {
                    around[node].push(header);
                    waiting.extend(&self.predecessors[node]);
                }
            }
        }
        Loops { around }
    }
}

/// Loops, each named by its header.
pub(crate) struct Loops {
    around: Vec<Vec<usize>>,
}

impl Loops {
    /// The loops that hold a node, outermost first.
    pub(crate) fn around(&self, node: usize) -> &[usize] {
        &self.around[node]
    }

    /// Sorts nodes so that a loop is contiguous, and each comes after all that lead to it.
    pub(crate) fn key(&self, node: usize) -> Vec<usize> {
        [self.around(node), &[node]].concat()
    }

    pub(crate) fn innermost(&self, node: usize) -> Option<usize> {
        self.around[node].last().copied()
    }

    pub(crate) fn contains(&self, header: usize, node: usize) -> bool {
        self.around[node].contains(&header)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_loops_and_their_dominators() {
        let edges = [vec![1], vec![2], vec![3, 4], vec![2], vec![1, 5], vec![]];
        let graph = Graph::numbered((0..6).collect(), |node: usize| edges[node].clone());
        assert_eq!(graph.dominators(), [0, 0, 1, 2, 2, 4]);
        let loops = graph.loops();
        let around: Vec<_> = (0..6).map(|node| loops.around(node)).collect();
        assert_eq!(around, [&[][..], &[1], &[1, 2], &[1, 2], &[1], &[]]);
        assert!(graph.is_reducible());
    }

    #[test]
    fn a_loop_with_two_ways_in_is_not_reducible() {
        let edges = [vec![1, 2], vec![2], vec![1]];
        let graph = Graph::new(0, |node: usize| edges[node].clone());
        assert!(!graph.is_reducible());
        assert!(graph.loops().around(0).is_empty());
    }
}
