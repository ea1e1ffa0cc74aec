//! Unrolling a loop whose length is known only as it starts.
//!
//! LLVM will not do that for a loop that can panic, and keeps counting in 64 bits. Here the turns go in
//! batches, with one 32-bit counter for them, and the loop itself takes those that are left.

use super::hints::Hint;
use super::turns::Turns;
use crate::error::Result;
use crate::ir::edit::{self, Copies};
use crate::ir::graph::Graph;
use crate::ir::latches;
use crate::ir::nest::{self, Loop, Nest};
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};
use crate::portable::checks;

/// An innermost loop that can be unrolled.
pub(crate) struct Countable<'a> {
    pub(crate) nest: &'a Nest,
    pub(crate) own: &'a Loop,
    pub(crate) turns: Turns,
    /// How many turns its source asks to be made one.
    pub(crate) asked: Option<u32>,
}

/// Lets a target choose among a function's loops, and call [`in_batches`].
pub(crate) fn unroll(
    module: &Module,
    function: Function,
    choose: impl FnOnce(Vec<Countable<'_>>),
) -> Result<()> {
    if !Graph::of(function).has_loop() {
        return Ok(());
    }
    latches::merge(module, function);
    module.run_on(function, nest::FORM)?;
    let (Some(nest), checked) = (Nest::of(function), super::checked_copies(function)) else {
        return Ok(());
    };
    let count = |own| {
        let is_plain = nest.children(Some(own)).is_empty()
            && !checked.contains(&own.header)
            && !own.is_collective();
        let b = Builder::before(module, Some(own).filter(|_| is_plain)?.before.terminator());
        let turns = Turns::of(&b, &nest, own, &mut |value| Some(frozen(&b, value)))
            .filter(|it| it.is_exact)?;
        let asked =
            Hint::of(own.latch).map(|hint| if let Hint::By(turns) = hint { turns } else { 1 });
        Some(Countable { nest: &nest, own, turns, asked })
    };
    choose(nest.loops().filter_map(count).collect());
    module.run_on(function, "adce,simplifycfg,early-cse")?;
    checks::merge(module, function)
}

fn frozen(b: &Builder<'_>, value: Value) -> Value {
    if value.is_constant() && !value.is_undefined() { value } else { b.freeze(value) }
}

/// Gives the copies of the loop that make up a batch. They run only if the conditions of `turns` hold.
pub(crate) fn in_batches(module: &Module, own: &Loop, turns: &Turns, size: u32) -> Vec<Copies> {
    // Scopes that start in the loop would say that one turn's accesses are apart from another's.
    own.instructions().for_each(|it| {
        ["alias.scope", "noalias"].into_iter().for_each(|kind| it.remove_metadata(kind))
    });
    let (half, phis) = (module.cx.int(32), own.header.phis());
    let b = Builder::before(module, own.before.terminator());
    // If the latch tests, the last turn is whole too.
    let ends_at_latch = turns.test.block() == own.latch;
    let whole = b.add(b.resize(turns.last, half, false), b.cx.i32(ends_at_latch.into()));
    let is_counted = turns.conditions.iter().fold(b.cx.bool(true), |all, &one| b.and(all, one));
    let batches = b.select(is_counted, b.binary(Op::UDiv, whole, b.cx.i32(size)), half.zero());

    let steps = Vec::from_iter(phis.iter().map(|&phi| {
        own.step(&b, phi, &mut Some).filter(|step| step.is_constant() && step.ty() == phi.ty())
    }));

    let copies = Vec::from_iter((0..size).map(|_| own.copy(module)));
    let (last, firsts) = (
        &copies[copies.len() - 1],
        Vec::from_iter(phis.iter().map(|phi| phi.incoming_from(own.before))),
    );
    let nexts = |copy: &Copies| {
        Vec::from_iter(phis.iter().map(|phi| copy.value(phi.incoming_from(own.latch))))
    };
    let [start, again, end] = [(); 3].map(|()| own.header.function().add_block(""));
    let rest = edit::split_edge(module, own.before, own.header);
    own.before.terminator().erase();
    b.move_to(own.before);
    b.branch(b.compare(Predicate::Ne, batches, half.zero()), start, rest);

    b.move_to(start);
    let left = b.phi(half, &[(batches, own.before)]);
    let carried = Vec::from_iter(
        firsts
            .iter()
            .zip(nexts(last))
            .map(|(&first, next)| b.phi(first.ty(), &[(first, own.before), (next, again)])),
    );
    b.jump(copies[0].block(own.header));
    // A counter is worked out afterwards, so that a batch need not step it.
    b.move_to(end);
    let done = b.mul(batches, b.cx.i32(size));
    for (((&first, next), phi), step) in firsts.iter().zip(nexts(last)).zip(&phis).zip(steps) {
        let next =
            step.map_or(next, |step| b.add(first, b.mul(step, b.resize(done, step.ty(), false))));
        phi.set_incoming(
            rest,
            Builder::at_start(module, rest).phi(first.ty(), &[(first, own.before), (next, end)]),
        );
    }
    let goes_on = own.contains(turns.test.block().successors()[0]);
    for (index, copy) in copies.iter().enumerate() {
        let following = copies.get(index + 1).map_or(again, |next| next.block(own.header));
        copy.block(own.latch).retarget(copy.block(own.header), following);
        copy.block(own.latch).terminator().remove_metadata("llvm.loop");
        copy.value(turns.test).set_operand(0, b.cx.bool(goes_on));
    }

    b.move_to(again);
    let fewer = b.add(left, half.constant(-1));
    left.add_incoming(fewer, again);
    b.branch(b.compare(Predicate::Ne, fewer, half.zero()), start, end);
    b.move_to(end);
    if ends_at_latch {
        let exit = own.latch.successors()[usize::from(goes_on)];
        exit.phis()
            .into_iter()
            .for_each(|phi| phi.add_incoming(last.value(phi.incoming_from(own.latch)), end));
        b.branch(b.compare(Predicate::Eq, done, whole), exit, rest);
    } else {
        b.jump(rest);
    }
    // From the last copy back, so that a value is taken from each before its phis go.
    for (index, copy) in copies.iter().enumerate().rev() {
        let values =
            index.checked_sub(1).map_or_else(|| carried.clone(), |earlier| nexts(&copies[earlier]));
        phis.iter().zip(values).for_each(|(&phi, value)| copy.value(phi).replace_with(value));
    }
    Hint::Done.give(again);
    Hint::By(1).give(own.latch);
    copies
}
