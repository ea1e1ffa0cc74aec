//! Running an instruction in one lane after another, where it has no vector form.

use super::Widener;
use super::lanes::Lanes;
use super::wide::Wide;
use crate::ir::edit;
use crate::llvm::{Kind, Type, Value};
use crate::targets::host::remarks;

impl Widener<'_> {
    /// As [`per_lane`](Self::per_lane), where there is no quicker way. The report then tells of it.
    pub(super) fn always_per_lane(&self, instruction: Value) -> Option<Value> {
        self.remarks.borrow_mut().extend(remarks::scalar(instruction));
        self.per_lane(instruction)
    }

    /// Runs an instruction once for each active lane.
    pub(super) fn per_lane(&self, instruction: Value) -> Option<Value> {
        let (b, lanes) = (self.b, &self.lanes);
        let mut inputs = Vec::new();
        for operand in instruction.operands() {
            let wide = self.wide(operand);
            if !matches!(wide, Wide::Linear { guess: None, .. }) {
                let array = Array::new(lanes, operand.ty());
                array.write_all(lanes, wide.vector(lanes));
                inputs.push((operand, array));
            }
        }
        let results =
            (instruction.ty().kind() != Kind::Void).then(|| Array::new(lanes, instruction.ty()));
        lanes.each(self.mask, |lane| {
            let result = b.copy(instruction, |operand| {
                match inputs.iter().find(|input| input.0 == operand) {
                    Some((_, array)) => array.read(lanes, lane),
                    None => self.wide(operand).in_lane(lanes, operand.ty(), lane),
                }
            });
            results.iter().for_each(|array| array.write(lanes, lane, result));
        });
        let result = results.as_ref().map(|array| array.read_all(lanes));
        inputs.iter().map(|input| &input.1).chain(&results).for_each(|array| array.release(lanes));
        result
    }
}

/// A value for each lane, on the stack.
enum Array {
    /// Integers are `stored` in a power of two of bytes, since a vector of others is packed.
    Scalars {
        ty: Type,
        stored: Type,
        start: Value,
    },
    Aggregates {
        ty: Type,
        members: Vec<Array>,
    },
}

impl Array {
    fn new(lanes: &Lanes<'_>, ty: Type) -> Self {
        let b = lanes.b;
        if !ty.is_scalar() {
            return Self::Aggregates {
                ty,
                members: ty.members().into_iter().map(|ty| Self::new(lanes, ty)).collect(),
            };
        }
        let stored = ty.int_bits().map_or(ty, |bits| b.cx.int(bits.next_power_of_two().max(8)));
        let start = edit::variable(b, stored.array(lanes.count().into())).aligned(64);
        b.intrinsic("lifetime.start", &[start.ty()], &[start]);
        Self::Scalars { ty, stored, start }
    }

    fn release(&self, lanes: &Lanes<'_>) {
        match self {
            Self::Scalars { start, .. } => {
                _ = lanes.b.intrinsic("lifetime.end", &[start.ty()], &[*start])
            }
            Self::Aggregates { members, .. } => {
                members.iter().for_each(|member| member.release(lanes))
            }
        }
    }

    fn write_all(&self, lanes: &Lanes<'_>, wide: Value) {
        self.store(lanes, wide, None);
    }

    fn write(&self, lanes: &Lanes<'_>, lane: Value, value: Value) {
        self.store(lanes, value, Some(lane));
    }

    fn read_all(&self, lanes: &Lanes<'_>) -> Value {
        self.load(lanes, None)
    }

    fn read(&self, lanes: &Lanes<'_>, lane: Value) -> Value {
        self.load(lanes, Some(lane))
    }

    fn store(&self, lanes: &Lanes<'_>, value: Value, lane: Option<Value>) {
        let b = lanes.b;
        match *self {
            Self::Scalars { ty, stored, start } => {
                let to = if lane.is_some() { stored } else { lanes.wide_type(stored) };
                let value = if ty == stored { value } else { b.resize(value, to, false) };
                b.store(value, lane.map_or(start, |lane| b.gep(stored, start, &[lane]))).aligned(1);
            }
            Self::Aggregates { ref members, .. } => {
                for (index, member) in (0..).zip(members) {
                    member.store(lanes, b.extract_member(value, index), lane);
                }
            }
        }
    }

    fn load(&self, lanes: &Lanes<'_>, lane: Option<Value>) -> Value {
        let b = lanes.b;
        let form = |ty| if lane.is_some() { ty } else { lanes.wide_type(ty) };
        match *self {
            Self::Scalars { ty, stored, start } => {
                let value = b
                    .load(form(stored), lane.map_or(start, |lane| b.gep(stored, start, &[lane])))
                    .aligned(1);
                if ty == stored { value } else { b.resize(value, form(ty), false) }
            }
            Self::Aggregates { ty, ref members } => {
                (0..).zip(members).fold(form(ty).poison(), |whole, (index, member)| {
                    b.insert_member(whole, member.load(lanes, lane), index)
                })
            }
        }
    }
}
