//! Widening arithmetic.

use super::Widener;
use super::shape;
use crate::ir::edit;
use crate::llvm::{Kind, Op, Predicate, Type, Value};

/// The intrinsics whose second argument is a constant, which stays scalar.
const WITH_OPTION: [&str; 4] = ["abs", "ctlz", "cttz", "is.fpclass"];

impl Widener<'_> {
    /// Does what `like` does, on scalars or on vectors, and gives a `ty`. It makes none of `like`'s
    /// promises about overflow, which need not hold in idle lanes.
    pub(super) fn rebuild(&self, like: Value, ty: Type, inputs: &[Value]) -> Value {
        let b = self.b;
        match like.op() {
            op if op.is_binary() => b.binary(op, inputs[0], inputs[1]),
            op if op.is_cast() => b.cast(op, inputs[0], ty),
            Op::FNeg => b.fneg(inputs[0]),
            Op::Freeze => b.freeze(inputs[0]),
            Op::Gep => b.offset(inputs[0], inputs[1]),
            Op::ICmp => b.compare(like.predicate(), inputs[0], inputs[1]),
            Op::FCmp => b.compare_floats_like(like, inputs[0], inputs[1]),
            Op::Select if inputs[0].ty().kind() == Kind::Vector => {
                self.lanes.blend(inputs[0], inputs[1], inputs[2])
            }
            Op::Select => b.select(inputs[0], inputs[1], inputs[2]),
            Op::ExtractValue => {
                like.indices().into_iter().fold(inputs[0], |whole, at| b.extract_member(whole, at))
            }
            Op::InsertValue => self.insert_at(inputs[0], inputs[1], &like.indices()),
            _ => {
                let name = like.intrinsic().expect("what is left are calls of intrinsics");
                let overloads = match name.as_str() {
                    "scmp" | "ucmp" => vec![ty, inputs[0].ty()],
                    "ptrmask" => vec![ty, inputs[1].ty()],
                    _ => vec![inputs[0].ty()],
                };
                b.intrinsic(&name, &overloads, inputs)
            }
        }
    }

    fn insert_at(&self, whole: Value, part: Value, path: &[u32]) -> Value {
        let [index, rest @ ..] = path else { return part };
        let inner = self.insert_at(self.b.extract_member(whole, *index), part, rest);
        self.b.insert_member(whole, inner, *index)
    }

    /// An instruction's result as a vector.
    pub(super) fn in_vectors(&self, instruction: Value) -> Value {
        let op = instruction.op();
        if op.is_division() && !is_quick_division(instruction) {
            return self.divide(instruction);
        }
        let name = instruction.intrinsic().unwrap_or_default();
        let bits = instruction.operand(0).ty().int_bits();
        if name.ends_with("mul.with.overflow") && bits == Some(64) {
            return self.multiply_checked(instruction);
        }
        // These are long for each lane, so a loop is better than a copy for each.
        if op == Op::Call && bits > Some(64) {
            return self.always_per_lane(instruction).expect("it has a result");
        }
        let has_option = WITH_OPTION.contains(&name.as_str());
        let widen = |(index, input): (usize, Value)| {
            let may_stay_scalar = match index {
                0 => matches!(op, Op::Gep | Op::Select),
                _ => has_option,
            };
            self.wide(input)
                .as_uniform()
                .filter(|_| may_stay_scalar)
                .unwrap_or_else(|| self.vector(input))
        };
        let inputs: Vec<_> =
            shape::inputs(instruction).into_iter().enumerate().map(widen).collect();
        self.rebuild(instruction, self.lanes.wide_type(instruction.ty()), &inputs)
    }

    /// A checked product of 64-bit numbers, which has no vector form unless they are small.
    fn multiply_checked(&self, call: Value) -> Value {
        let b = self.b;
        let [left, right] = [0, 1].map(|index| self.vector(call.operand(index)));
        let quickly = || {
            let product =
                b.insert_member(self.lanes.wide_type(call.ty()).poison(), b.mul(left, right), 0);
            Some(b.insert_member(product, self.mask.ty().zero(), 1))
        };
        edit::usually(b, self.are_small(left, right), quickly, || self.per_lane(call))
            .expect("it has a result")
    }

    /// Whether both vectors are from 0 to `i32::MAX` in every active lane.
    fn are_small(&self, left: Value, right: Value) -> Value {
        let b = self.b;
        let large = b.compare(
            Predicate::Ugt,
            b.binary(Op::Or, left, right),
            left.ty().constant(i32::MAX.into()),
        );
        b.not(self.lanes.any(self.lanes.restrict(self.mask, b.freeze(large))))
    }

    /// No processor divides vectors of integers. As `f64`, 32-bit ones divide exactly and do not trap.
    fn divide(&self, division: Value) -> Value {
        let (b, op) = (self.b, division.op());
        let [dividend, divisor] = [0, 1].map(|index| self.vector(division.operand(index)));
        let through_floats = |dividend: Value, divisor: Value, signed: bool| {
            let (there, back) =
                if signed { (Op::SiToFp, Op::FpToSi) } else { (Op::UiToFp, Op::FpToUi) };
            let float = |value| b.cast(there, value, self.lanes.wide_type(b.cx.double()));
            let quotient =
                b.cast(back, b.binary(Op::FDiv, float(dividend), float(divisor)), dividend.ty());
            match op {
                Op::UDiv | Op::SDiv => quotient,
                _ => b.binary(Op::Sub, dividend, b.mul(quotient, divisor)),
            }
        };
        let result = match division.ty().int_bits() {
            Some(..=32) => {
                Some(through_floats(dividend, divisor, matches!(op, Op::SDiv | Op::SRem)))
            }
            Some(..=64) => {
                let are_small = self.are_small(dividend, divisor);
                let narrow = |value| b.resize(value, self.lanes.wide_type(b.cx.int(32)), false);
                let quickly = || {
                    Some(b.resize(
                        through_floats(narrow(dividend), narrow(divisor), true),
                        dividend.ty(),
                        false,
                    ))
                };
                edit::usually(b, are_small, quickly, || self.per_lane(division))
            }
            _ => self.always_per_lane(division),
        };
        result.expect("a division has a result")
    }
}

/// Whether LLVM turns this division into multiplications in vectors.
pub(super) fn is_quick_division(division: Value) -> bool {
    let is_narrow = division.ty().int_bits().is_some_and(|bits| bits <= 32);
    let divisor = division.operand(1).as_signed().filter(|&divisor| divisor > 0);
    divisor.is_some_and(|divisor| is_narrow || divisor.count_ones() == 1)
}
