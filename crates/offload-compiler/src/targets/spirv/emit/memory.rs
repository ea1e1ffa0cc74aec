//! Local variables, and plain loads and stores.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{
    Decoration, FPRoundingMode, MemoryAccess, Op as Spirv, OpenclStd100Op, StorageClass, Word,
};

use super::body::{Body, unknown};
use super::values::members;
use super::writer::{BYTE, Id, Scalar, U64};
use super::{Result, integers};
use crate::llvm::{Kind, Type, Value};

const PRIVATE: StorageClass = StorageClass::Function;

/// A load or a store, or a part of one.
#[derive(Clone, Copy)]
struct Access {
    base: Id,
    offset: u64,
    align: u64,
    is_volatile: bool,
}

impl Access {
    fn skip(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    fn operands(self) -> [Operand; 2] {
        let volatile = if self.is_volatile { MemoryAccess::VOLATILE } else { MemoryAccess::NONE };
        // A by-value argument has no more than this.
        let align = 1u32 << (self.align | self.offset | 8).trailing_zeros();
        [(MemoryAccess::ALIGNED | volatile).into(), align.into()]
    }
}

/// The offset and the size of each piece in which an integer is stored, such as 2 bytes and 1 for 24 bits.
fn pieces(bits: u32) -> Vec<(u64, u32)> {
    let (mut pieces, mut offset, bytes) = (Vec::new(), 0, bits.div_ceil(8));
    while offset < bytes {
        let size = 1 << (bytes - offset).min(8).ilog2();
        pieces.push((offset.into(), size));
        offset += size;
    }
    pieces
}

impl Body<'_, '_> {
    pub(super) fn local_variable(&mut self, alloca: Value) -> Id {
        let (ty, module) = (alloca.allocated_type(), self.e.module);
        let element = (ty.kind() == Kind::Array).then(|| self.element(ty.element())).flatten();
        self.new_variable(module.size_of(ty), element.unwrap_or(BYTE), alloca.align())
    }

    fn new_variable(&mut self, bytes: u64, element: Scalar, align: u64) -> Id {
        let w = &mut self.e.w;
        let array = w.array_for(bytes, element);
        let (word, ty) = (w.new_id(), w.pointer_to(array, PRIVATE));
        w.decorate(word, Decoration::Alignment, (align as u32).into());
        self.variables.push(Instruction::new(
            Spirv::Variable,
            Some(ty),
            Some(word),
            vec![PRIVATE.into()],
        ));
        w.scalar(Spirv::Bitcast, Scalar::Address(PRIVATE), vec![Operand::IdRef(word)])
    }

    /// The type of a pointer to a scalar, in the memory that an address is in.
    pub(super) fn pointer_type(&mut self, address: Id, scalar: Scalar) -> Word {
        let Scalar::Address(space) = address.ty else { unreachable!("only pointers are accessed") };
        let element = self.e.w.ty(scalar);
        self.e.w.pointer_to(element, space)
    }

    /// An address as such a pointer.
    pub(super) fn typed(&mut self, address: Id, scalar: Scalar) -> Operand {
        if scalar == BYTE {
            return address.into();
        }
        let ty = self.pointer_type(address, scalar);
        Operand::IdRef(self.e.w.compute(Spirv::Bitcast, ty, vec![address.into()]))
    }

    fn pointer(&mut self, access: Access, scalar: Scalar) -> Operand {
        let mut address = access.base;
        if access.offset > 0 {
            let offset = self.e.w.constant(U64, access.offset);
            address = self.e.w.binary(Spirv::InBoundsPtrAccessChain, address, offset);
        }
        self.typed(address, scalar)
    }

    fn read(&mut self, access: Access, scalar: Scalar) -> Id {
        let operands = [self.pointer(access, scalar)].into_iter().chain(access.operands());
        self.e.w.scalar(Spirv::Load, scalar, operands.collect())
    }

    fn write_to(&mut self, access: Access, value: Id) {
        let operands =
            [self.pointer(access, value.ty), value.into()].into_iter().chain(access.operands());
        self.e.w.run(Spirv::Store, Vec::from_iter(operands));
    }

    /// The scalars of LLVM that an instruction accesses, each with its place.
    fn leaves(
        &mut self,
        instruction: Value,
        address: Value,
        ty: Type,
    ) -> Result<Vec<(Access, Type)>> {
        let (module, base) = (self.e.module, self.scalar(address)?);
        let whole = Access {
            base,
            offset: 0,
            align: instruction.align(),
            is_volatile: instruction.is_volatile(),
        };
        let (mut leaves, mut waiting) = (Vec::new(), vec![(whole, ty)]);
        while let Some((access, ty)) = waiting.pop() {
            if ty.is_scalar() {
                leaves.push((access, ty));
            }
            for (index, member) in members(ty).into_iter().enumerate().rev() {
                let size = module.size_of(member);
                let offset = match ty.kind() {
                    Kind::Struct => module.offset_of(ty, index),
                    Kind::Vector if module.bits_of(member) != 8 * size => {
                        return Err(unknown(instruction));
                    }
                    _ => index as u64 * size,
                };
                waiting.push((access.skip(offset), member));
            }
        }
        Ok(leaves)
    }

    pub(super) fn load(&mut self, load: Value) -> Result<Vec<Id>> {
        let mut parts = Vec::new();
        for (access, ty) in self.leaves(load, load.operand(0), load.ty())? {
            match ty.int_bits() {
                Some(bits) => parts.extend(self.read_integer(access, bits)),
                None => parts.push(self.read(access, self.scalars(ty)?[0])),
            }
        }
        Ok(parts)
    }

    fn read_integer(&mut self, access: Access, bits: u32) -> Vec<Id> {
        let mut limbs: Vec<Id> = Vec::new();
        for (offset, size) in pieces(bits) {
            let (piece, w) = (self.read(access.skip(offset), Scalar::Int(8 * size)), &mut self.e.w);
            let piece = w.convert(Spirv::UConvert, piece, integers::limb(bits));
            match limbs.last_mut().filter(|_| offset % 8 > 0) {
                Some(limb) => {
                    let raised = w.with_constant(Spirv::ShiftLeftLogical, piece, offset % 8 * 8);
                    *limb = w.binary(Spirv::BitwiseOr, *limb, raised);
                }
                None => limbs.push(piece),
            }
        }
        self.e.w.narrow(limbs, bits)
    }

    pub(super) fn store(&mut self, store: Value) -> Result<()> {
        let value = store.operand(0);
        let mut parts = self.generic_parts(value)?.into_iter();
        for (access, ty) in self.leaves(store, store.operand(1), value.ty())? {
            let own = Vec::from_iter(parts.by_ref().take(self.scalars(ty)?.len()));
            match ty.int_bits() {
                Some(bits) => self.write_integer(access, &own, bits),
                None => self.write_to(access, own[0]),
            }
        }
        Ok(())
    }

    fn write_integer(&mut self, access: Access, value: &[Id], bits: u32) {
        let limbs = self.e.w.widen(value, bits, false);
        for (offset, size) in pieces(bits) {
            let mut piece = limbs[offset as usize / 8];
            if offset % 8 > 0 {
                piece = self.e.w.with_constant(Spirv::ShiftRightLogical, piece, offset % 8 * 8);
            }
            let piece = self.e.w.convert(Spirv::UConvert, piece, Scalar::Int(8 * size));
            self.write_to(access.skip(offset), piece);
        }
    }

    /// A variable for a `half`, and the last arguments of the library's functions for it. Every device can convert a `half`
    /// as it loads or stores one, and only some can compute with it.
    fn room_for_half(&mut self) -> (Access, [Operand; 2]) {
        let base = self.new_variable(2, Scalar::Int(16), 2);
        let arguments = [self.e.w.constant(U64, 0).into(), self.typed(base, Scalar::Float(16))];
        (Access { base, offset: 0, align: 2, is_volatile: false }, arguments)
    }

    pub(super) fn widen_half(&mut self, bits: Id, to: Scalar) -> Id {
        let (access, arguments) = self.room_for_half();
        self.write_to(access, bits);
        let w = &mut self.e.w;
        let operands = [w.library_call(OpenclStd100Op::vload_half, &[]), arguments.into()].concat();
        let single = w.scalar(Spirv::ExtInst, Scalar::Float(32), operands);
        w.convert(Spirv::FConvert, single, to)
    }

    pub(super) fn round_to_half(&mut self, value: Id) -> Id {
        let (access, arguments) = self.room_for_half();
        let w = &mut self.e.w;
        let mut operands = w.library_call(OpenclStd100Op::vstore_half_r, &[value]);
        operands.extend(arguments.into_iter().chain([FPRoundingMode::RTE.into()]));
        let void = w.declare(Spirv::TypeVoid, None, Vec::new());
        w.compute(Spirv::ExtInst, void, operands);
        self.read(access, Scalar::Int(16))
    }
}
