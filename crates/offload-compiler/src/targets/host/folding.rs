//! Seeing a flat block as the rectangle that its kernel makes of it, as with `t % 16` and `t / 16`.
//!
//! Along a row of that rectangle, one of those steps evenly and the other stays the same.

use offload_core::image::KernelInfo;

use super::survey;
use crate::error::Result;
use crate::ir;
use crate::ir::graph::Graph;
use crate::llvm::{Block, Builder, Function, Module, Op, Value};
use crate::portable::{self, Answers};

/// The widths that are tried.
const WIDTHS: [u32; 3] = [16, 8, 4];

/// How many turns each loop is taken to have.
const TURNS: f64 = 8.0;

/// Gives the kernel with its block as the code now sees it.
pub(super) fn fold(
    module: &Module,
    kernel: &KernelInfo,
    function: Function,
    lanes: u32,
) -> Result<KernelInfo> {
    let mut folded = kernel.clone();
    let (Some([threads, 1, 1]), graph) = (kernel.block, Graph::of(function)) else {
        return Ok(folded);
    };
    let [x, ..] = Answers::of(function).thread_id;
    let is_modulo = |it: &Value| {
        matches!(it.op(), Op::And | Op::URem | Op::LShr) && it.operand(1).is_constant()
    };
    if !graph.is_reducible() || !ir::with_users([x]).iter().any(is_modulo) {
        return Ok(folded);
    }
    let (loops, usual) = (graph.loops(), survey::usual_blocks(function));
    let gathers = |columns: u32| {
        let divergence = survey::along_row(function, columns);
        let in_block = |block: Block| {
            let addresses = block
                .instructions()
                .into_iter()
                .filter(|&access| survey::is_spread(module, &divergence, access))
                .filter_map(ir::address_of);
            let count =
                addresses.filter(|&address| divergence.shape(address).stride().is_none()).count();
            count as f64 * TURNS.powi(loops.around(graph.number[&block]).len() as i32)
        };
        usual.iter().copied().map(in_block).sum::<f64>()
    };
    // Shorter rows have a cost, so each must halve the gathers.
    let mut best = (lanes, gathers(lanes));
    for columns in
        WIDTHS.into_iter().filter(|&columns| columns < lanes.min(threads) && threads % columns == 0)
    {
        if best.1 > 0.0
            && let left = gathers(columns)
            && left <= best.1 / 2.0
        {
            best = (columns, left);
        }
    }
    let (columns, _) = best;
    if columns == lanes {
        return Ok(folded);
    }
    folded.block = Some([columns, threads / columns, 1]);
    let (Answers { thread_id: [_, y, _], num_threads: [width, height, _], .. }, b) =
        (Answers::of(function), Builder::at_start(module, function.entry()));
    for (answer, flat) in [(y, 0), (width, threads), (height, 1)] {
        answer.replace_uses_with(b.cx.i64(flat.into()));
    }
    let number = b.add(b.mul(y, b.cx.i64(columns.into())), x);
    x.replace_uses_with(number);
    number.set_operand(1, x);
    portable::describe_params(function, &folded);
    module.run_on(function, "instcombine<no-verify-fixpoint>,early-cse")?;
    portable::address_in_bytes(module, function);
    Ok(folded)
}
