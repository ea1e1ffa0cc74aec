//! Calls of `memcpy`, `memmove` and `memset`.

use super::edit;
use crate::llvm::{Module, Op, Place, Predicate, Value};

/// The most loads or stores that a copy of a fixed size is written out as. It bounds the growth
/// of the code. No workload needs more than 8.
const MAX_UNROLLED: u64 = 32;

/// Whether an instruction is such a call. Its operands are the target, the source or the byte, and
/// the length.
pub(crate) fn is_one(call: Value) -> bool {
    matches!(call.intrinsic().as_deref(), Some("memcpy" | "memmove" | "memset"))
}

/// The largest power of two that `value` is known to be a multiple of, up to 8.
fn known_factor(value: Value) -> u64 {
    let factor = match (value.as_unsigned(), value.op()) {
        (Some(number), _) => 1 << (number | 8).trailing_zeros(),
        (_, Op::Shl) => 1 << value.operand(1).as_unsigned().unwrap_or(0).min(3),
        (_, Op::Mul | Op::And) => known_factor(value.operand(1)),
        _ => 1,
    };
    factor.min(8)
}

/// Writes `memcpy`, `memmove` or `memset` as loads and stores of the size that is aligned.
pub(crate) fn expand(module: &Module, call: Value) {
    let (to, from, bytes) = (call.operand(0), call.operand(1), call.operand(2));
    let name = call.intrinsic().unwrap_or_default();
    let align = |index| call.call_attribute(Place::Param(index), "align").unwrap_or(1);
    let size = known_factor(bytes).min(align(0)).min(if name == "memset" { 8 } else { align(1) });
    let ty = module.cx.int(8 * size as u32);

    edit::expand(module, call, |b| {
        let read = |offset| {
            if name == "memset" {
                b.mul(b.resize(from, ty, false), ty.constant(0x0101_0101_0101_0101))
            } else {
                b.load(ty, b.offset(from, offset)).aligned(size)
            }
        };
        let write = |offset, value| _ = b.store(value, b.offset(to, offset)).aligned(size);
        let bytes = b.resize(bytes, b.cx.int(64), false);
        if let Some(count) =
            bytes.as_unsigned().map(|bytes| bytes / size).filter(|&n| n <= MAX_UNROLLED)
        {
            let offsets = (0..count).map(|index| b.cx.i64(index * size));
            let values: Vec<_> = offsets.clone().map(read).collect();
            offsets.zip(values).for_each(|(offset, value)| write(offset, value));
            return None;
        }
        let backwards = (name == "memmove").then(|| b.compare(Predicate::Ugt, to, from));
        let step = b.cx.i64(size);
        edit::repeat(b, b.binary(Op::UDiv, bytes, step), |index| {
            let mut offset = b.mul(index, step);
            if let Some(backwards) = backwards {
                let mirrored = b.binary(Op::Sub, bytes, b.add(offset, step));
                offset = b.select(backwards, mirrored, offset);
            }
            write(offset, read(offset));
        });
        None
    });
}
