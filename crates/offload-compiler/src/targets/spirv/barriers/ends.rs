//! Where in a [`Skeleton`] a thread may already have ended, and where a whole block must end.

use std::collections::HashSet;

use super::skeleton::{Skeleton, Stretch};
use crate::ir::graph::Graph;
use crate::llvm::{Block, Op, Value};
use crate::portable;

pub(super) struct Ends {
    /// The blocks that a thread may come to after it has ended.
    pub(super) after_an_end: HashSet<Block>,
    /// The barriers at which a block ends if a thread has panicked. Its outputs are then unspecified anyway, and so
    /// what follows needs no guards. No thread has returned before one of these.
    pub(super) panic_votes: HashSet<Block>,
    /// The joints at which a block ends if no thread is live. Every turn of a loop passes one, since the loop's own
    /// count may be far more than a bounds check allows.
    pub(super) live_votes: HashSet<Block>,
}

impl Ends {
    pub(super) fn of(skeleton: &Skeleton, stretches: &[Stretch]) -> Self {
        let panicking = panicking(skeleton);
        let (mut returns, mut panics) =
            (Vec::from_iter(skeleton.relayed.iter().copied()), Vec::new());
        for stretch in stretches {
            let next = stretch.blocks.iter().flat_map(|block| block.successors());
            for tail in next.filter(|next| !skeleton.before_barrier.contains(next)) {
                if panicking.contains(&tail) {
                    panics.push(stretch.to)
                } else {
                    returns.push(stretch.to)
                }
            }
        }
        let mut after_an_end = reached_from(&returns, |_| true);
        let after_panic = reached_from(&panics, |block| barrier_in(block).is_none());
        let panic_votes = after_panic
            .difference(&after_an_end)
            .copied()
            .filter(|&it| barrier_in(it).is_some())
            .collect();
        after_an_end.extend(after_panic);
        let mut live_votes = places_for_live_votes(skeleton, &panic_votes);
        live_votes.retain(|joint| after_an_end.contains(joint));
        Self { after_an_end, panic_votes, live_votes }
    }
}

pub(super) fn barrier_in(block: Block) -> Option<Value> {
    block.first().filter(|call| call.is_call_to(portable::SYNC))
}

/// The blocks from which every way claims the panic record.
fn panicking(skeleton: &Skeleton) -> HashSet<Block> {
    let [record, ..] =
        *skeleton.function.params().last_chunk::<4>().expect("a `PanicSink` ends the parameters");
    let mut found = HashSet::from_iter(
        record.users().into_iter().filter(|it| it.op() == Op::AtomicRmw).map(Value::block),
    );
    for block in Graph::of(skeleton.function).nodes.into_iter().rev() {
        let next = block.successors();
        if !next.is_empty() && next.iter().all(|next| found.contains(next)) {
            found.insert(block);
        }
    }
    found
}

fn reached_from(starts: &[Block], goes_on: impl Fn(Block) -> bool) -> HashSet<Block> {
    let next = |block: Option<Block>| match block {
        None => starts.to_vec(),
        Some(block) if goes_on(block) => block.successors(),
        Some(_) => Vec::new(),
    };
    Graph::new(None, |block| next(block).into_iter().map(Some).collect())
        .nodes
        .into_iter()
        .flatten()
        .collect()
}

/// For each loop in which no turn has to pass a vote, a joint that every turn passes. It is a barrier if one will do.
fn places_for_live_votes(skeleton: &Skeleton, panic_votes: &HashSet<Block>) -> HashSet<Block> {
    let (graph, mut places) = (Graph::of(skeleton.function), HashSet::new());
    let dominators = graph.dominators();
    for header in
        (0..graph.len()).rev().filter(|&node| skeleton.joints.contains(&graph.nodes[node]))
    {
        let latch = graph.predecessors[header].iter().copied().find(|&from| from >= header);
        let passed =
            std::iter::successors(latch, |&node| (node > header).then(|| dominators[node]));
        let passed = Vec::from_iter(passed.map(|node| graph.nodes[node]));
        if !passed.iter().any(|joint| {
            [&skeleton.relayed, panic_votes, &places].iter().any(|it| it.contains(joint))
        }) {
            places.extend(
                passed.iter().find(|&&block| barrier_in(block).is_some()).or(passed.last()),
            );
        }
    }
    places
}
