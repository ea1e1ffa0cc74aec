//! Moving shared memory and private arrays to the scratch memory that the runtime lends.
//!
//! Scratch holds the block's shared memory and then one frame for each group of lanes. A frame
//! starts with the group's private arrays. Dynamic shared memory comes last. Both kinds of shared memory have margins.

use std::collections::HashMap;

use super::interleave::Interleaving;
use super::layout::LANE_GROUP;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Op, Value};
use crate::portable::{self, Answers, LaneOp};

/// Bytes at the start of scratch that idle lanes read and write, in place of their own addresses.
pub(super) const SINK_BYTES: u64 = 256;

/// Unused bytes on each side of shared memory, into which a row's idle lanes may reach. The sink is the first.
pub(super) const MARGIN_BYTES: u64 = SINK_BYTES;

/// The parameters that follow a placed kernel's own.
#[derive(Clone, Copy)]
pub(super) struct Tail {
    pub(super) answers: Answers,
    pub(super) dynamic_shared: Value,
    pub(super) scratch: Value,
    /// The frame of this thread's group.
    pub(super) frame: Value,
    /// This thread's place in its group.
    pub(super) lane: Value,
}

impl Tail {
    pub(super) fn of(params: &[Value]) -> Self {
        let (earlier, &[dynamic_shared, scratch, frame, lane]) =
            params.split_last_chunk().expect("the function was placed");
        Self { answers: Answers::ending(earlier), dynamic_shared, scratch, frame, lane }
    }
}

pub(super) struct Placed {
    /// The kernel, which now ends its parameters with a [`Tail`].
    pub(super) function: Function,
    /// Where the shared memory and its margin end in scratch.
    pub(super) shared_bytes: u64,
    /// Where the private arrays end in a frame.
    pub(super) private_bytes: u64,
}

pub(super) fn place(module: &Module, kernel: Function, lanes: u32) -> Placed {
    let cx = module.cx;
    let function =
        edit::with_more_params(module, kernel, &[cx.ptr(), cx.ptr(), cx.ptr(), cx.int(64)]);
    kernel.erase();
    function.0.set_name("");
    let tail = Tail::of(&function.params());
    let shared_bytes = place_shared(module, function, tail);
    portable::address_in_bytes(module, function);
    answer_lane_ids(module, function, tail);

    let instructions = function.instructions();
    let mut reached = ir::reachable(&[function]).into_iter().flat_map(Function::instructions);
    let makes_pointers = reached.any(|instruction| instruction.op() == Op::IntToPtr);
    // Interleaving one variable hides the pointers that it holds, so all are examined first.
    let variables = instructions.into_iter().filter(|variable| variable.op() == Op::Alloca);
    let plans: Vec<_> =
        variables.map(|v| (v, Interleaving::of(module, v, makes_pointers))).collect();
    let mut private_bytes = 0u64;
    for (variable, plan) in plans {
        let size =
            module.size_of(variable.allocated_type()).next_multiple_of(variable.align().max(4));
        let start = private_bytes.next_multiple_of(variable.align().max(lanes.into()).max(8));
        private_bytes = start + size * u64::from(lanes);
        let b = Builder::before(module, variable);
        let mut address = b.offset(tail.frame, cx.i64(start));
        match plan.filter(|_| lanes > 1) {
            Some(interleaving) => interleaving.apply(module, address, tail.lane, lanes),
            None => address = b.offset(address, b.mul(tail.lane, cx.i64(size))),
        }
        variable.replace_with(address);
    }
    Placed { function, shared_bytes, private_bytes }
}

fn answer_lane_ids(module: &Module, function: Function, tail: Tail) {
    let b = Builder::at_start(module, function.entry());
    let mut calls = function.instructions();
    calls.retain(|&call| LaneOp::of(call) == Some(LaneOp::Id));
    let id = if LaneOp::any_exchange_in(function) {
        tail.lane
    } else {
        let ([x, y, z], [width, height, _]) = (tail.answers.thread_id, tail.answers.num_threads);
        b.and(b.add(b.mul(b.add(b.mul(z, height), y), width), x), b.cx.i64((LANE_GROUP - 1).into()))
    };
    let id = b.resize(id, b.cx.int(32), false);
    calls.into_iter().for_each(|call| call.replace_with(id));
}

fn place_shared(module: &Module, function: Function, tail: Tail) -> u64 {
    let (variables, bytes) = portable::shared_variables(module, function);
    let b = Builder::at_start(module, function.entry());
    let instructions = function.instructions();
    let address = |(variable, offset): (crate::llvm::Global, u64)| {
        (variable.0, b.offset(tail.scratch, b.cx.i64(SINK_BYTES + offset)))
    };
    let mut places: HashMap<_, _> = variables.into_iter().map(address).collect();
    places.extend(
        module.variable(portable::DYNAMIC_SHARED).map(|variable| (variable.0, tail.dynamic_shared)),
    );
    for instruction in instructions {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            let moved = edit::rebuild_constant(&b, operand, &mut places);
            if moved != operand {
                instruction.set_operand(index, moved);
            }
        }
    }
    SINK_BYTES + bytes + MARGIN_BYTES
}
