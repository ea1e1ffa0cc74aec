//! How many threads of a kernel to run at once.

use std::collections::HashSet;

use super::survey;
use crate::ir::graph::{Graph, Loops};
use crate::llvm::{Block, Function, Module, Op, Value};
use crate::portable;
use crate::targets::common::cpu::Isa;

/// The most instructions of a kernel that has registers to spare.
/// With 0, `matmul_naive` takes twice as long, and with 100 `rms_norm` and `raycast` a quarter longer.
const SMALL_KERNEL: usize = 200;

/// The most instructions for each load, in a loop that does little else.
/// With 0, `spmv` takes four times as long. With 48, no workload's code changes.
const LIGHT_LOOP: usize = 12;

/// Whether each of a kernel's loops is better without lanes.
pub(super) fn only_walks_lists(function: Function, isa: Isa) -> bool {
    let (graph, usual) = (Graph::of(function), survey::usual_blocks(function));
    let (loops, mut instructions) =
        (graph.loops(), usual.iter().flat_map(|block| block.instructions()));
    let nodes = usual.iter().map(|block| graph.number[block]);
    let headers = Vec::from_iter(nodes.filter(|&node| loops.innermost(node) == Some(node)));
    if headers.is_empty()
        || instructions.any(|call| call.is_call_to(portable::SYNC))
        || !graph.is_reducible()
    {
        return false;
    }
    let own = survey::looked_up(function, &survey::along_row(function, isa.lanes()));
    headers.iter().all(|&header| walks_own_list(&graph, &loops, header, &own))
}

/// The lanes of any other kernel. If its threads walk [rows](super::rows), one turn's words fill the registers.
pub(super) fn choose(module: &Module, function: Function, isa: Isa, walks_rows: bool) -> u32 {
    let instructions =
        Vec::from_iter(survey::usual_blocks(function).into_iter().flat_map(Block::instructions));
    let is_wide =
        |value: &Value| value.op() == Op::Alloca || value.ty() == function.context().double();
    // A small loop is bound by the latency of each turn, which more lanes hide.
    let is_small = instructions.len() <= SMALL_KERNEL && !instructions.iter().any(is_wide);
    match isa {
        Isa::Avx512 | Isa::Avx2 if walks_rows || fits_only_in_half(module, function, isa) => {
            isa.lanes() / 2
        }
        Isa::Avx512 if is_small && Graph::of(function).has_loop() => 2 * isa.lanes(),
        _ => isa.lanes(),
    }
}

/// Whether what a loop carries fits the registers at one for each value, and not at two. Without this
/// `gemm` takes 1.8 times as long.
fn fits_only_in_half(module: &Module, function: Function, isa: Isa) -> bool {
    let graph = Graph::of(function);
    if !graph.has_loop() || !graph.is_reducible() {
        return false;
    }
    let (loops, divergence) = (graph.loops(), survey::along_row(function, isa.lanes()));
    let is_header =
        |block: &Block| loops.innermost(graph.number[block]) == Some(graph.number[block]);
    let headers = survey::usual_blocks(function).into_iter().filter(is_header);
    let most = headers.map(|header| survey::carried_words(module, &divergence, header)).max();
    let registers = if isa == Isa::Avx512 { 32 } else { 16 };
    most.is_some_and(|words| (registers / 2..registers).contains(&words))
}

/// Whether a loop mostly reads on from a place that each thread looked up, as in a row of a sparse
/// matrix. Lanes would gather every element and wait for the longest row, so one at a time is quicker.
pub(super) fn walks_own_list(
    graph: &Graph,
    loops: &Loops,
    header: usize,
    own: &HashSet<Value>,
) -> bool {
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
