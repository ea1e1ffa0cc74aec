//! Giving a loop over `a..=b` a plain counter.
//!
//! Rust's iterator adds 1 only if the counter is below `b`, lest it overflow. The loop goes on only in
//! that case too, but LLVM does not use that, and so cannot count the turns. An iterator over a slice
//! steps only short of its end in the same way.

use std::collections::HashMap;

use crate::ir::edit;
use crate::ir::nest::{self, Loop, Nest};
use crate::llvm::{Builder, Module, Op, Value};

/// How deep a value's computation is searched.
const DEPTH: u32 = 4;

pub(super) fn simplify(module: &Module, nest: &Nest, own: &Loop) {
    let Some((test, goes_on)) =
        nest.tests(own).next().filter(|(test, _)| test.block() == own.latch)
    else {
        return;
    };
    let (b, parts) = (Builder::before(module, test), nest::conjuncts(test.operand(0), goes_on));
    let passed = nest.guards(own.latch).filter(|(branch, _)| own.defines(*branch));
    let mut known: HashMap<_, _> =
        passed.flat_map(|(branch, side)| nest::conjuncts(branch.operand(0), side)).collect();
    let (mut all, mut is_changed) = (b.cx.bool(true), false);
    for (part, wanted) in parts {
        let simpler = given(&b, own, part, &known, DEPTH);
        is_changed |= simpler != part;
        all = b.select(all, if wanted { simpler } else { b.not(simpler) }, b.cx.bool(false));
        known.insert(part, wanted);
    }
    if is_changed {
        test.set_operand(0, if goes_on { all } else { b.not(all) });
    }
    for phi in own.header.phis() {
        phi.set_incoming(own.latch, given(&b, own, phi.incoming_from(own.latch), &known, DEPTH));
    }
}

/// A value, computed again where it depends on conditions that are `known`.
fn given(
    b: &Builder<'_>,
    own: &Loop,
    value: Value,
    known: &HashMap<Value, bool>,
    depth: u32,
) -> Value {
    if let Some(truth) = known.iter().find_map(|(&other, &truth)| follows(value, other, truth)) {
        return b.cx.bool(truth);
    } else if depth == 0 || !own.defines(value) || !edit::is_arithmetic(value) {
        return value;
    }
    let operands =
        Vec::from_iter(value.operands().into_iter().map(|it| given(b, own, it, known, depth - 1)));
    if operands == value.operands() {
        return value;
    }
    let mut operands = operands.into_iter();
    b.copy(value, |old| operands.next().unwrap_or(old))
}

/// The value of a condition, if it is another one or the opposite.
fn follows(condition: Value, other: Value, truth: bool) -> Option<bool> {
    let is_opposite = || {
        [condition, other].iter().all(|it| it.op() == Op::ICmp)
            && condition.operands() == other.operands()
            && condition.predicate() == other.predicate().negated()
    };
    if condition == other { Some(truth) } else { is_opposite().then_some(!truth) }
}
