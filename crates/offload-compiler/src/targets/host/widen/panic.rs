//! Edges that lead only to a panic.
//!
//! They are no part of the widened control flow, so a bounds check never makes lanes diverge. If
//! any lane takes one, the first runs on alone, in scalar code, and its panic ends the launch.

use std::collections::HashMap;
use std::mem::offset_of;

use offload_core::abi::PanicRecord;

use super::{PANICKED, Widener};
use crate::ir::{edit, nest};
use crate::llvm::{Block, Op, Value};
use crate::portable;
use crate::portable::parts::Sites;

/// The block that fills in the panic record.
pub(super) struct Reporter {
    block: Block,
    /// Its phi for the lane that panics.
    lane: Value,
    /// Those for the arguments of the panic.
    arguments: Vec<Value>,
}

impl Reporter {
    pub(super) fn new(w: &Widener<'_>, record: Value) -> Self {
        let block = w.b.new_block("panic");
        let (b, word, half, before) = (w.b, w.b.cx.int(64), w.b.cx.int(32), w.b.block());
        b.move_to(block);
        let (lane, site) = (b.phi(word, &[]), b.phi(half, &[]));
        let values =
            Vec::from_iter((0..portable::panic_values(b.module)).map(|_| b.phi(word, &[])));

        let (answers, thread) = (w.tail.answers, w.thread_in(lane));
        for (axis, (thread, block)) in thread.into_iter().zip(answers.block_id).enumerate() {
            let write = |value, start| {
                b.store(b.resize(value, half, false), b.field(record, start + 4 * axis))
            };
            write(thread, offset_of!(PanicRecord, thread));
            write(block, offset_of!(PanicRecord, block));
        }
        b.store(Sites::Panic.in_whole(b, site), b.field(record, offset_of!(PanicRecord, site)));
        for (index, &value) in values.iter().enumerate() {
            b.store(value, b.field(record, offset_of!(PanicRecord, values) + 8 * index));
        }
        b.ret(b.cx.i32(PANICKED));
        b.move_to(before);
        Self { block, lane, arguments: [vec![site], values].concat() }
    }

    /// Drops the block if nothing panics.
    pub(super) fn finish(self) {
        if self.lane.incoming().is_empty() {
            self.block.erase();
        }
    }

    /// Builds the way to `panicking`, which lanes take where a condition has the given value.
    pub(super) fn check(
        &self,
        w: &Widener<'_>,
        from: Block,
        panicking: Block,
        when: Option<(Value, bool)>,
    ) {
        let b = w.b;
        if panicking.first().is_some_and(|first| first.op() == Op::Unreachable) {
            return;
        }
        let (failed, mut masks) = (b.new_block("rare"), Vec::new());
        let mut unless = |condition, mask| {
            let fine = b.new_block("");
            edit::expect(b.branch(condition, fine, failed), true);
            masks.push((mask, b.block()));
            b.move_to(fine);
        };
        let parts = when.map(|(condition, side)| nest::conjuncts(condition, !side));
        for (part, passes) in parts.unwrap_or(vec![(b.cx.bool(false), true)]) {
            if let Some(part) = w.wide(part).as_uniform() {
                unless(if passes { part } else { b.not(part) }, w.mask);
                continue;
            }
            edit::usually(
                b,
                w.surely(part, passes),
                || None,
                || {
                    let vector = w.vector(part);
                    let mask =
                        w.lanes.restrict(w.mask, if passes { b.not(vector) } else { vector });
                    unless(b.not(w.lanes.any(mask)), mask);
                    None
                },
            );
        }
        let fine = b.block();
        b.move_to(failed);
        if masks.is_empty() {
            b.unreachable();
        } else {
            let lane = w.lanes.first(w.lanes.bits(b.phi(w.mask.ty(), &masks)));
            self.follow(w, lane, from, panicking, HashMap::new());
        }
        b.move_to(fine);
    }

    /// Copies a block that leads only to a panic, and those after it, for one lane.
    fn follow(
        &self,
        w: &Widener<'_>,
        lane: Value,
        from: Block,
        block: Block,
        mut copies: HashMap<Value, Value>,
    ) {
        let b = w.b;
        let read = |copies: &HashMap<Value, Value>, value: Value| {
            copies
                .get(&value)
                .copied()
                .unwrap_or_else(|| w.wide(value).in_lane(&w.lanes, value.ty(), lane))
        };
        let end = block.terminator();
        for instruction in
            block.instructions().into_iter().filter(|&instruction| instruction != end)
        {
            if instruction.is_call_to(portable::PANIC) {
                let arguments =
                    instruction.arguments().into_iter().map(|value| read(&copies, value));
                let values: Vec<_> = [lane].into_iter().chain(arguments).collect();
                [&self.lane]
                    .into_iter()
                    .chain(&self.arguments)
                    .zip(values)
                    .for_each(|(phi, value)| phi.add_incoming(value, b.block()));
                return b.jump(self.block);
            }
            let copy = match instruction.op() {
                Op::Phi => read(&copies, instruction.incoming_from(from)),
                _ => b.copy(instruction, |operand| read(&copies, operand)),
            };
            copies.insert(instruction, copy);
        }
        match (&block.successors()[..], end.condition()) {
            (&[yes, no], Some(condition)) => {
                let edges = [b.new_block(""), b.new_block("")];
                b.branch(read(&copies, condition), edges[0], edges[1]);
                for (edge, next) in edges.into_iter().zip([yes, no]) {
                    b.move_to(edge);
                    self.follow(w, lane, block, next, copies.clone());
                }
            }
            (&[next], _) => self.follow(w, lane, block, next, copies),
            _ => b.unreachable(),
        }
    }
}
