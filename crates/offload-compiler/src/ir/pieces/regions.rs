//! Choosing the blocks of each piece.

use super::{LARGEST, SMALLEST, weight};
use crate::ir::graph::Graph;
use crate::llvm::{Block, Function, Op, Value};

/// The graph in an order in which a short side of a branch, such as a panic, comes straight after it.
fn in_order(function: Function) -> Graph {
    let graph = Graph::of(function);
    let earlier =
        |node: usize| graph.predecessors[node].iter().copied().filter(move |&from| from < node);
    // How many blocks must wait for each.
    let mut followers = vec![1; graph.len()];
    for node in (1..graph.len()).rev() {
        followers[earlier(node).max().expect("the entry reaches it")] += followers[node];
    }
    let mut missing = Vec::from_iter((0..graph.len()).map(|node| earlier(node).count()));
    let (mut ready, mut nodes) = (vec![0], Vec::new());
    while let Some(node) = ready.pop() {
        nodes.push(graph.nodes[node]);
        let first_new = ready.len();
        for &next in graph.successors[node].iter().filter(|&&next| next > node) {
            missing[next] -= 1;
            ready.extend((missing[next] == 0).then_some(next));
        }
        ready[first_new..].sort_by_key(|&next| std::cmp::Reverse(followers[next]));
    }
    Graph::numbered(nodes, Block::successors)
}

/// A run of blocks that is entered only at the first.
pub(super) struct Region {
    pub(super) blocks: Vec<Block>,
    /// The block that will call it, which starts as its first.
    pub(super) outer: Block,
    /// Each block that it leaves for, and its own last block on that way.
    pub(super) exits: Vec<(Block, Block)>,
    /// Whether it has the first or the last block of a loop, and not the whole of it.
    pub(super) has_end_of_loop: bool,
}

pub(super) fn of(function: Function) -> Vec<Region> {
    let graph = in_order(function);
    let must_stay = |it: &Value| {
        matches!(it.op(), Op::Alloca | Op::Ret)
            || it.callee().is_some_and(|callee| {
                callee.has_attribute("convergent") || callee.name().starts_with("llvm.stack")
            })
    };
    let weights = Vec::from_iter(
        graph
            .nodes
            .iter()
            .map(|&it| (!it.instructions().iter().any(must_stay)).then(|| weight(it))),
    );
    let (mut regions, mut start) = (Vec::new(), 1);
    while start < graph.len() {
        let (mut total, mut last_source, mut end) = (0, start, None);
        for (node, own) in (start..).zip(&weights[start..]) {
            let sources = if node == start { &[][..] } else { &graph.predecessors[node] };
            let Some(own) = own.filter(|own| total + own <= LARGEST || node == start) else {
                break;
            };
            if sources.iter().any(|&from| from < start) {
                break;
            }
            (total, last_source) =
                (total + own, sources.iter().copied().fold(last_source, usize::max));
            if last_source <= node && total >= SMALLEST {
                end = Some(node + 1);
            }
        }
        regions.extend(end.map(|end| Region {
            blocks: graph.nodes[start..end].to_vec(),
            outer: graph.nodes[start],
            exits: Vec::new(),
            has_end_of_loop: graph.predecessors[start].iter().any(|&from| from >= start)
                || graph.successors[start..end].iter().flatten().any(|&to| to < start),
        }));
        start = end.unwrap_or(start + 1);
    }
    regions
}
