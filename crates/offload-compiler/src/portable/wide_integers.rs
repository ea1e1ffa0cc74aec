//! Writing out the operations on 128-bit integers for which LLVM would call a library.

use crate::llvm::{Builder, Module, Op, Predicate, Value};

const TWO_TO_64: f64 = (1u128 << 64) as f64;

pub(super) fn expand_wide_integers(module: &Module) {
    super::expand_saturating_casts(module, |ty| ty.int_bits() > Some(64));
    for instruction in module.definitions().into_iter().flat_map(|function| function.instructions())
    {
        let is_wide =
            |value: Value| value.ty().int_bits().is_some_and(|bits| (65..=128).contains(&bits));
        let expand = match instruction.op() {
            Op::UiToFp | Op::SiToFp if is_wide(instruction.operand(0)) => to_float,
            Op::FpToUi | Op::FpToSi if is_wide(instruction) => from_float,
            Op::Call if instruction.is_call_to("llvm.smul.with.overflow.i128") => checked_product,
            _ => continue,
        };
        instruction.replace_with(expand(&Builder::before(module, instruction), instruction));
    }
}

fn magnitude(b: &Builder<'_>, value: Value) -> Value {
    b.intrinsic("abs", &[value.ty()], &[value, b.cx.bool(false)])
}

/// Converts the top 64 bits, with a last bit that stands for the rest, and scales the result.
fn to_float(b: &Builder<'_>, cast: Value) -> Value {
    let (wide, word, float) = (b.cx.int(128), b.cx.int(64), cast.ty());
    let signed = cast.op() == Op::SiToFp;
    let value = b.resize(cast.operand(0), wide, signed);
    let size = if signed { magnitude(b, value) } else { value };
    let high = b.resize(b.binary(Op::LShr, size, wide.constant(64)), word, false);
    let shift =
        b.binary(Op::Sub, b.cx.i64(64), b.intrinsic("ctlz", &[word], &[high, b.cx.bool(false)]));
    let wide_shift = b.resize(shift, wide, false);
    let top = b.binary(Op::LShr, size, wide_shift);
    let is_inexact = b.compare(Predicate::Ne, b.binary(Op::Shl, top, wide_shift), size);
    let top = b.binary(Op::Or, b.resize(top, word, false), b.resize(is_inexact, word, false));
    // Not every GPU has `double`.
    let (format, bias, precision) =
        if float == b.cx.double() { (float, 1023, 52) } else { (b.cx.float(), 127, 23) };
    let exponent = b.binary(Op::Shl, b.add(shift, b.cx.i64(bias)), b.cx.i64(precision));
    let exponent = b.resize(exponent, b.cx.int(b.module.bits_of(format) as u32), false);
    let mut scale = b.reinterpret(exponent, format);
    if float != format {
        scale = b.cast(Op::FpTrunc, scale, float);
    }
    let result = b.binary(Op::FMul, b.cast(Op::UiToFp, top, float), scale);
    if signed {
        b.select(b.compare(Predicate::Slt, value, wide.zero()), b.fneg(result), result)
    } else {
        result
    }
}

/// Converts each half, which is exact.
fn from_float(b: &Builder<'_>, cast: Value) -> Value {
    let (wide, value, float) = (b.cx.int(128), cast.operand(0), cast.operand(0).ty());
    let size = b.intrinsic("fabs", &[float], &[value]);
    let high =
        b.cast(Op::FpToUi, b.binary(Op::FMul, size, float.float(TWO_TO_64.recip())), b.cx.int(64));
    let taken = b.binary(Op::FMul, b.cast(Op::UiToFp, high, float), float.float(TWO_TO_64));
    let low = b.cast(Op::FpToUi, b.binary(Op::FSub, size, taken), b.cx.int(64));
    let [high, low] = [high, low].map(|half| b.resize(half, wide, false));
    let whole = b.binary(Op::Or, b.binary(Op::Shl, high, wide.constant(64)), low);
    let signed = b.select(
        b.float_at_least(value, float.zero()),
        whole,
        b.binary(Op::Sub, wide.zero(), whole),
    );
    b.resize(signed, cast.ty(), false)
}

/// Checks a signed product by its magnitude.
fn checked_product(b: &Builder<'_>, call: Value) -> Value {
    let (ty, left, right) = (b.cx.int(128), call.operand(0), call.operand(1));
    let unsigned =
        b.intrinsic("umul.with.overflow", &[ty], &[magnitude(b, left), magnitude(b, right)]);
    let is_negative = b.binary(Op::LShr, b.binary(Op::Xor, left, right), ty.constant(127));
    let limit = b.add(ty.wide_constant(i128::MAX), is_negative);
    let is_beyond = b.compare(Predicate::Ugt, b.extract_member(unsigned, 0), limit);
    let overflows = b.binary(Op::Or, b.extract_member(unsigned, 1), is_beyond);
    b.insert_member(b.insert_member(unsigned, b.mul(left, right), 0), overflows, 1)
}
