//! Unrolling the loops in which each thread walks along a row of its own.
//!
//! Several turns then read [neighbours](super::neighbours), where each turn would gather.

use std::cell::Cell;

use super::neighbours::WINDOW;
use super::survey;
use crate::error::Result;
use crate::ir::nest::{Loop, Nest};
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Value};
use crate::portable::{checks, loops};

/// The most instructions of an unrolled loop.
const MAX_UNROLLED: usize = 800;

/// Says whether there are any. It also unrolls the loops that ask for it.
pub(super) fn unroll(module: &Module, function: Function, columns: u32) -> Result<bool> {
    let walks_rows = &Cell::new(false);
    let choose = |nest: &Nest| {
        let divergence = survey::along_row(function, columns);
        let looked_up = survey::looked_up(function, &divergence);
        let has_own_length = Vec::from_iter(
            nest.loops()
                .filter(|own| nest.tests(own).any(|(test, _)| looked_up.contains(&test)))
                .map(|own| own.header),
        );
        move |own: &Loop| {
            if has_own_length.contains(&own.header) {
                return 1;
            }
            let spread =
                own.instructions().filter(|&access| survey::is_spread(module, &divergence, access));
            let copies = copies_for(module, own, spread.collect());
            walks_rows.set(walks_rows.get() || copies > 1);
            copies
        }
    };
    if loops::unroll(module, function, choose)? {
        module.run_on(function, "simplifycfg,early-cse,adce")?;
        checks::merge(module, function)?;
    }
    Ok(walks_rows.get())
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
            (first_value(&b, own, access.operand(side)), Builder::before(module, access));
        access.set_operand(side, here.offset(first, here.mul(turn, turn.ty().constant(step))));
    }
    1 << copies.ilog2()
}

/// A progression's value in the first turn. Unlike its number, a pointer still tells what it points into.
fn first_value(b: &Builder<'_>, own: &Loop, value: Value) -> Value {
    if !own.defines(value) {
        value
    } else if own.header.phis().contains(&value) {
        value.incoming_from(own.before)
    } else {
        let operands = value.operands().into_iter().map(|operand| first_value(b, own, operand));
        edit::without_promises(b, value, &operands.collect::<Vec<_>>())
    }
}
