//! Where a thread lets the others run: at barriers, at lane operations, and in loops.

use std::mem::offset_of;

use offload_core::abi::checked::{Action, Thread};

use super::sites::{Sites, is_located};
use crate::ir::graph::Graph;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};
use crate::portable::{self, LaneOp};
use crate::targets::common::cpu::pauses::Pause;

/// The fuel that a turn takes in a loop that looks at an atomic, and so may well be waiting. Any
/// other takes 1. The ratio is not tuned: it only lets a thread that waits give way soon.
const WAITING_COST: u32 = 256;

struct Wanted {
    /// Sorts pauses as [their blocks are](crate::ir::graph::Loops::key).
    key: Vec<usize>,
    action: Action,
    /// The call to replace, or the first instruction of a loop.
    at: Value,
    /// The instruction whose place in the source stands for it.
    shown: Value,
    cost: u32,
}

fn action_of(call: Value) -> Option<Action> {
    match LaneOp::of(call) {
        Some(LaneOp::Mask) => Some(Action::LaneMask),
        Some(LaneOp::Ballot) => Some(Action::Ballot),
        Some(LaneOp::Shuffle | LaneOp::LooseShuffle) => Some(Action::Shuffle),
        Some(LaneOp::Sync) => Some(Action::SyncLanes),
        Some(LaneOp::Id) | None => call.is_call_to(portable::SYNC).then_some(Action::Barrier),
    }
}

/// Cuts `function` at each pause. `thread` points to its [`Thread`].
pub(super) fn insert(
    module: &Module,
    function: Function,
    thread: Value,
    sites: &mut Sites<'_>,
) -> Vec<Pause> {
    let mut wanted = find(function);
    wanted.sort_by(|a, b| a.key.cmp(&b.key));
    let numbers: Vec<_> = wanted.iter().map(|it| sites.add_pause(it.shown, it.action)).collect();
    // A loop's first instruction may be a call that is about to be replaced, so loops go first.
    let (loops, calls): (Vec<_>, Vec<_>) = (wanted.iter().zip(numbers))
        .partition(|(it, _)| matches!(it.action, Action::Turn | Action::Rest));
    let cut = |(wanted, site)| cut(module, thread, wanted, site);
    loops.into_iter().chain(calls).map(cut).collect()
}

fn find(function: Function) -> Vec<Wanted> {
    let graph = Graph::of(function);
    let loops = graph.loops();
    let mut wanted = Vec::new();
    let mut bodies = vec![Vec::new(); graph.len()];
    for (node, block) in graph.nodes.iter().enumerate() {
        let instructions = block.instructions();
        loops.around(node).iter().for_each(|&header| bodies[header].extend(&instructions));
        for (position, at) in instructions.into_iter().enumerate() {
            let key = || [loops.key(node), vec![position]].concat();
            wanted.extend(action_of(at).map(|action| Wanted {
                key: key(),
                action,
                at,
                shown: at,
                cost: 0,
            }));
        }
    }
    for (header, body) in bodies.iter().enumerate().filter(|(_, body)| !body.is_empty()) {
        let first = |test: &dyn Fn(Value) -> bool| body.iter().copied().find(|&it| test(it));
        let at = graph.nodes[header].instructions().into_iter().find(|it| it.op() != Op::Phi);
        let at = at.expect("a block has a terminator");
        let watched = first(&|it| it.is_atomic() && !it.users().is_empty());
        let read = || {
            first(&|it| ir::address_of(it).is_some_and(|at| !at.is_constant()) && is_located(it))
        };
        let shown = watched.or_else(read).or_else(|| first(&is_located)).unwrap_or(at);
        let (action, position) = match first(&|it| LaneOp::of(it) == Some(LaneOp::Mask)) {
            Some(_) => (Action::Turn, usize::MAX),
            None => (Action::Rest, 0),
        };
        let (key, cost) =
            ([loops.around(header), &[position]].concat(), watched.map_or(1, |_| WAITING_COST));
        wanted.push(Wanted { key, action, at, shown, cost });
    }
    wanted
}

fn cut(module: &Module, thread: Value, wanted: &Wanted, site: u32) -> Pause {
    let &Wanted { action, at, cost, .. } = wanted;
    let (b, word) = (Builder::at_end(module, at.block()), module.cx.int(64));
    let rest = edit::split_before(module, at);
    let (from, to) = (b.new_block("pause"), b.new_block("resume"));
    if action == Action::Rest {
        let (fuel, ty) = (b.field(thread, offset_of!(Thread, fuel)), b.cx.int(32));
        let left = b.binary(Op::Sub, b.load(ty, fuel), b.cx.i32(cost));
        b.store(left, fuel);
        b.branch(b.compare(Predicate::Slt, left, ty.zero()), from, rest);
    } else {
        b.jump(from);
    }
    let is_call = !matches!(action, Action::Turn | Action::Rest);
    b.move_to(from);
    for (index, argument) in is_call.then(|| at.arguments()).into_iter().flatten().enumerate() {
        let operand = b.field(thread, offset_of!(Thread, operands) + 8 * index);
        let is_loose_lane = index == 1 && LaneOp::of(at) == Some(LaneOp::LooseShuffle);
        let value = b.resize(argument, word, false);
        b.store(
            if is_loose_lane { b.add(value, b.cx.i64(Thread::MAY_BE_ABSENT)) } else { value },
            operand,
        );
    }
    b.jump(to);
    b.move_to(to);
    if is_call && !at.users().is_empty() {
        let result = b.load(word, b.field(thread, offset_of!(Thread, result)));
        at.replace_with(b.resize(result, at.ty(), false));
    } else if is_call {
        at.erase();
    }
    b.jump(rest);
    Pause { site, from, to }
}
