//! Atomic operations and fences.

use super::float::Arithmetic;
use super::memory::drop_hints;
use super::{Form, Outcome, is_among};
use crate::front_ends::common::ordering::Ordering;
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::syntax::{Operand, Ty};
use crate::llvm::{Op, Order, Update, Value};

/// Takes the instruction's scope. Any above the block is the device.
pub(super) fn ordering(form: &mut Form<'_>, name: &str) -> Ordering {
    let order = match name {
        "acquire" => Order::Acquire,
        "release" => Order::Release,
        "acq_rel" => Order::AcquireRelease,
        "sc" => Order::Sequential,
        _ => Order::Relaxed,
    };
    Ordering { order, is_for_block: form.word("cta cluster gpu gl sys") == Some("cta") }
}

pub(super) fn fence<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    // All memory is reached in one way.
    if form.has("proxy") {
        form.modifiers.clear();
        return Ok(());
    }
    let usual = if form.opcode == "membar" { "sc" } else { "acq_rel" };
    let name = form.word("sc acq_rel acquire release").unwrap_or(usual);
    ordering(form, name).fence(body.e);
    form.operands::<0>().map(drop)
}

/// `atom` and `red`. Each element of a vector is updated by itself.
pub(super) fn update<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    drop_hints(form);
    form.has("noftz");
    let order = form.word("relaxed acquire release acq_rel").unwrap_or_default();
    let (ordering, space, lanes) = (ordering(form, order), form.space(), form.lanes());
    let name = form.needed_word("add min max and or xor exch cas inc dec")?;
    let floats = if is_among("add min max", name) { "f32 f64 f16 f16x2 bf16 bf16x2" } else { "" };
    if form.has("b128") {
        return Err("atomic accesses of 128 bits are left out".into());
    }
    let ty = form.ty(&["b16 b32 b64 u32 u64 s32 s64", floats])?;
    let to = if form.opcode == "atom" { form.operands.split_off_first() } else { None };
    let new = if name == "cas" { form.operands.split_off_last() } else { None };
    let new = new.map(|new| body.bits(new, ty)).transpose()?;
    let [address, operand] = form.operands()?;
    let start = body.pointer(address, space)?;

    let mut found = Vec::new();
    for (index, operand) in body.elements(operand, lanes)?.iter().enumerate() {
        let cell = Cell { address: body.e.field(start, index * ty.bytes() as usize), ty, ordering };
        let operand = body.bits(operand, ty)?;
        found.push(
            new.map_or_else(|| cell.update(name, operand), |new| cell.exchange_if(operand, new)),
        );
    }
    let Some(to) = to.filter(|to| **to != Operand::Sink) else { return Ok(()) };
    body.elements(to, lanes)?.iter().zip(found).try_for_each(|(to, old)| body.write(to, old))
}

#[derive(Clone, Copy)]
struct Cell {
    address: Value,
    ty: Ty,
    ordering: Ordering,
}

impl Cell {
    /// Gives what the cell held.
    fn update<'a>(self, name: &'a str, operand: Expr<'a>) -> Expr<'a> {
        let (e, Self { ty, .. }) = (operand.e, self);
        let update = match name {
            "add" if ty.is_native_float() => Update::Binary(Op::FAdd),
            _ if ty.is_float() => {
                return self
                    .replace(operand, |old| Arithmetic::plain(name, ty).apply(&[old, operand]));
            }
            "inc" => return self.replace(operand, |old| (old + 1).when(old.below(operand), 0)),
            "dec" => return self.replace(operand, |old| (old - 1).min(operand, false)),
            "add" => Update::Binary(Op::Add),
            "and" => Update::Binary(Op::And),
            "or" => Update::Binary(Op::Or),
            "xor" => Update::Binary(Op::Xor),
            "min" => Update::Extreme(if ty.is_signed() { "smin" } else { "umin" }),
            "max" => Update::Extreme(if ty.is_signed() { "smax" } else { "umax" }),
            _ => Update::Swap,
        };
        let old = e.atomic(
            update,
            self.address,
            if ty.is_float() { operand.float() } else { operand }.value,
        );
        self.ordering.apply(e.module, old);
        e.expr(old)
    }

    fn exchange_if<'a>(self, expected: Expr<'a>, new: Expr<'a>) -> Expr<'a> {
        let e = expected.e;
        let outcome = e.compare_exchange(self.address, expected.value, new.value);
        self.ordering.apply(e.module, outcome);
        e.expr(e.extract_member(outcome, 0))
    }

    /// An update that the portable form lacks, as a loop. The cell holds a value like `like`.
    fn replace<'a>(self, like: Expr<'a>, new: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
        let e = like.e;
        let first = e.expr(e.load(like.ty(), self.address).aligned(self.ty.bytes()).relaxed());
        let [old] = e.iterate([first], |[expected]| {
            let found = self.exchange_if(expected, new(expected));
            ([found], !found.equals(expected))
        });
        old
    }
}
