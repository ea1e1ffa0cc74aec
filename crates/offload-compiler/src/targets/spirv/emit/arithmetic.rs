//! The instructions and constant expressions that only compute.

use std::ops::Range;

use rspirv::dr::Operand;
use rspirv::spirv::{Op as Spirv, OpenclStd100Op, StorageClass};

use super::body::{Body, unknown};
use super::values::{GENERIC, members};
use super::writer::{BYTE, Id, Scalar, U64};
use super::{Result, integers};
use crate::ir::constant;
use crate::llvm::{FloatPredicate, Kind, Op, Type, Value};

impl Body<'_, '_> {
    pub(super) fn compute(&mut self, value: Value) -> Result<Vec<Id>> {
        let (op, operands) = (value.op(), value.operands());
        match op {
            Op::Freeze | Op::AddrSpaceCast => self.parts(operands[0]),
            Op::Select => {
                let (condition, wanted) = (self.scalar(operands[0])?, self.scalars_of(value)?);
                let (yes, no) = (
                    self.parts_as(operands[1], wanted.clone())?,
                    self.parts_as(operands[2], wanted)?,
                );
                Ok(yes
                    .into_iter()
                    .zip(no)
                    .map(|(yes, no)| self.e.w.select(condition, yes, no))
                    .collect())
            }
            Op::ExtractValue | Op::ExtractElement => {
                let place = self.place_in(operands[0].ty(), value)?;
                Ok(self.parts(operands[0])?[place].to_vec())
            }
            Op::InsertValue | Op::InsertElement => {
                let mut whole = self.parts(operands[0])?;
                whole.splice(self.place_in(value.ty(), value)?, self.generic_parts(operands[1])?);
                Ok(whole)
            }
            _ if !value.ty().is_scalar() || !operands.iter().all(|it| it.ty().is_scalar()) => {
                Err(unknown(value))
            }
            Op::Gep => self.offset(value).map(|address| vec![address]),
            Op::ICmp => {
                let (left, right) = (self.as_integer(operands[0])?, self.as_integer(operands[1])?);
                let bits = self.bits_of(operands[0]);
                Ok(vec![self.e.w.compare(value.predicate(), &left, &right, bits)])
            }
            Op::FCmp | Op::FNeg | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem => {
                let operands =
                    operands.into_iter().map(|it| self.scalar(it)).collect::<Result<Vec<_>>>()?;
                Ok(vec![self.float_arithmetic(value, &operands)])
            }
            _ if op.is_division() && self.bits_of(value) > 64 => Err(unknown(value)),
            _ if op.is_binary() => {
                let (left, right, bits) =
                    (self.parts(operands[0])?, self.parts(operands[1])?, self.bits_of(value));
                // As a sum, a driver sees that an index steps from one thread to the next.
                let op = if op == Op::Or && value.is_disjoint() && bits > 1 { Op::Add } else { op };
                Ok(self.e.w.arithmetic(op, &left, &right, bits))
            }
            _ if op.is_cast() => self.cast(value),
            _ => Err(unknown(value)),
        }
    }

    fn bits_of(&self, value: Value) -> u32 {
        self.e.module.bits_of(value.ty()) as u32
    }

    /// The parts of a `whole` that an instruction reads or replaces.
    fn place_in(&self, mut whole: Type, instruction: Value) -> Result<Range<usize>> {
        let path = if whole.kind() == Kind::Vector {
            let index = instruction.operands().pop().and_then(Value::as_unsigned);
            vec![
                index.filter(|&it| it < whole.lanes().into()).ok_or_else(|| unknown(instruction))?
                    as u32,
            ]
        } else {
            instruction.indices()
        };
        let mut start = 0;
        for index in path {
            let members = members(whole);
            for &earlier in &members[..index as usize] {
                start += self.scalars(earlier)?.len();
            }
            whole = members[index as usize];
        }
        Ok(start..start + self.scalars(whole)?.len())
    }

    fn offset(&mut self, gep: Value) -> Result<Id> {
        let (base, module) = (self.scalar(gep.operand(0))?, self.e.module);
        let (element, index) = match (self.element(gep.indexed_type()), &gep.operands()[1..]) {
            (Some(element), &[index]) if self.bits_of(index) == 64 => {
                (element, self.scalar(index)?)
            }
            _ => {
                let bytes = constant::offset_of(module, gep).ok_or_else(|| unknown(gep))?;
                (BYTE, self.e.w.constant(U64, bytes.cast_unsigned()))
            }
        };
        let op =
            if gep.is_in_bounds() { Spirv::InBoundsPtrAccessChain } else { Spirv::PtrAccessChain };
        let (operands, ty) =
            (vec![self.typed(base, element), index.into()], self.pointer_type(base, element));
        let w = &mut self.e.w;
        let word = w.compute(op, ty, operands);
        Ok(if element == BYTE {
            Id { word, ..base }
        } else {
            w.scalar(Spirv::Bitcast, base.ty, vec![Operand::IdRef(word)])
        })
    }

    /// An integer, or the number that a pointer has when it is generic. A global one has that already.
    pub(super) fn as_integer(&mut self, value: Value) -> Result<Vec<Id>> {
        let (parts, w) = (self.parts(value)?, &mut self.e.w);
        let pointer = match parts[0].ty {
            Scalar::Address(_) if value.is_zero() => return Ok(vec![w.constant(U64, 0)]),
            Scalar::Address(StorageClass::CrossWorkgroup) => parts[0],
            Scalar::Address(_) => w.convert(Spirv::PtrCastToGeneric, parts[0], GENERIC),
            _ => return Ok(parts),
        };
        Ok(vec![w.op(Spirv::ConvertPtrToU, U64, &[pointer])])
    }

    fn float_arithmetic(&mut self, value: Value, operands: &[Id]) -> Id {
        let w = &mut self.e.w;
        let op = match value.op() {
            Op::FCmp => {
                return match comparison(value.float_predicate()) {
                    Ok(op) => w.op(op, Scalar::Bool, operands),
                    Err(always) => w.constant(Scalar::Bool, always.into()),
                };
            }
            Op::FRem => return w.call_library(OpenclStd100Op::fmod, operands),
            Op::FNeg => Spirv::FNegate,
            Op::FAdd => Spirv::FAdd,
            Op::FSub => Spirv::FSub,
            Op::FMul => Spirv::FMul,
            _ => Spirv::FDiv,
        };
        w.op(op, operands[0].ty, operands)
    }

    fn cast(&mut self, cast: Value) -> Result<Vec<Id>> {
        let (op, source, to) = (cast.op(), cast.operand(0), self.scalars_of(cast)?[0]);
        let (from_bits, to_bits) = (self.bits_of(source), self.bits_of(cast));
        let is_from_pointer = matches!(op, Op::PtrToInt | Op::PtrToAddr);
        let parts = if is_from_pointer { self.as_integer(source)? } else { self.parts(source)? };
        let w = &mut self.e.w;
        let result = match op {
            Op::Trunc | Op::ZExt | Op::SExt | Op::PtrToInt | Op::PtrToAddr => {
                return Ok(w.resize(&parts, from_bits, to_bits, op == Op::SExt));
            }
            Op::IntToPtr => {
                let number = w.resize(&parts, from_bits, 64, false);
                w.op(Spirv::ConvertUToPtr, to, &number)
            }
            _ if from_bits.max(to_bits) > 64 => return Err(unknown(cast)),
            Op::BitCast => w.convert(Spirv::Bitcast, parts[0], to),
            Op::FpToUi | Op::FpToSi => {
                let convert =
                    if op == Op::FpToSi { Spirv::ConvertFToS } else { Spirv::ConvertFToU };
                let wide = w.op(convert, integers::limb(to_bits), &parts);
                return Ok(w.narrow(vec![wide], to_bits));
            }
            Op::UiToFp | Op::SiToFp => {
                let wide = w.widen(&parts, from_bits, op == Op::SiToFp);
                w.op(
                    if op == Op::SiToFp { Spirv::ConvertSToF } else { Spirv::ConvertUToF },
                    to,
                    &wide,
                )
            }
            _ if from_bits == 16 => self.widen_half(parts[0], to),
            _ if to_bits == 16 => self.round_to_half(parts[0]),
            _ => w.op(Spirv::FConvert, to, &parts),
        };
        Ok(vec![result])
    }
}

/// The instruction, or else the result that a comparison always has.
fn comparison(predicate: FloatPredicate) -> std::result::Result<Spirv, bool> {
    use FloatPredicate::*;
    Ok(match predicate {
        LLVMRealPredicateFalse => return Err(false),
        LLVMRealPredicateTrue => return Err(true),
        LLVMRealOEQ => Spirv::FOrdEqual,
        LLVMRealOGT => Spirv::FOrdGreaterThan,
        LLVMRealOGE => Spirv::FOrdGreaterThanEqual,
        LLVMRealOLT => Spirv::FOrdLessThan,
        LLVMRealOLE => Spirv::FOrdLessThanEqual,
        LLVMRealONE => Spirv::FOrdNotEqual,
        LLVMRealORD => Spirv::Ordered,
        LLVMRealUNO => Spirv::Unordered,
        LLVMRealUEQ => Spirv::FUnordEqual,
        LLVMRealUGT => Spirv::FUnordGreaterThan,
        LLVMRealUGE => Spirv::FUnordGreaterThanEqual,
        LLVMRealULT => Spirv::FUnordLessThan,
        LLVMRealULE => Spirv::FUnordLessThanEqual,
        LLVMRealUNE => Spirv::FUnordNotEqual,
    })
}
