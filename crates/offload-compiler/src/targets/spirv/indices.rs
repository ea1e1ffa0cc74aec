//! Writing the address of each access as one index of an array of what it accesses.
//!
//! Intel's CPU runtime sees that threads access neighbouring elements only in that form. Of an offset from an offset, it
//! makes a gather. So it does of an index of 32 bits, which might wrap between two threads. But an access is in bounds,
//! so in a small object its index is also a part that the threads of a row share, and a multiple of the thread's own.

use std::collections::HashMap;

use super::builtins;
use crate::ir::graph::Graph;
use crate::ir::terms::{Term, Terms};
use crate::ir::{self, nest};
use crate::llvm::{Builder, Function, Kind, Module, Op, Type, Value};
use crate::portable::loops::whole_blocks;

/// The most elements of a small object, and the most that an index may step by. No part of an index then passes 2³¹.
const MAX_ELEMENTS: u64 = 1 << 30;
const MAX_STRIDE: u32 = 1 << 16;

/// How deep an index's computation is searched.
const MAX_DEPTH: u32 = 16;

/// An integer as `rest + stride * x`, modulo 2³², where `x` is the thread's place in its row.
#[derive(Clone, Copy)]
struct Linear {
    rest: Value,
    stride: i32,
}

struct Indices<'m> {
    module: &'m Module,
    /// The place of each parameter and instruction.
    order: HashMap<Value, usize>,
    linear: HashMap<Value, Option<Linear>>,
}

pub(super) fn flatten(module: &Module, function: Function) {
    let instructions = Vec::from_iter(
        Graph::of(function).nodes.into_iter().flat_map(|block| block.instructions()),
    );
    let order = function.params().into_iter().chain(instructions.clone()).zip(0..).collect();
    let mut indices = Indices { module, order, linear: HashMap::new() };
    for access in instructions {
        let (at, ty) = match access.op() {
            Op::Load => (0, access.ty()),
            Op::Store => (1, access.operand(0).ty()),
            _ => continue,
        };
        if access.operand(at).is_instruction() && ty.is_scalar() {
            indices
                .address(access, access.operand(at), ty)
                .inspect(|&it| access.set_operand(at, it));
        }
    }
}

/// Makes a variable an array of one type, if all its accesses are of elements of one size. A driver can then keep it by
/// lane, or in registers.
pub(super) fn retype_variables(module: &Module, function: Function) {
    let mut variables = function.entry().instructions();
    variables.retain(|it| it.op() == Op::Alloca);
    for variable in variables {
        let (steps, mut accesses): (Vec<_>, Vec<_>) =
            variable.users().into_iter().partition(|it| it.op() == Op::Gep);
        accesses.extend(steps.iter().flat_map(|step| step.users()));
        let Some(mut types) =
            accesses.iter().map(|&it| accessed_type(it)).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        types.extend(steps.iter().map(|step| step.indexed_type()));
        let Some(&ty) = types.iter().find(|it| it.kind() == Kind::Float).or(types.first()) else {
            continue;
        };
        let is_alike = |other: &Type| {
            matches!(other.kind(), Kind::Int | Kind::Float)
                && module.bits_of(*other) == 8 * module.size_of(ty)
        };
        if !types.iter().all(is_alike) {
            continue;
        }
        for step in steps {
            step.replace_with(Builder::before(module, step).gep(ty, variable, &[step.operand(1)]));
        }
        for access in accesses {
            let b = Builder::before(module, access);
            match access.op() {
                Op::Store => access.set_operand(0, b.reinterpret(access.operand(0), ty)),
                _ => access.replace_with(b.reinterpret(
                    b.load(ty, access.operand(0)).aligned(access.align()),
                    access.ty(),
                )),
            }
        }
        let count = module.size_of(variable.allocated_type()).div_ceil(module.size_of(ty));
        variable.replace_with(
            Builder::before(module, variable).alloca(ty.array(count)).aligned(variable.align()),
        );
    }
}

/// What a plain load or store moves.
fn accessed_type(access: Value) -> Option<Type> {
    let moved = match access.op() {
        Op::Load => access,
        Op::Store => access.operand(0),
        _ => return None,
    };
    access.is_plain_access().then(|| moved.ty())
}

impl Indices<'_> {
    fn address(&mut self, access: Value, address: Value, ty: Type) -> Option<Value> {
        let (b, size) = (Builder::before(self.module, access), self.module.size_of(ty));
        let mut terms = self.terms_of(address);
        let base =
            terms.extract_if(.., |term| term.value.ty().kind() == Kind::Pointer).last()?.value;
        let (unit, index) =
            self.stepping_index(&b, &terms, size, self.most_bytes(access, base)).or_else(|| {
                let (unit, terms) = self.in_units(terms, size);
                Some((unit, plain_sum(&b, &terms)?))
            })?;
        let is_float = ty.kind() == Kind::Float && size == unit && size >= 4;
        Some(b.gep(if is_float { ty } else { b.cx.int(8 * unit as u32) }, base, &[index]))
    }

    /// A value as a sum, with its constant as a multiple of 1.
    fn terms_of(&self, value: Value) -> Vec<Term> {
        let (terms, factor) = Terms::of(value);
        let constant = Term { value: self.module.cx.i64(1), signed: None, factor };
        terms.each().chain([constant]).filter(|term| term.factor != 0).collect()
    }

    /// The largest unit up to `size` that divides all the terms, and the terms in that. What a loop does not change
    /// comes first, so a driver adds that up before the loop.
    fn in_units(&self, mut terms: Vec<Term>, size: u64) -> (u64, Vec<Term>) {
        let shift = terms
            .iter()
            .fold(size.min(8).cast_signed(), |all, term| all | term.factor)
            .trailing_zeros();
        terms.iter_mut().for_each(|term| term.factor >>= shift);
        terms.sort_by_key(|term| (self.order.get(&term.value).unwrap_or(&usize::MAX), term.signed));
        (1 << shift, terms)
    }

    /// A unit and an index in it, for an access of a small object whose index has 32 bits and steps along a row.
    fn stepping_index(
        &mut self,
        b: &Builder<'_>,
        terms: &[Term],
        size: u64,
        most_bytes: Option<u64>,
    ) -> Option<(u64, Value)> {
        // LLVM scales such an index as `4 * i & 4 * u32::MAX`.
        let unmasked = |term: &Term| {
            let is_mask = |it: Value| it.as_unsigned() == Some(size * u64::from(u32::MAX));
            let is_masked = term.value.is_instruction()
                && term.value.op() == Op::And
                && is_mask(term.value.operand(1));
            let inner =
                (is_masked && term.factor == 1).then(|| self.terms_of(term.value.operand(0)))?;
            inner.iter().all(|it| it.factor % size.cast_signed() == 0).then_some(inner)
        };
        let is_narrow = terms.iter().any(|term| term.signed.is_some() || unmasked(term).is_some());
        let terms = terms.iter().flat_map(|term| unmasked(term).unwrap_or(vec![*term])).collect();
        let (unit, terms) = self.in_units(terms, size);
        (is_narrow && most_bytes? / unit <= MAX_ELEMENTS)
            .then(|| Some((unit, self.stepping_sum(b, &terms)?)))?
    }

    /// A bound on the size of the object that an access is of. Dynamic shared memory counts as empty, and is as small.
    fn most_bytes(&self, access: Value, base: Value) -> Option<u64> {
        match ir::origins(base)[..] {
            [origin] if origin.op() == Op::Alloca => {
                Some(self.module.size_of(origin.allocated_type()))
            }
            [origin] if let Some(variable) = origin.as_variable() => {
                Some(self.module.size_of(variable.value_type()))
            }
            _ => whole_blocks::most_bytes(access),
        }
    }

    fn stepping_sum(&mut self, b: &Builder<'_>, terms: &[Term]) -> Option<Value> {
        let (mut rest, mut stride) = (Vec::new(), 0i32);
        for &Term { value, signed, factor } in terms {
            let linear = self.split(value, MAX_DEPTH);
            stride =
                stride.wrapping_add(linear.map_or(0, |it| it.stride).wrapping_mul(factor as i32));
            rest.push((linear.map_or(value, |it| it.rest), signed == Some(true), factor));
        }
        if stride == 0 || stride.unsigned_abs() > MAX_STRIDE {
            return None;
        }
        let (narrow, wide) = (b.cx.int(32), b.cx.int(64));
        let scaled = |(value, signed, factor)| {
            b.mul(b.resize(value, narrow, signed), narrow.constant(factor))
        };
        let rest = rest.into_iter().map(scaled).reduce(|sum, term| b.add(sum, term))?;
        Some(b.add(
            b.resize(rest, wide, true),
            b.mul(builtins::place_in_row(b), wide.constant(stride.into())),
        ))
    }

    /// `None` stands for a stride of 0.
    fn split(&mut self, value: Value, depth: u32) -> Option<Linear> {
        if depth == 0 || !value.is_instruction() || !matches!(value.ty().int_bits(), Some(32 | 64))
        {
            return None;
        } else if let Some(&known) = self.linear.get(&value) {
            return known;
        }
        self.linear.insert(value, None);
        let found = self.find(value, depth - 1);
        self.linear.insert(value, found);
        found
    }

    fn find(&mut self, value: Value, depth: u32) -> Option<Linear> {
        if builtins::is_place_in_row(value) {
            return Some(Linear { rest: self.module.cx.i32(0), stride: 1 });
        }
        match value.op() {
            Op::Trunc | Op::ZExt | Op::SExt | Op::Freeze => {
                return self.split(value.operand(0), depth);
            }
            Op::Phi => return self.of_phi(value, depth),
            _ => {}
        }
        let (op, operands) = (nest::arithmetic_of(value)?, nest::operands_of(value));
        let found = operands.map(|operand| self.split(operand, depth));
        let [left, right] = found.map(|it| it.map_or(0, |it| it.stride));
        let stride = match op {
            _ if found.iter().all(Option::is_none) => return None,
            Op::Add => left.wrapping_add(right),
            Op::Sub => left.wrapping_sub(right),
            _ => left.wrapping_mul(operands[1].as_signed()? as i32),
        };
        let b = Builder::after(self.module, value);
        let [left, right] = [0, 1]
            .map(|side| found[side].map_or_else(|| low_half(&b, operands[side]), |it| it.rest));
        Some(Linear { rest: b.binary(op, left, right), stride })
    }

    /// A phi takes the stride of its earliest value. Any other that lacks that stride has it taken off.
    fn of_phi(&mut self, phi: Value, depth: u32) -> Option<Linear> {
        let (earliest, _) = phi
            .incoming()
            .into_iter()
            .min_by_key(|(_, from)| self.order.get(&from.terminator()))?;
        let (stride, word) = (self.split(earliest, depth)?.stride, self.module.cx.int(32));
        let own = Linear { rest: Builder::before(self.module, phi).phi(word, &[]), stride };
        self.linear.insert(phi, Some(own));
        let mut rests = HashMap::new();
        for (value, from) in phi.incoming() {
            let (found, b) =
                (self.split(value, depth), Builder::before(self.module, from.terminator()));
            let rest =
                rests.entry(from).or_insert_with(|| match found.filter(|it| it.stride == stride) {
                    Some(linear) => linear.rest,
                    None => {
                        let own_part = b.mul(
                            low_half(&b, builtins::place_in_row(&b)),
                            word.constant(stride.into()),
                        );
                        b.binary(Op::Sub, low_half(&b, value), own_part)
                    }
                });
            own.rest.add_incoming(*rest, from);
        }
        Some(own)
    }
}

fn low_half(b: &Builder<'_>, value: Value) -> Value {
    b.resize(value, b.cx.int(32), false)
}

fn plain_sum(b: &Builder<'_>, terms: &[Term]) -> Option<Value> {
    let scaled = |&Term { value, signed, factor }: &Term| {
        let wide = b.resize(value, b.cx.int(64), signed == Some(true));
        if factor == 1 { wide } else { b.mul(wide, wide.ty().constant(factor)) }
    };
    terms.iter().map(scaled).reduce(|sum, term| b.add(sum, term))
}
