//! Unrolling the loops that index a local array, so that its elements can live in registers.

use std::collections::HashSet;

use super::hints::{Hint, Unrolled};
use crate::ir::nest::{Loop, Nest};
use crate::ir::{self, edit};
use crate::llvm::{Block, Global, Module, Op, Value};

/// The most bytes of such an array. They are half of the registers that a GPU can give a thread.
pub(crate) const MAX_ARRAY_BYTES: u64 = 512;

/// The most instructions that unrolling may make of one loop. The rounds of SHA-256 take 2,500.
const MAX_UNROLLED: u64 = 6000;

pub(super) fn mark_loops(module: &Module, nest: &Nest) {
    let is_small = |it: &Value| {
        it.op() == Op::Alloca && module.size_of(it.allocated_type()) <= MAX_ARRAY_BYTES
    };
    for array in nest.graph.nodes[0].instructions().into_iter().filter(is_small) {
        let mut search = Search { nest, seen: HashSet::from([array]), headers: HashSet::new() };
        if !addresses_in(array).into_iter().all(|address| search.becomes_constant(address)) {
            continue;
        }
        let loops = Vec::from_iter(nest.loops().filter(|own| search.headers.contains(&own.header)));
        let unrolled = Unrolled::new(module, nest, loops.iter().copied());
        if loops.iter().all(|own| unrolled.size(own) <= MAX_UNROLLED) {
            loops
                .iter()
                .filter(|own| Hint::of(own.latch).is_none())
                .for_each(|own| Hint::FullyIfItFits.give(own.latch));
        }
    }
}

/// Every pointer that is computed from an array's.
fn addresses_in(array: Value) -> HashSet<Value> {
    let (mut found, mut waiting) = (HashSet::new(), array.users());
    while let Some(user) = waiting.pop() {
        if matches!(user.op(), Op::Gep | Op::Phi | Op::Select) && found.insert(user) {
            waiting.extend(user.users());
        }
    }
    found
}

struct Search<'a> {
    nest: &'a Nest,
    seen: HashSet<Value>,
    /// Those of the loops that must be unrolled.
    headers: HashSet<Block>,
}

impl Search<'_> {
    /// Whether a value is a constant, or a constant place in a variable, once some loops are unrolled.
    fn becomes_constant(&mut self, value: Value) -> bool {
        if value.is_constant() || value.op() == Op::Alloca || !self.seen.insert(value) {
            return true;
        }
        let is_computed = match value.op() {
            Op::Phi if value.operands().len() == 1 => true,
            Op::Phi => self
                .nest
                .innermost(value.block())
                .is_some_and(|own| own.header == value.block() && self.unrolls(own)),
            Op::Load => ir::origins(value.operand(0))
                .iter()
                .all(|it| it.as_variable().is_some_and(Global::is_read_only)),
            op => edit::is_arithmetic(value) || op.is_division(),
        };
        is_computed && value.operands().into_iter().all(|operand| self.becomes_constant(operand))
    }

    fn unrolls(&mut self, own: &Loop) -> bool {
        let test = self.nest.tests(own).next();
        !self.headers.insert(own.header)
            || test.is_some_and(|(test, _)| self.becomes_constant(test.operand(0)))
    }
}
