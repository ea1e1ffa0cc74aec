//! Making a thread that returns early finish before the rest of its wave passes a barrier.
//!
//! An AMD wave runs the two sides of a divergent branch one after the other, in either order, and
//! its barrier waits for other waves only. So if one side writes and returns while the other goes
//! on to a barrier, the writes may come too late. Here that side gets a copy of its remaining code,
//! which joins the other side again before the threads part.

use std::collections::HashSet;

use crate::error::Result;
use crate::ir::edit;
use crate::ir::graph::Graph;
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Value};
use crate::portable::divergence::Divergence;
use crate::portable::{self, Answers};

/// `i1 (i1)`: keeps LLVM from undoing the join.
pub(super) const HIDE: &str = "__offload_hide";

pub(super) fn finish_early(module: &Module, kernel: Function) -> Result<()> {
    let waits =
        |block: &Block| block.instructions().iter().any(|call| call.is_call_to(portable::SYNC));
    if !kernel.blocks().iter().any(waits) {
        return Ok(());
    }
    crate::ir::reducible::make(module, kernel)?;
    module.run_on(kernel, "lower-switch,lcssa")?;
    let graph = Graph::of(kernel);
    let will_wait = leading_to(&graph, waits);
    let will_write = leading_to(&graph, |block| block.instructions().into_iter().any(writes));
    for node in divergent_branches(&graph, kernel) {
        let [first, second] = graph.successors[node][..] else { continue };
        for (leaves, stays) in [(first, second), (second, first)] {
            if will_wait.contains(&stays)
                && !will_wait.contains(&leaves)
                && will_write.contains(&leaves)
            {
                rejoin(module, graph.nodes[node], graph.nodes[leaves], graph.nodes[stays]);
            }
        }
    }
    module.run_on(kernel, "unreachableblockelim")
}

fn writes(instruction: Value) -> bool {
    match instruction.op() {
        Op::Call => match instruction.intrinsic() {
            Some(name) => name.starts_with("mem"),
            None => !instruction.is_call_to(portable::PANIC),
        },
        op => matches!(op, Op::Store | Op::AtomicRmw | Op::CmpXchg),
    }
}

/// The blocks that are wanted, or from which one can be reached.
fn leading_to(graph: &Graph, is_wanted: impl Fn(&Block) -> bool) -> HashSet<usize> {
    let wanted = (0..graph.len()).filter(|&node| is_wanted(&graph.nodes[node]));
    graph.reaching(wanted.collect(), None)
}

/// The blocks at whose end threads may disagree, other than about whether to panic.
fn divergent_branches(graph: &Graph, kernel: Function) -> Vec<usize> {
    let divergence = Divergence::given_varying(kernel, &Answers::of(kernel).thread_id);
    let diverges =
        |block: Block| divergence.flow.number(block).is_some_and(|at| divergence.diverges(at));
    (0..graph.len()).filter(|&node| diverges(graph.nodes[node])).collect()
}

fn rejoin(module: &Module, from: Block, leaves: Block, stays: Block) {
    let (function, cx) = (from.function(), module.cx);
    let join = edit::split_edge(module, from, stays);
    join.terminator().erase();
    let b = Builder::at_end(module, join);
    let is_done = b.phi(cx.int(1), &[(cx.bool(false), from)]);
    let hide = module.declare(HIDE, cx.int(1).function(&[cx.int(1)]));
    hide.add_attributes(Place::Function, &["convergent"]);
    let exit = function.add_block("");
    b.branch(b.call(hide, &[is_done]), exit, stays);
    Builder::at_end(module, exit).ret_void();

    // The original keeps a predecessor that nothing reaches, so its phis need no change.
    let start = edit::split_edge(module, from, leaves);
    let tail = Graph::new(start, Block::successors).nodes;
    let copies = edit::copy_blocks(module, &tail);
    from.retarget(start, copies.block(start));
    for end in tail
        .into_iter()
        .map(|block| copies.block(block))
        .filter(|it| it.terminator().op() == Op::Ret)
    {
        end.terminator().erase();
        is_done.add_incoming(cx.bool(true), end);
        Builder::at_end(module, end).jump(join);
    }
}
