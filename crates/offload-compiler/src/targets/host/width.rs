//! How many threads of a kernel to run at once.

use std::collections::HashSet;

use super::survey;
use crate::ir::graph::{Graph, Loops};
use crate::llvm::{Function, Module, Op, Value};
use crate::portable;
use crate::targets::common::cpu::Isa;

/// The most instructions of a kernel that has registers to spare.
/// With 0, `matmul_naive` takes twice as long. With 200, no workload gains.
const SMALL_KERNEL: usize = 100;

/// The most instructions for each load, in a loop that does little else.
/// With 0, `spmv` takes four times as long. With 48, no workload's code changes.
const LIGHT_LOOP: usize = 12;

pub(super) fn choose(module: &Module, function: Function, isa: Isa) -> u32 {
    let lanes = choose0(module, function, isa);
    match std::env::var("W") {
        Ok(w) if lanes > 1 => w.parse().unwrap(),
        _ => lanes,
    }
}
fn choose0(module: &Module, function: Function, isa: Isa) -> u32 {
    let (graph, usual) = (Graph::of(function), survey::usual_blocks(function));
    let (loops, instructions) =
        (graph.loops(), Vec::from_iter(usual.iter().flat_map(|block| block.instructions())));
    let nodes = usual.iter().map(|block| graph.number[block]);
    let headers = Vec::from_iter(nodes.filter(|&node| loops.innermost(node) == Some(node)));
    if headers.is_empty() {
        return isa.lanes();
    }
    let has_barrier = instructions.iter().any(|call| call.is_call_to(portable::SYNC));
    if !has_barrier && graph.is_reducible() {
        let own = survey::looked_up(function, &survey::along_row(function, isa.lanes()));
        if headers.iter().all(|&header| walks_own_list(&graph, &loops, header, &own)) {
            return 1;
        }
    }
    // A small loop is bound by the latency of each turn, which more lanes hide.
    let is_small =
        instructions.len() <= SMALL_KERNEL && instructions.iter().all(|i| i.op() != Op::Alloca);
    if is_small && isa == Isa::Avx512 { 2 * isa.lanes() } else { isa.lanes() }
}

/// Whether a loop mostly reads on from a place that each thread looked up, as in a row of a sparse
/// matrix. Lanes would gather every element and wait for the longest row, so one at a time is quicker.
fn walks_own_list(graph: &Graph, loops: &Loops, header: usize, own: &HashSet<Value>) -> bool {
    let is_counter = |phi: &Value| {
        let steps = |next: &Value| {
            matches!(next.op(), Op::Add | Op::Gep)
                && next.operand(0) == *phi
                && next.operand(1).is_constant()
        };
        own.contains(phi) && phi.operands().iter().any(steps)
    };
    let nodes = (0..graph.len()).filter(|&node| loops.contains(header, node));
    let body: Vec<_> = nodes.flat_map(|node| graph.nodes[node].instructions()).collect();
    let gathers =
        body.iter().filter(|load| load.op() == Op::Load && own.contains(&load.operand(0)));
    graph.nodes[header].phis().iter().any(is_counter) && body.len() <= LIGHT_LOOP * gathers.count()
}
