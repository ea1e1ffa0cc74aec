//! Running a kernel in turns, inside one loop that has its only barriers.
//!
//! In a turn each thread runs until it *stops*: at a barrier, at a lane operation, after a poll, or because it has ended.
//! Lanes then show each other where they are, in shared memory. Of each lane group, those at the earliest lane operation get
//! its result and go on, as on the host. A thread that polls always goes on. Threads at a barrier go on once all are at one.

use std::collections::BTreeSet;

use offload_core::image::KernelInfo;

use super::exchange::{ENDED, Exchange, Stop};
use super::votes::Votes;
use super::{isolate, polls, variable};
use crate::error::Result;
use crate::ir::edit;
use crate::ir::graph::Graph;
use crate::llvm::{Block, Builder, Function, Module, Op, Predicate, Value};
use crate::portable::divergence::compact_order;
use crate::portable::{self, LaneOp};

/// Where a thread is at first. The stops are numbered after it, in the order that lanes take them.
const START: u32 = 0;

pub(in crate::targets::spirv) fn take(module: &Module, kernel: &KernelInfo) -> Result<()> {
    let (cx, entry) = (module.cx, portable::function_of(module, kernel));
    keep_lanes_in_one_turn(module, entry);
    let is_stop = |&call: &Value| {
        call.is_call_to(portable::SYNC) || LaneOp::of(call).is_some() || polls::is_mark(call)
    };
    let stops = Vec::from_iter(
        compact_order(&Graph::of(entry)).into_iter().flat_map(Block::instructions).filter(is_stop),
    );
    let has_lanes = stops.iter().any(|&call| LaneOp::of(call).is_some());
    let has_polls = stops.iter().any(|&call| polls::is_mark(call));
    isolate(module, &stops);
    let prologue = entry.entry();
    let start = edit::cut_before(module, prologue.terminator());
    module.run_on(entry, "reg2mem")?;
    let ends =
        Vec::from_iter(entry.blocks().into_iter().filter(|block| block.successors().is_empty()));

    let [number, lane_or_mask, value, ballot, shuffled] =
        [START, 0, 0, 0, 0].map(|first| variable(module, entry, cx.i32(first)));
    let [is_on_its_way, is_polling, condition] =
        [false; 3].map(|first| variable(module, entry, cx.bool(first)));
    let stop = Stop {
        number,
        is_on_its_way,
        is_polling,
        condition,
        lane_or_mask,
        value,
        ballot,
        shuffled,
    };
    let (resume, wait) = (entry.add_block("resume"), entry.add_block("wait"));
    prologue.retarget(start, resume);
    let b = Builder::at_end(module, resume);
    let goes_on = b.phi(cx.int(1), &[(cx.bool(true), prologue)]);
    let choice = b.switch(b.select(goes_on, b.load(cx.int(32), number), cx.i32(ENDED)), wait);
    choice.add_case(cx.i32(START), start);
    for (call, number) in stops.into_iter().zip(START + 1..) {
        choice.add_case(cx.i32(number), stop.replace(module, call, number, wait));
    }
    for end in ends {
        end.terminator().erase();
        b.move_to(end);
        stop.set(&b, ENDED, false, false);
        b.jump(wait);
    }

    b.move_to(wait);
    let votes = Votes::new(module, entry);
    let exchange = has_lanes.then(|| Exchange::new(&b, kernel));
    exchange.iter().for_each(|exchange| exchange.show(&b, &stop));
    let is_on_its_way = b.load(cx.int(1), is_on_its_way);
    let mut may_go_on = cx.bool(true);
    if has_lanes || has_polls {
        may_go_on = b.not(votes.hold(&b, is_on_its_way, true, cx.bool(false)).has_voters);
    }
    exchange.iter().for_each(|exchange| exchange.compare(&b, &stop));
    let is_live = b.compare(Predicate::Ne, b.load(cx.int(32), number), cx.i32(ENDED));
    votes.end_unless(&b, is_live, cx.bool(false));
    if let Some(exchange) = exchange {
        may_go_on = b.select(is_on_its_way, exchange.take_result(&b, &stop), may_go_on);
    }
    may_go_on = b.binary(Op::Or, may_go_on, b.load(cx.int(1), is_polling));
    goes_on.add_incoming(may_go_on, b.block());
    b.jump(resume);
    // If Intel's CPU runtime sees where a thread will go next, it gives each way its own copy of the barriers.
    let reads =
        [stop.number, stop.is_on_its_way, stop.is_polling].into_iter().flat_map(Value::users);
    reads.filter(|it| it.op() == Op::Load).for_each(|load| load.set_volatile(true));
    // Values stay in variables. As phis, each would be named again for each stop.
    module.run_on(entry, "simplifycfg<no-speculate-blocks>,lower-switch,unreachableblockelim")?;
    crate::ir::reducible::make_in_variables(module, entry).map(drop)
}

/// Adds a stop to the end of each loop with a lane operation, so that no lane gets a turn ahead.
fn keep_lanes_in_one_turn(module: &Module, entry: Function) {
    let (cx, graph) = (module.cx, Graph::of(entry));
    let loops = graph.loops();
    let has_lanes = |node: &usize| {
        graph.nodes[*node].instructions().into_iter().any(|it| LaneOp::of(it).is_some())
    };
    let headers = (0..graph.len()).filter(has_lanes).flat_map(|node| loops.around(node).to_vec());
    let sync = module.declare(LaneOp::Sync.intrinsic(), cx.void().function(&[cx.int(64)]));
    for header in BTreeSet::from_iter(headers) {
        polls::end_each_turn(module, &graph, header, sync, cx.i64(u64::MAX));
    }
}

impl Stop {
    fn set(&self, b: &Builder<'_>, number: u32, is_for_lanes: bool, is_polling: bool) {
        b.store(b.cx.i32(number), self.number);
        b.store(b.cx.bool(is_for_lanes || is_polling), self.is_on_its_way);
        b.store(b.cx.bool(is_polling), self.is_polling);
    }

    /// Makes a call a jump to `wait`, and gives the block at which a thread resumes.
    fn replace(&self, module: &Module, call: Value, number: u32, wait: Block) -> Block {
        let (b, op, arguments) =
            (Builder::at_end(module, call.block()), LaneOp::of(call), call.arguments());
        let rest = edit::split_before(module, call);
        self.set(&b, number, op.is_some(), polls::is_mark(call));
        let all = b.cx.int(32).constant(-1);
        let operands = match (op, &arguments[..]) {
            (Some(LaneOp::Mask), _) => {
                vec![(b.cx.bool(true), self.condition), (all, self.lane_or_mask)]
            }
            (Some(LaneOp::Ballot), &[mask, condition]) => {
                vec![
                    (condition, self.condition),
                    (b.resize(mask, all.ty(), false), self.lane_or_mask),
                ]
            }
            (Some(LaneOp::Shuffle), &[_, lane, value]) => {
                vec![(lane, self.lane_or_mask), (value, self.value)]
            }
            _ => Vec::new(),
        };
        operands.iter().for_each(|&(value, variable)| _ = b.store(value, variable));
        b.jump(wait);

        let b = Builder::before(module, call);
        call.replace_with(match op {
            Some(LaneOp::Shuffle) => b.load(call.ty(), self.shuffled),
            Some(LaneOp::Mask | LaneOp::Ballot) => b.resize(
                b.and(b.load(all.ty(), self.ballot), b.load(all.ty(), self.lane_or_mask)),
                call.ty(),
                false,
            ),
            _ => call.ty().poison(),
        });
        rest
    }
}
