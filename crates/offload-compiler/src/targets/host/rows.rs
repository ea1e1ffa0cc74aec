//! Unrolling the loops in which each thread walks along a row of its own.
//!
//! Several turns then read [neighbours](super::neighbours), where each turn would gather.

use super::neighbours::WINDOW;
use super::survey;
use crate::error::Result;
use crate::ir;
use crate::ir::nest::Loop;
use crate::llvm::{Builder, Function, Module, Value};
use crate::portable::loops::{self, Countable};

/// The most instructions of an unrolled loop.
const MAX_UNROLLED: usize = 800;

/// Says whether there are any whose length is the same in all lanes. It also unrolls the loops that ask for it.
pub(super) fn unroll(module: &Module, function: Function, columns: u32) -> Result<bool> {
    let mut walks_rows = false;
    loops::unroll(module, function, |all| {
        if all.is_empty() {
            return;
        }
        let divergence = survey::along_row(function, columns);
        let looked_up = survey::looked_up(function, &divergence);
        for Countable { own, turns, asked, .. } in all {
            // Lanes whose lists differ in length would wait for each other twice.
            let has_own_length = looked_up.contains(&turns.test);
            let spread = own
                .instructions()
                .filter(|&it| !has_own_length && survey::is_spread(module, &divergence, it));
            let wanted = copies_for(module, own, spread.collect());
            walks_rows |= wanted > 1 && divergence.is_uniform(turns.last);
            if let size @ 2.. = asked.unwrap_or(wanted) {
                loops::in_batches(module, own, &turns, size);
            }
        }
    })?;
    Ok(walks_rows)
}

/// Gives each access that walks its address as the first one and a distance that all lanes share.
fn copies_for(module: &Module, own: &Loop, accesses: Vec<Value>) -> u32 {
    let b = Builder::before(module, own.before.terminator());
    let step_of = |access: Value| {
        let (_, step) = own.progression(&b, ir::address_of(access)?, &mut Some)?;
        step.as_signed()
            .filter(|step| (1..=WINDOW / 2).contains(&step.unsigned_abs()))
            .map(|step| (access, step))
    };
    let walking = Vec::from_iter(accesses.into_iter().filter_map(step_of));
    let Some(least) = walking.iter().map(|(_, step)| step.unsigned_abs()).min() else { return 1 };
    let copies = (WINDOW / least).min((MAX_UNROLLED / own.instructions().count()) as u64).max(1);

    let turn =
        Builder::at_start(module, own.header).phi(b.cx.int(64), &[(b.cx.i64(0), own.before)]);
    turn.add_incoming(
        Builder::before(module, own.latch.terminator()).add(turn, b.cx.i64(1)),
        own.latch,
    );
    for (access, step) in walking {
        let side = access.operands().len() - 1;
        let (first, here) =
            (own.first_value(&b, access.operand(side)), Builder::before(module, access));
        access.set_operand(side, here.offset(first, here.mul(turn, turn.ty().constant(step))));
    }
    1 << copies.ilog2()
}
