//! Marking the loops in which a thread may wait for another of its block, which a driver may run only after it.
//!
//! They are found while their accesses are as the source has them. A call at the end of each turn then stands for one.

use std::collections::BTreeMap;

use offload_core::image::KernelInfo;

use crate::ir::graph::Graph;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Value};
use crate::portable::Poll;
use crate::targets::common::gpu::SHARED;

/// `void (i1 takes_lock)`.
const POLLED: &str = "__spirv_polled";

/// A kernel that flags its panics says by that that it waits for other blocks, so its polls of a buffer are taken to be for them.
pub(in crate::targets::spirv) fn mark(module: &Module, kernel: &KernelInfo, entry: Function) {
    let is_shared = |poll: &Poll| {
        let origins = ir::origins(poll.access.operand(0));
        origins.iter().any(|origin| origin.ty().address_space() == SHARED)
    };
    let (graph, mut by_header) = (Graph::of(entry), BTreeMap::<_, bool>::new());
    for poll in Poll::all_in(entry) {
        if kernel.panic_flag.is_none() || poll.takes_lock() || is_shared(&poll) {
            *by_header.entry(graph.number[&poll.header]).or_default() |= poll.takes_lock();
        }
    }
    for (header, takes_lock) in by_header {
        let polled = module.declare(POLLED, module.cx.void().function(&[module.cx.int(1)]));
        end_each_turn(module, &graph, header, polled, module.cx.bool(takes_lock));
    }
}

/// Adds a call on each way back to a loop's header.
pub(super) fn end_each_turn(
    module: &Module,
    graph: &Graph,
    header: usize,
    callee: Function,
    argument: Value,
) {
    for &latch in graph.predecessors[header].iter().filter(|&&from| from >= header) {
        let back = edit::split_edge(module, graph.nodes[latch], graph.nodes[header]);
        Builder::at_start(module, back).call(callee, &[argument]);
    }
}

pub(super) fn is_mark(call: Value) -> bool {
    call.is_call_to(POLLED)
}

/// Removes the marks, and gives for each whether its loop takes a lock.
pub(in crate::targets::spirv) fn unmark(entry: Function) -> Vec<bool> {
    let marks = Vec::from_iter(entry.instructions().into_iter().filter(|&it| is_mark(it)));
    let locks = marks.iter().map(|mark| !mark.operand(0).is_zero()).collect();
    marks.into_iter().for_each(Value::erase);
    locks
}
