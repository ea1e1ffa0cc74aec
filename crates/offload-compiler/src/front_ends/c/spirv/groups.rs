//! What a whole work-group does together: barriers, broadcasts, reductions, scans and copies.

use offload_core::abi::MAX_BLOCK_THREADS;
use offload_core::abi::ranged::GROUP_SCRATCH_BYTES;

use super::atomics::{SUB_GROUP, WORK_GROUP, ordering};
use super::builtin::{Call, length, scalar};
use super::places::{self, Thread};
use super::sub_groups::{Combiner, EXCLUSIVE_SCAN, INCLUSIVE_SCAN, REDUCE, Run};
use crate::front_ends::common::pinned::{self, SharedVariable};
use crate::ir::edit;
use crate::llvm::{Builder, Op, Predicate, Type, Value};
use crate::portable;

/// Each run of this many threads combines its values in lanes, and has a word of the scratch memory for the result.
const RUN: u32 = MAX_BLOCK_THREADS / (GROUP_SCRATCH_BYTES as u32 / 8);

/// Gives the number of the shared variable through which values pass.
pub(super) fn add_scratch(shared: &mut Vec<SharedVariable>) -> u32 {
    let bytes = Some(GROUP_SCRATCH_BYTES as u64);
    shared.push(SharedVariable {
        name: "group operation".into(),
        bytes,
        align: 8,
        lengths: Vec::new(),
    });
    shared.len() as u32 - 1
}

pub(super) fn sync(b: &Builder<'_>) {
    b.call(b.module.declare(portable::SYNC, b.cx.void().function(&[])), &[]);
}

pub(super) fn lower(call: &Call<'_>, thread: &Thread, scratch: u32) -> Option<Value> {
    let (b, (scope, arguments)) = (call.b, call.arguments.split_first()?);
    let scope = scope.as_unsigned().filter(|scope| [WORK_GROUP, SUB_GROUP].contains(scope))?;
    let wait =
        || if scope == WORK_GROUP { sync(b) } else { Run::whole(b, thread.sub_group).sync() };
    let scratch = || pinned::ask_for_shared(b, scratch);
    match (call.name, arguments) {
        ("ControlBarrier", &[memory_scope, semantics]) => {
            // A barrier is a fence for its own threads already.
            let ordering = Some(ordering(memory_scope, semantics)).filter(|it| !it.is_for_block);
            ordering.inspect(|it| it.fence(b));
            wait();
            ordering.inspect(|it| it.fence(b));
            call.nothing()
        }
        ("GroupWaitEvents", _) => {
            wait();
            call.nothing()
        }
        _ if scope != WORK_GROUP => None,
        ("GroupAsyncCopy", &[to, from, count, stride, event]) => {
            copy(call, to, from, count, stride).map(|()| event)
        }
        ("GroupBroadcast", &[value, index]) if scalar(value.ty()).is_scalar() => {
            let along = |axis| match axis as u32 {
                axis if axis < length(index.ty()) => {
                    b.resize(call.element(index, axis), b.cx.int(64), false)
                }
                _ => b.cx.i64(0),
            };
            let is_source =
                b.compare(Predicate::Eq, places::number(b), places::number_of(b, along));
            let scratch = scratch();
            edit::when(b, is_source, || _ = b.store(value, scratch).aligned(8));
            sync(b);
            let found = b.load(value.ty(), scratch).aligned(8);
            sync(b);
            Some(found)
        }
        ("GroupAll" | "GroupAny", &[condition]) => {
            let word = b.resize(condition, b.cx.int(32), true);
            let combiner = Combiner::named(&call.name["Group".len()..], word.ty())?;
            Some(b.resize(combine(b, scratch(), combiner, REDUCE, word), call.ty, false))
        }
        (name, &[operation, value]) => {
            let combiner = Combiner::named(name.strip_prefix("Group")?, scalar(value.ty()))?;
            let operation = operation
                .as_unsigned()
                .filter(|it| [REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN].contains(it))?;
            call.elements(call.ty, |at| {
                Some(combine(b, scratch(), combiner, operation, call.element(value, at)))
            })
        }
        _ => None,
    }
}

fn combine(
    b: &Builder<'_>,
    scratch: Value,
    combiner: Combiner,
    operation: u64,
    value: Value,
) -> Value {
    let (run, ty) = (Run::whole(b, RUN), value.ty());
    let (scanned, own_run) =
        (run.scan(combiner, value), b.binary(Op::UDiv, places::number(b), b.cx.i32(RUN)));
    let own = if operation == EXCLUSIVE_SCAN { run.before(combiner, scanned) } else { scanned };
    let word_of = |run| b.gep(b.cx.int(64), scratch, &[run]);
    edit::when(b, b.compare(Predicate::Eq, run.own, run.last_place()), || {
        _ = b.store(scanned, word_of(own_run))
    });
    sync(b);

    let total = edit::variable(b, ty);
    b.store(combiner.identity, total);
    edit::repeat(b, places::runs(b, RUN), |other| {
        let old = b.load(ty, total);
        let counts = if operation == REDUCE {
            b.cx.bool(true)
        } else {
            b.compare(Predicate::Ult, other, own_run)
        };
        b.store(b.select(counts, combiner.apply(b, old, b.load(ty, word_of(other))), old), total);
    });
    sync(b);
    let total = b.load(ty, total);
    if operation == REDUCE { total } else { combiner.apply(b, total, own) }
}

/// The threads take the elements in turn. The stride is that of the side in global memory.
fn copy(call: &Call<'_>, to: Value, from: Value, count: Value, stride: Value) -> Option<()> {
    let (b, wide) = (call.b, call.b.cx.int(64));
    let (space, pointee) = call.signature.split_once("PU3AS")?.1.split_at_checked(1)?;
    let (ty, one) = (mangled_type(b, pointee)?, b.cx.i64(1));
    let (to_stride, from_stride) = if space == "3" { (one, stride) } else { (stride, one) };
    let [own, threads] = [places::number(b), places::count(b)].map(|it| b.resize(it, wide, false));
    let turns =
        b.binary(Op::UDiv, b.add(count, b.binary(Op::Sub, threads, b.add(own, one))), threads);
    edit::repeat(b, turns, |turn| {
        let at =
            |start, stride| b.gep(ty, start, &[b.mul(b.add(b.mul(turn, threads), own), stride)]);
        b.store(b.load(ty, at(from, from_stride)), at(to, to_stride));
    });
    Some(())
}

/// Integers of the size of the type that some mangled text starts with.
fn mangled_type(b: &Builder<'_>, text: &str) -> Option<Type> {
    if let Some((lanes, element)) = text.strip_prefix("Dv").and_then(|rest| rest.split_once('_')) {
        let lanes = lanes.parse::<u32>().ok().filter(|lanes| (2..=16).contains(lanes))?;
        return Some(mangled_type(b, element)?.vector(lanes.next_power_of_two()));
    }
    Some(b.cx.int(match text.as_bytes() {
        [b'a' | b'c' | b'h', ..] => 8,
        [b's' | b't', ..] | [b'D', b'h', ..] => 16,
        [b'i' | b'j' | b'f', ..] => 32,
        [b'l' | b'm' | b'd', ..] => 64,
        _ => return None,
    }))
}
