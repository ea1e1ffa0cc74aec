//! Integers of any width.
//!
//! One bit is a `bool`. Up to 64 bits are in the smallest integer that holds them, and more are in limbs of 64, the lowest
//! first. Spare bits are zeros.

use rspirv::spirv::{Op as Spirv, OpenclStd100Op};

use super::writer::{BYTE, Id, Scalar, U64, Writer};
use crate::llvm::{Op, Predicate};

/// The scalars that hold an integer.
pub(super) fn limbs(bits: u32) -> Vec<Scalar> {
    match bits {
        1 => vec![Scalar::Bool],
        _ => vec![limb(bits); bits.div_ceil(64) as usize],
    }
}

/// What an integer is computed in.
pub(super) fn limb(bits: u32) -> Scalar {
    Scalar::Int(bits.next_power_of_two().clamp(8, 64))
}

fn spare_bits(bits: u32) -> u64 {
    u64::from(bits.next_multiple_of(bits.next_power_of_two().clamp(8, 64)) - bits)
}

impl Writer {
    /// Fills an integer's spare bits, with its sign or with zeros. A `bool` becomes a byte.
    pub(super) fn widen(&mut self, value: &[Id], bits: u32, signed: bool) -> Vec<Id> {
        if bits == 1 {
            let [yes, no] = [if signed { 255 } else { 1 }, 0].map(|it| self.constant(BYTE, it));
            return vec![self.select(value[0], yes, no)];
        }
        let mut value = value.to_vec();
        if let (Some(top), spare @ 1..) = (value.last_mut().filter(|_| signed), spare_bits(bits)) {
            let raised = self.with_constant(Spirv::ShiftLeftLogical, *top, spare);
            *top = self.with_constant(Spirv::ShiftRightArithmetic, raised, spare);
        }
        value
    }

    /// Undoes that.
    pub(super) fn narrow(&mut self, mut value: Vec<Id>, bits: u32) -> Vec<Id> {
        if let Some(top) = value.last_mut().filter(|_| spare_bits(bits) > 0) {
            *top = self.with_constant(Spirv::BitwiseAnd, *top, (1 << (bits % 64)) - 1);
        }
        if bits == 1 { vec![self.is_not_zero(value[0])] } else { value }
    }

    fn is_not_zero(&mut self, value: Id) -> Id {
        let zero = self.constant(value.ty, 0);
        self.test(Spirv::INotEqual, value, zero)
    }

    pub(super) fn resize(&mut self, value: &[Id], from: u32, to: u32, signed: bool) -> Vec<Id> {
        let mut value = self.widen(value, from, signed);
        let convert = if signed { Spirv::SConvert } else { Spirv::UConvert };
        value[0] = self.convert(convert, value[0], limb(to));
        let count = to.div_ceil(64) as usize;
        if count > value.len() {
            let fill = self.fill(&value, signed);
            value.resize(count, fill);
        }
        value.truncate(count);
        if signed || to < from { self.narrow(value, to) } else { value }
    }

    /// What lies above some limbs.
    fn fill(&mut self, value: &[Id], signed: bool) -> Id {
        match value.last().filter(|_| signed) {
            Some(&top) => self.with_constant(Spirv::ShiftRightArithmetic, top, 63),
            None => self.constant(U64, 0),
        }
    }

    /// Any binary operation but a division of more than 64 bits.
    pub(super) fn arithmetic(&mut self, op: Op, left: &[Id], right: &[Id], bits: u32) -> Vec<Id> {
        let (plain, logical) = match op {
            Op::And => (Spirv::BitwiseAnd, Some(Spirv::LogicalAnd)),
            Op::Or => (Spirv::BitwiseOr, Some(Spirv::LogicalOr)),
            Op::Xor => (Spirv::BitwiseXor, Some(Spirv::LogicalNotEqual)),
            Op::Add => (Spirv::IAdd, None),
            Op::Sub => (Spirv::ISub, None),
            Op::Mul => (Spirv::IMul, None),
            Op::UDiv => (Spirv::UDiv, None),
            Op::SDiv => (Spirv::SDiv, None),
            Op::URem => (Spirv::UMod, None),
            Op::SRem => (Spirv::SRem, None),
            Op::Shl => (Spirv::ShiftLeftLogical, None),
            Op::LShr => (Spirv::ShiftRightLogical, None),
            _ => (Spirv::ShiftRightArithmetic, None),
        };
        if let Some(logical) = logical {
            let op = if bits == 1 { logical } else { plain };
            return left.iter().zip(right).map(|(&a, &b)| self.binary(op, a, b)).collect();
        }
        let is_signed_division = matches!(op, Op::SDiv | Op::SRem);
        let left = self.widen(left, bits, is_signed_division || op == Op::AShr);
        let right = self.widen(right, bits, is_signed_division);
        let result = match op {
            _ if bits <= 64 => vec![self.binary(plain, left[0], right[0])],
            Op::Add | Op::Sub => self.sum(plain, &left, &right),
            Op::Mul => self.product(&left, &right),
            _ => self.shift(op, left, right[0]),
        };
        self.narrow(result, bits)
    }

    /// `op` adds or subtracts.
    fn sum(&mut self, op: Spirv, left: &[Id], right: &[Id]) -> Vec<Id> {
        let passed = if op == Spirv::IAdd { Spirv::ULessThan } else { Spirv::UGreaterThan };
        let [zero, one] = [0, 1].map(|value| self.constant(U64, value));
        let (mut result, mut carry) = (Vec::new(), None);
        for (&a, &b) in left.iter().zip(right) {
            let mut limb = self.binary(op, a, b);
            let mut wraps = self.test(passed, limb, a);
            if let Some(carry) = carry {
                let (before, carry) = (limb, self.select(carry, one, zero));
                limb = self.binary(op, before, carry);
                let wraps_again = self.test(passed, limb, before);
                wraps = self.binary(Spirv::LogicalOr, wraps, wraps_again);
            }
            result.push(limb);
            carry = Some(wraps);
        }
        result
    }

    fn product(&mut self, left: &[Id], right: &[Id]) -> Vec<Id> {
        let (count, zero) = (left.len(), self.constant(U64, 0));
        let mut result = vec![zero; count];
        for (i, &a) in left.iter().enumerate().filter(|(_, a)| **a != zero) {
            for (j, &b) in right[..count - i].iter().enumerate().filter(|(_, b)| **b != zero) {
                let mut term = vec![zero; count - i - j];
                term[0] = self.binary(Spirv::IMul, a, b);
                if let Some(high) = term.get_mut(1) {
                    *high = self.call_library(OpenclStd100Op::u_mul_hi, &[a, b]);
                }
                let sum = self.sum(Spirv::IAdd, &result[i + j..], &term);
                result.splice(i + j.., sum);
            }
        }
        result
    }

    /// Shifts by the bits within a limb, and then by each power of two of whole limbs.
    fn shift(&mut self, op: Op, mut value: Vec<Id>, amount: Id) -> Vec<Id> {
        let (fill, count) = (self.fill(&value, op == Op::AShr), value.len());
        let (away, back) = match op {
            Op::Shl => (Spirv::ShiftLeftLogical, Spirv::ShiftRightLogical),
            _ => (Spirv::ShiftRightLogical, Spirv::ShiftLeftLogical),
        };
        let source = |value: &[Id], at: usize, distance: usize| {
            let from = if op == Op::Shl { at.checked_sub(distance) } else { Some(at + distance) };
            from.and_then(|from| value.get(from).copied()).unwrap_or(fill)
        };
        let within = self.with_constant(Spirv::BitwiseAnd, amount, 63);
        let rest = self.with_constant(Spirv::BitwiseXor, within, 63);
        value = Vec::from_iter((0..count).map(|at| {
            let kept = self.binary(away, value[at], within);
            // In two steps, since one of 64 bits is undefined.
            let taken = self.with_constant(back, source(&value, at, 1), 1);
            let taken = self.binary(back, taken, rest);
            self.binary(Spirv::BitwiseOr, kept, taken)
        }));
        for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < count) {
            let bit = self.with_constant(Spirv::BitwiseAnd, amount, 64 * distance as u64);
            let moves = self.is_not_zero(bit);
            let moved = |at| self.select(moves, source(&value, at, distance), value[at]);
            value = (0..count).map(moved).collect();
        }
        value
    }

    pub(super) fn compare(
        &mut self,
        predicate: Predicate,
        left: &[Id],
        right: &[Id],
        bits: u32,
    ) -> Id {
        let (signed, unsigned) = match predicate {
            Predicate::Eq => (Spirv::IEqual, Spirv::IEqual),
            Predicate::Ne => (Spirv::INotEqual, Spirv::INotEqual),
            Predicate::Ugt | Predicate::Sgt => (Spirv::SGreaterThan, Spirv::UGreaterThan),
            Predicate::Uge | Predicate::Sge => (Spirv::SGreaterThanEqual, Spirv::UGreaterThanEqual),
            Predicate::Ult | Predicate::Slt => (Spirv::SLessThan, Spirv::ULessThan),
            Predicate::Ule | Predicate::Sle => (Spirv::SLessThanEqual, Spirv::ULessThanEqual),
        };
        let [left, right] = [left, right].map(|it| self.widen(it, bits, predicate.is_signed()));
        // The highest limb that differs decides.
        let mut result = None;
        for (at, (&a, &b)) in left.iter().zip(&right).enumerate() {
            let has_sign = predicate.is_signed() && at + 1 == left.len();
            let own = self.test(if has_sign { signed } else { unsigned }, a, b);
            result = Some(result.map_or(own, |lower| {
                let is_same = self.test(Spirv::IEqual, a, b);
                self.select(is_same, lower, own)
            }));
        }
        result.expect("an integer has a limb")
    }
}
