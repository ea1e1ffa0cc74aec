//! The scalars that make up a value, and constants.

use std::mem;

use rspirv::spirv::{Op as Spirv, StorageClass};

use super::body::{Body, unknown};
use super::writer::{Id, Scalar, U64};
use super::{Refusal, Result, integers};
use crate::llvm::{Global, Kind, Op, Type, Value};
use crate::portable::DYNAMIC_SHARED;
use crate::targets::common::gpu::SHARED;

pub(super) const GENERIC: Scalar = Scalar::Address(StorageClass::Generic);

/// The members of a struct or an array, or the elements of a vector.
pub(super) fn members(ty: Type) -> Vec<Type> {
    if ty.kind() == Kind::Vector { vec![ty.element(); ty.lanes() as usize] } else { ty.members() }
}

impl Body<'_, '_> {
    /// What holds a type. Pointers are generic, and a float of 16 bits is its bits.
    pub(super) fn scalars(&self, ty: Type) -> Result<Vec<Scalar>> {
        let refusal = || Refusal(format!("it uses the type `{ty}`, which SPIR-V lacks"));
        Ok(match ty.kind() {
            Kind::Void => Vec::new(),
            Kind::Int => integers::limbs(self.e.module.bits_of(ty) as u32),
            Kind::Pointer => vec![GENERIC],
            Kind::Float => match self.e.module.bits_of(ty) as u32 {
                16 => vec![Scalar::Int(16)],
                bits @ (32 | 64) => vec![Scalar::Float(bits)],
                _ => return Err(refusal()),
            },
            Kind::Struct | Kind::Array | Kind::Vector => {
                let each = members(ty).into_iter().map(|member| self.scalars(member));
                each.collect::<Result<Vec<_>>>()?.concat()
            }
            Kind::Other => return Err(refusal()),
        })
    }

    /// The scalar that has just the bits of a number, so that it can be an array's element.
    pub(super) fn element(&self, ty: Type) -> Option<Scalar> {
        let is_number = matches!(ty.kind(), Kind::Int | Kind::Float);
        let fits = is_number && matches!(self.e.module.bits_of(ty), 8 | 16 | 32 | 64);
        fits.then(|| self.scalars(ty).ok()?.pop())?
    }

    /// The same for a value, which if it is one pointer has that pointer's space.
    pub(super) fn scalars_of(&self, value: Value) -> Result<Vec<Scalar>> {
        if value.ty().kind() == Kind::Pointer {
            return Ok(vec![Scalar::Address(self.spaces.get(value))]);
        }
        self.scalars(value.ty())
    }

    pub(super) fn parts(&mut self, value: Value) -> Result<Vec<Id>> {
        if let Some(parts) = self.values.get(&value) {
            return Ok(parts.clone());
        }
        let outside = mem::take(&mut self.e.w.code);
        let parts = self.constant(value);
        self.prologue.extend(mem::replace(&mut self.e.w.code, outside));
        Ok(self.values.entry(value).or_insert(parts?).clone())
    }

    pub(super) fn scalar(&mut self, value: Value) -> Result<Id> {
        match self.parts(value)?[..] {
            [only] => Ok(only),
            _ => Err(unknown(value)),
        }
    }

    /// A value's parts, with each pointer made generic where `wanted` has another type.
    pub(super) fn parts_as(
        &mut self,
        value: Value,
        wanted: impl IntoIterator<Item = Scalar>,
    ) -> Result<Vec<Id>> {
        let parts = self.parts(value)?.into_iter().zip(wanted);
        Ok(parts.map(|(part, ty)| self.e.w.convert(Spirv::PtrCastToGeneric, part, ty)).collect())
    }

    pub(super) fn generic_parts(&mut self, value: Value) -> Result<Vec<Id>> {
        self.parts_as(value, self.scalars(value.ty())?)
    }

    fn constant(&mut self, value: Value) -> Result<Vec<Id>> {
        if let Some(variable) = value.as_variable() {
            return Ok(vec![self.address_of(variable)]);
        }
        let (scalars, ty) = (self.scalars_of(value)?, value.ty());
        let words = if value.is_zero() || value.is_undefined() {
            vec![0; scalars.len()]
        } else if value.op() != Op::Other {
            // What it is made of goes to the prologue first.
            value.operands().into_iter().try_for_each(|operand| self.parts(operand).map(drop))?;
            return self.compute(value);
        } else if ty.is_scalar() {
            self.e.module.words_of(value).ok_or_else(|| unknown(value))?
        } else {
            let each = (0..members(ty).len()).map(|index| {
                self.generic_parts(value.member(index).ok_or_else(|| unknown(value))?)
            });
            return Ok(each.collect::<Result<Vec<_>>>()?.concat());
        };
        Ok(scalars.into_iter().zip(words).map(|(ty, word)| self.e.w.constant(ty, word)).collect())
    }

    fn address_of(&mut self, variable: Global) -> Id {
        let (base, offset) = match self.dynamic_shared {
            // A driver aligns it only for the bytes that it is declared to have.
            Some(start) if variable.0.is_named(DYNAMIC_SHARED) => {
                let (w, align) = (&mut self.e.w, variable.0.align());
                self.e.description.dynamic_shared_padding = align as usize;
                let number = w.op(Spirv::ConvertPtrToU, U64, &[start]);
                let negated = w.op(Spirv::SNegate, U64, &[number]);
                (start, w.with_constant(Spirv::BitwiseAnd, negated, align - 1))
            }
            _ if variable.0.ty().address_space() == SHARED => {
                return self.e.shared_variable(variable);
            }
            _ => (self.data, self.e.offset_of(variable)),
        };
        self.e.w.binary(Spirv::InBoundsPtrAccessChain, base, offset)
    }
}
