//! Turning addresses from integers back into pointers.
//!
//! Targets need to know what a pointer is derived from: to keep a local array in registers, to use the
//! quick instructions for shared memory, and to name a variable in a report. PTX computes addresses as
//! integers. So wherever one is the start of a single object plus an offset, that offset is computed
//! instead, by the same steps. Any other address is converted as it is, which is right but slower.

use std::collections::HashMap;

use super::expr::{Emitter, Expr};
use crate::ir::constant::Constant;
use crate::ir::graph::Graph;
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};

/// `i64 (ptr start, i64 align)`: an object's address.
const ADDRESS: &str = "ptx.address";

/// `i64 (i64 address, i64 same)`: gives `same`, which is `address` as another state space has it.
const SAME_PLACE: &str = "ptx.same_place";

/// The generic address of an object that exists from the function's start.
pub(super) fn address_of<'a>(e: &'a Emitter<'a>, start: Value, align: u64) -> Expr<'a> {
    e.call_named(ADDRESS, e.cx.int(64), &[start, e.cx.i64(align)])
}

/// Gives `same`, and notes that it names the same place as `address`.
pub(super) fn same_place<'a>(address: Expr<'a>, same: Expr<'a>) -> Expr<'a> {
    same.e.call_named(SAME_PLACE, same.ty(), &[address.to(64).value, same.value])
}

/// What an integer is computed from, if any address is among that.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// It is this object's address plus an offset.
    Object {
        start: Value,
        align: u64,
    },
    Mixed,
}

pub(super) fn recover(module: &Module, function: Function) {
    let instructions =
        Vec::from_iter(Graph::of(function).nodes.iter().flat_map(|block| block.instructions()));
    let origins = Origins::of(&instructions);
    let offsets = origins.build_offsets(module, &instructions);
    for &instruction in &instructions {
        let b = Builder::before(module, instruction);
        let start = |index| origins.start_of(instruction.operand(index));
        let offset = |index| offsets[&instruction.operand(index)];
        match instruction.op() {
            Op::IntToPtr if let Some(start) = start(0) => {
                instruction.replace_with(b.offset(start, offset(0)))
            }
            Op::ICmp if start(0).is_some() && start(0) == start(1) => {
                instruction.replace_with(b.compare(
                    with_sign(instruction.predicate()),
                    offset(0),
                    offset(1),
                ));
            }
            _ => {}
        }
    }
    for call in function.instructions() {
        if call.is_call_to(ADDRESS) {
            call.replace_with(Builder::before(module, call).cast(
                Op::PtrToInt,
                call.operand(0),
                call.ty(),
            ));
        } else if call.is_call_to(SAME_PLACE) {
            call.replace_with(call.operand(1));
        }
    }
}

/// An offset may be just below 0, and its address does not wrap there.
fn with_sign(predicate: Predicate) -> Predicate {
    match predicate {
        Predicate::Ugt => Predicate::Sgt,
        Predicate::Uge => Predicate::Sge,
        Predicate::Ult => Predicate::Slt,
        Predicate::Ule => Predicate::Sle,
        other => other,
    }
}

#[derive(Default)]
struct Origins(HashMap<Value, Origin>);

impl Origins {
    /// At first a phi is judged by the values that have an origin, since the others may yet get one.
    fn of(instructions: &[Value]) -> Self {
        let mut this = Self::default();
        for is_complete in [false, true] {
            let mut waiting = Vec::from_iter(instructions.iter().rev().copied());
            while let Some(value) = waiting.pop() {
                let Some(found) = this.judge(value, is_complete) else { continue };
                let old = this.0.get(&value).copied();
                let new = if old.is_none_or(|old| old == found) { found } else { Origin::Mixed };
                if this.0.insert(value, new) != Some(new) {
                    waiting.extend(value.users());
                }
            }
        }
        this
    }

    fn start_of(&self, value: Value) -> Option<Value> {
        if let Origin::Object { start, .. } = self.0.get(&value)? { Some(*start) } else { None }
    }

    fn judge(&self, value: Value, is_complete: bool) -> Option<Origin> {
        let (bits, operands) = (value.ty().int_bits().unwrap_or(0), value.operands());
        let of = |index: usize| self.0.get(&operands[index]).copied();
        let constant = || operands[1].as_signed();
        // These bits of an address are those of its offset.
        let is_low = |bits: Option<i64>| match (of(0), bits) {
            (Some(Origin::Object { align, .. }), Some(bits)) => bits.cast_unsigned() < align,
            _ => false,
        };
        match value.op() {
            Op::Call if value.is_call_to(ADDRESS) => {
                Some(Origin::Object { start: operands[0], align: operands[1].as_unsigned()? })
            }
            Op::Call if value.is_call_to(SAME_PLACE) => of(0),
            Op::ZExt | Op::SExt | Op::Trunc if bits >= 32 => of(0),
            Op::Add | Op::Sub if of(1).is_none() => of(0),
            Op::Add if of(0).is_none() => of(1),
            Op::Or | Op::Xor if is_low(constant()) => of(0),
            Op::And if is_low(constant().map(|mask| !mask)) => of(0),
            Op::And if constant().is_some_and(|mask| (0..4096).contains(&mask)) => None,
            Op::Phi | Op::Select => {
                let choices = operands.iter().skip(usize::from(value.op() == Op::Select));
                let origins =
                    choices.filter(|it| !it.is_undefined()).map(|it| self.0.get(it).copied());
                let origins =
                    Vec::from_iter(origins.filter(|origin| is_complete || origin.is_some()));
                let first = origins.iter().find_map(|&origin| origin)?;
                Some(if origins.iter().all(|&it| it == Some(first)) {
                    first
                } else {
                    Origin::Mixed
                })
            }
            Op::Load | Op::Store | Op::ICmp | Op::IntToPtr | Op::AtomicRmw | Op::CmpXchg => None,
            _ => operands.iter().any(|it| self.0.contains_key(it)).then_some(Origin::Mixed),
        }
    }

    /// Builds the offset of each address in one object. `instructions` has each before its uses but in phis.
    fn build_offsets(&self, module: &Module, instructions: &[Value]) -> HashMap<Value, Value> {
        let mut offsets = HashMap::new();
        let addresses = || instructions.iter().copied().filter(|&it| self.start_of(it).is_some());
        for address in addresses() {
            let (b, ty) = (Builder::before(module, address), address.ty());
            let of = |index| {
                let operand = address.operand(index);
                offsets.get(&operand).copied().unwrap_or(operand)
            };
            let offset = match address.op() {
                Op::Call if address.is_call_to(ADDRESS) => ty.zero(),
                Op::Call | Op::ZExt | Op::SExt | Op::Trunc => b.resize(of(0), ty, true),
                Op::Phi => b.phi(ty, &[]),
                Op::Select => b.select(address.operand(0), of(1), of(2)),
                op => b.binary(op, of(0), of(1)),
            };
            offsets.insert(address, offset);
        }
        for phi in addresses().filter(|address| address.op() == Op::Phi) {
            for (value, from) in phi.incoming() {
                offsets[&phi].add_incoming(offsets.get(&value).copied().unwrap_or(value), from);
            }
        }
        offsets
    }
}

/// The strings that an address may be of, each with its own address, if it is a choice among constants.
pub(super) fn strings_at(module: &Module, address: Value) -> Option<Vec<(Value, String)>> {
    const MAX_STEPS: usize = 4096;
    let (mut waiting, mut seen, mut strings) = (vec![(address, 0i64)], Vec::new(), Vec::new());
    while let Some(step @ (value, offset)) = waiting.pop() {
        if value.is_undefined() || seen.contains(&step) {
            continue;
        }
        (seen.len() < MAX_STEPS).then(|| seen.push(step))?;
        match value.op() {
            Op::Call if value.is_call_to(ADDRESS) => {
                let bytes = Constant::initially_in(module, value.operand(0))?
                    .skip(offset.try_into().ok()?)
                    .bytes()?;
                let text = String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next()?).into();
                strings.push((value.operand(0).const_offset(offset), text));
            }
            Op::Add => {
                waiting.push((value.operand(0), offset.wrapping_add(value.operand(1).as_signed()?)))
            }
            Op::Phi => waiting.extend(value.operands().into_iter().map(|it| (it, offset))),
            Op::Select => waiting.extend([1, 2].map(|arm| (value.operand(arm), offset))),
            _ => return None,
        }
    }
    (!strings.is_empty()).then_some(strings)
}
