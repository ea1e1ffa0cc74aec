//! An address as a sum, which shows whether two differ by a constant.

use std::collections::HashMap;

use super::nest;
use crate::llvm::{Op, Value};

/// How deep an address's computation is searched.
const MAX_DEPTH: u32 = 12;

/// Values with their factors. Each may have been extended to 64 bits, as signed or not.
#[derive(Default, PartialEq)]
pub(crate) struct Terms(HashMap<(Value, Option<bool>), i64>);

#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub(crate) value: Value,
    pub(crate) signed: Option<bool>,
    pub(crate) factor: i64,
}

impl Terms {
    /// An address in bytes is these terms and the constant, with wrapping.
    pub(crate) fn of(address: Value) -> (Self, i64) {
        let mut terms = Self::default();
        let constant = terms.add(address, None, 1, MAX_DEPTH);
        (terms, constant)
    }

    /// They come in no fixed order.
    pub(crate) fn each(&self) -> impl Iterator<Item = Term> {
        self.0.iter().map(|(&(value, signed), &factor)| Term { value, signed, factor })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Value, i64)> {
        self.each().map(|term| (term.value, term.factor))
    }

    /// Adds a multiple of a value, and gives the constant part of that.
    fn add(&mut self, value: Value, signed: Option<bool>, factor: i64, depth: u32) -> i64 {
        let constant = |value: Value| {
            if signed == Some(false) {
                value.as_unsigned().map(u64::cast_signed)
            } else {
                value.as_signed()
            }
        };
        if let Some(constant) = constant(value) {
            return constant.wrapping_mul(factor);
        }
        let is_exact = |_: &Op| {
            depth > 0
                && signed.is_none_or(|signed| value.op() == Op::Or || value.never_wraps(signed))
        };
        let is_extension = value.is_instruction() && matches!(value.op(), Op::ZExt | Op::SExt);
        let mut add =
            |part, signed, by: i64| self.add(part, signed, factor.wrapping_mul(by), depth - 1);
        match nest::arithmetic_of(value).filter(is_exact).map(|op| (op, nest::operands_of(value))) {
            // In a narrow type the power of two may look negative.
            Some((Op::Mul, [left, power]))
                if value.op() == Op::Shl
                    && let Some(by) = power.as_unsigned() =>
            {
                add(left, signed, by.cast_signed())
            }
            Some((Op::Mul, [left, right])) if let Some(by) = constant(right) => {
                add(left, signed, by)
            }
            Some((Op::Add, [left, right])) => {
                add(left, signed, 1).wrapping_add(add(right, signed, 1))
            }
            Some((Op::Sub, [left, right])) => {
                add(left, signed, 1).wrapping_add(add(right, signed, -1))
            }
            None if is_extension && depth > 0 && signed.is_none() => {
                add(value.operand(0), Some(value.op() == Op::SExt), 1)
            }
            _ => {
                let sum = self.0.entry((value, signed)).or_default();
                *sum = sum.wrapping_add(factor);
                0
            }
        }
    }
}
