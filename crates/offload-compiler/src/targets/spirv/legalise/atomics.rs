//! Atomic accesses of floats, pointers, bytes and pairs of bytes, and the updates that SPIR-V lacks.
//!
//! Each becomes an access of a whole integer of 32 or 64 bits, or a loop that exchanges one.

use crate::ir::{self, edit};
use crate::llvm::{Builder, Module, Op, Predicate, Type, Update, Value};
use crate::targets::spirv::emit;

/// The integer that holds a value in memory.
struct Cell {
    ty: Type,
    word: Type,
    address: Value,
    /// How far up the value is, if it does not fill the word.
    shift: Option<Value>,
}

impl Cell {
    fn new(b: &Builder<'_>, address: Value, ty: Type) -> Self {
        let (cx, bits) = (b.cx, b.module.bits_of(ty) as u32);
        if bits >= 32 {
            return Self { ty, word: cx.int(bits), address, shift: None };
        }
        let bytes = b.and(b.reinterpret(address, cx.int(64)), cx.i64(3));
        let address = b.offset(address, b.binary(Op::Sub, cx.i64(0), bytes));
        let shift = b.mul(b.resize(bytes, cx.int(32), false), cx.i32(8));
        Self { ty, word: cx.int(32), address, shift: Some(shift) }
    }

    fn own_bits(&self, b: &Builder<'_>) -> Type {
        b.cx.int(b.module.bits_of(self.ty) as u32)
    }

    fn load(&self, b: &Builder<'_>) -> Value {
        b.load(self.word, self.address).aligned(b.module.size_of(self.word)).relaxed()
    }

    fn value_in(&self, b: &Builder<'_>, word: Value) -> Value {
        let lowered = self.shift.map_or(word, |shift| b.binary(Op::LShr, word, shift));
        b.reinterpret(b.resize(lowered, self.own_bits(b), false), self.ty)
    }

    /// `word` with another value.
    fn with_value(&self, b: &Builder<'_>, word: Value, value: Value) -> Value {
        let bits = b.reinterpret(value, self.own_bits(b));
        let Some(shift) = self.shift else { return bits };
        let raise = |it| b.binary(Op::Shl, b.resize(it, self.word, false), shift);
        b.binary(Op::Or, b.and(word, b.not(raise(bits.ty().constant(-1)))), raise(bits))
    }

    /// Replaces the value with what `update` makes of it, and gives the old one.
    fn update(&self, b: &Builder<'_>, update: impl FnOnce(Value) -> Value) -> Value {
        let (first, before) = (self.load(b), b.block());
        let (again, done) = (b.new_block(""), b.new_block(""));
        b.jump(again);
        b.move_to(again);
        let word = b.phi(self.word, &[(first, before)]);
        let old = self.value_in(b, word);
        let exchange =
            b.compare_exchange(self.address, word, self.with_value(b, word, update(old)));
        word.add_incoming(b.extract_member(exchange, 0), again);
        b.branch(b.extract_member(exchange, 1), done, again);
        b.move_to(done);
        old
    }
}

/// All that it changes are relaxed, since a kernel's orderings have become fences.
pub(super) fn rewrite(module: &Module, atomic: Value) {
    let (op, Some(address)) = (atomic.op(), ir::address_of(atomic)) else { return };
    let operand = atomic.operand(usize::from(matches!(op, Op::AtomicRmw | Op::CmpXchg)));
    let ty = if op == Op::Load { atomic.ty() } else { operand.ty() };
    let has_instruction =
        op != Op::AtomicRmw || atomic.update().and_then(emit::instruction_for).is_some();
    let is_unknown = op == Op::AtomicRmw && atomic.update().is_none();
    if has_instruction && matches!(ty.int_bits(), Some(32..)) || is_unknown {
        return;
    }
    edit::expand(module, atomic, |b| {
        let cell = Cell::new(b, address, ty);
        let whole = |value| b.reinterpret(value, cell.word);
        let update = atomic.update().unwrap_or(Update::Swap);
        match op {
            Op::Load => Some(cell.value_in(b, cell.load(b))),
            Op::Store if cell.shift.is_none() => {
                b.store(whole(operand), address).aligned(atomic.align()).relaxed();
                None
            }
            Op::CmpXchg => {
                let is_expected = |old| b.compare(Predicate::Eq, old, operand);
                let old = match cell.shift {
                    Some(_) => {
                        cell.update(b, |old| b.select(is_expected(old), atomic.operand(2), old))
                    }
                    None => {
                        let exchange =
                            b.compare_exchange(address, whole(operand), whole(atomic.operand(2)));
                        cell.value_in(b, b.extract_member(exchange, 0))
                    }
                };
                Some(b.insert_member(
                    b.insert_member(atomic.ty().poison(), old, 0),
                    is_expected(old),
                    1,
                ))
            }
            _ if cell.shift.is_none() && update == Update::Swap => {
                Some(cell.value_in(b, b.atomic(update, address, whole(operand))))
            }
            _ => Some(cell.update(b, |old| b.updated(update, old, operand)))
                .filter(|_| op != Op::Store),
        }
    });
}
