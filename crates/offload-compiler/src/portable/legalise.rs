//! Rewriting what means different things on different targets, or what a target lacks.

use crate::llvm::{Builder, Function, Kind, Module, Op, Type, Value};

/// Makes every variable an array of bytes, and every address computation one offset in bytes.
pub(crate) fn address_in_bytes(module: &Module, function: Function) {
    for instruction in function.instructions() {
        let b = Builder::before(module, instruction);
        match instruction.op() {
            Op::Alloca => {
                let count = instruction.operand(0).as_unsigned().unwrap_or(1);
                let bytes = b.cx.bytes(count * module.size_of(instruction.allocated_type()));
                let entry = Builder::at_start(module, instruction.block().function().entry());
                instruction.replace_with(entry.alloca(bytes).aligned(instruction.align()));
            }
            Op::Gep if instruction.ty().kind() == Kind::Pointer => in_bytes(&b, instruction),
            _ => {}
        }
    }
}

fn in_bytes(b: &Builder<'_>, gep: Value) {
    let (word, operands) = (b.cx.int(64), gep.operands());
    if gep.indexed_type() == b.cx.int(8) && operands.len() == 2 && operands[1].ty() == word {
        return;
    }
    let (mut ty, mut address) = (gep.indexed_type(), operands[0]);
    for (depth, &index) in operands[1..].iter().enumerate() {
        let offset = if depth > 0 && ty.kind() == Kind::Struct {
            let field = index.as_unsigned().expect("a field's number is constant") as usize;
            let offset = b.module.offset_of(ty, field);
            ty = ty.members()[field];
            b.cx.i64(offset)
        } else {
            if depth > 0 {
                ty = ty.element();
            }
            b.mul(b.resize(index, word, true), b.cx.i64(b.module.size_of(ty)))
        };
        if !offset.is_zero() {
            address = b.offset(address, offset).with_bounds_of(gep);
        }
    }
    gep.replace_with(address);
}

/// Writes out Rust's casts from a float to the integer types that `wanted` accepts.
pub(crate) fn expand_saturating_casts(module: &Module, wanted: impl Fn(Type) -> bool) {
    for call in module.definitions().into_iter().flat_map(|f| f.instructions()) {
        let signed = match call.intrinsic().as_deref() {
            Some("fptosi.sat") => true,
            Some("fptoui.sat") => false,
            _ => continue,
        };
        let (b, value, ty) = (Builder::before(module, call), call.operand(0), call.ty());
        let Some(bits) = ty.int_bits().filter(|_| wanted(ty)) else { continue };
        // Both bounds are exact as floats, or infinite. NaN fails both tests.
        let magnitude = bits - u32::from(signed);
        let end = 2f64.powi(magnitude as i32);
        let start = if signed { -end } else { 0.0 };
        let max = ty.wide_constant((u128::MAX >> (128 - magnitude)) as i128);
        let below = if signed {
            b.select(b.float_at_least(value, value), b.not(max), ty.zero())
        } else {
            ty.zero()
        };
        let cast = b.cast(if signed { Op::FpToSi } else { Op::FpToUi }, value, ty);
        let from_below = b.select(b.float_at_least(value, value.ty().float(start)), cast, below);
        call.replace_with(b.select(
            b.float_at_least(value, value.ty().float(end)),
            max,
            from_below,
        ));
    }
}

/// Writes a cast that changes the number of elements one element at a time, which the scalariser does not.
pub(crate) fn expand_vector_cast(module: &Module, cast: Value) {
    if cast.op() != Op::BitCast {
        return;
    }
    let (b, from, to) = (Builder::before(module, cast), cast.operand(0), cast.ty());
    let shape = |ty: Type| {
        if ty.kind() == Kind::Vector { (ty.element(), Some(ty.lanes())) } else { (ty, None) }
    };
    let ((old, old_lanes), (new, new_lanes)) = (shape(from.ty()), shape(to));
    if old_lanes == new_lanes {
        return;
    }
    let [old_bits, new_bits] = [old, new].map(|ty| module.bits_of(ty) as u32);
    let (source, part) = (b.cx.int(old_bits), b.cx.int(new_bits));
    let element = |index: u32| {
        let start = index * new_bits;
        let packed = (start / old_bits..(start + new_bits).div_ceil(old_bits)).fold(
            part.zero(),
            |packed, at| {
                let bits = b.reinterpret(
                    old_lanes.map_or(from, |_| b.extract_lane(from, b.cx.i32(at))),
                    source,
                );
                let bits = b.binary(
                    Op::LShr,
                    bits,
                    source.constant(start.saturating_sub(at * old_bits).into()),
                );
                let shift = part.constant((at * old_bits).saturating_sub(start).into());
                b.binary(Op::Or, b.binary(Op::Shl, b.resize(bits, part, false), shift), packed)
            },
        );
        b.reinterpret(packed, new)
    };
    let each = |lanes| {
        (0..lanes)
            .fold(to.poison(), |all, index| b.insert_lane(all, element(index), b.cx.i32(index)))
    };
    cast.replace_with(new_lanes.map_or_else(|| element(0), each));
}
