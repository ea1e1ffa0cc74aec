//! How many threads of a kernel to run at once.

use std::collections::HashSet;

use crate::ir;
use crate::ir::graph::{Graph, Loops};
use crate::llvm::{Function, Op, Value};
use crate::portable::divergence::Divergence;
use crate::portable::{self, Answers};
use crate::targets::common::cpu::Isa;

/// The most instructions of a kernel that has registers to spare.
/// With 0, `matmul_naive` takes twice as long. With 200, no workload gains.
const SMALL_KERNEL: usize = 100;

/// The most instructions for each load, in a loop that does little else.
/// With 0, `spmv` takes four times as long. With 48, no workload's code changes.
const LIGHT_LOOP: usize = 12;

pub(super) fn choose(function: Function, isa: Isa) -> u32 {
    let (graph, instructions) = (Graph::of(function), function.instructions());
    let loops = graph.loops();
    let headers: Vec<_> =
        (0..graph.len()).filter(|&node| loops.innermost(node) == Some(node)).collect();
    if headers.is_empty() {
        return isa.lanes();
    }
    let has_barrier = instructions.iter().any(|call| call.is_call_to(portable::SYNC));
    if !has_barrier && graph.is_reducible() {
        let own = loaded_per_thread(function);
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

/// The values that come from a load whose address depends on the thread's `x`. The kernel is not in
/// LCSSA form yet, so some after a loop may be missed, which can cost only speed.
fn loaded_per_thread(function: Function) -> HashSet<Value> {
    let [x, _, _] = Answers::of(function).thread_id;
    let divergence = Divergence::given_varying(function, &[x]);
    let is_private = |address| ir::origins(address).iter().all(|origin| origin.op() == Op::Alloca);
    let is_looked_up = |load: &Value| {
        load.op() == Op::Load
            && !divergence.is_uniform(load.operand(0))
            && !is_private(load.operand(0))
    };
    ir::with_users(function.instructions().into_iter().filter(is_looked_up))
}
