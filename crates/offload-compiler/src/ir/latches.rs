//! Giving each loop one way back to its start.
//!
//! Where there are several, as in `for .. { if .. { .. } }`, LLVM makes a loop within a loop. Threads
//! then go round at different paces, and a counter that they all shared starts to vary.

use super::graph::Graph;
use crate::llvm::{Block, Builder, Function, Module};

pub(crate) fn merge(module: &Module, function: Function) {
    let graph = Graph::of(function);
    let dominators = graph.dominators();
    for (node, &header) in graph.nodes.iter().enumerate() {
        let is_below = |from: &usize| {
            std::iter::successors(Some(*from), |&at| (at > node).then(|| dominators[at])).last()
                == Some(node)
        };
        let sources = graph.predecessors[node].iter().copied().filter(is_below);
        let latches: Vec<_> = sources.map(|from| graph.nodes[from]).collect();
        if latches.iter().any(|&latch| latch != latches[0]) {
            join(module, header, &latches);
        }
    }
}

/// Makes edges to a block go through a new one, and gives that. `latches` has each source once for each of its edges.
pub(crate) fn join(module: &Module, header: Block, latches: &[Block]) -> Block {
    let b = Builder::at_end(module, header.function().add_block("latch"));
    for phi in header.phis() {
        let (back, mut others): (Vec<_>, _) =
            phi.incoming().into_iter().partition(|(_, from)| latches.contains(from));
        let is_one_value = back.iter().all(|(value, _)| *value == back[0].0);
        others.push((if is_one_value { back[0].0 } else { b.phi(phi.ty(), &back) }, b.block()));
        phi.replace_with(Builder::before(module, phi).phi(phi.ty(), &others));
    }
    b.jump(header);
    for latch in latches {
        latch.retarget(header, b.block());
        b.block().terminator().take_loop_properties(latch.terminator());
    }
    b.block()
}
