//! Floats of 16 bits, and the intrinsics that OpenCL's library lacks.

use crate::llvm::{Builder, FloatPredicate, Kind, Module, Op, Predicate, Type, Value};
use crate::targets::common::bfloat;

fn is_narrow(module: &Module, ty: Type) -> bool {
    ty.kind() == Kind::Float && module.bits_of(ty) == 16
}

/// Computes with floats of 16 bits as `float`, in which the second rounding of a sum, a product or a quotient changes
/// nothing. A fused multiply-add takes `double`.
pub(super) fn promote(module: &Module, instruction: Value) {
    let (op, ty, cx) = (instruction.op(), instruction.ty(), module.cx);
    let computes = op.is_binary()
        || matches!(
            op,
            Op::FNeg | Op::FCmp | Op::FpToUi | Op::FpToSi | Op::UiToFp | Op::SiToFp | Op::Call
        );
    if !computes || !is_narrow(module, ty) && !is_narrow(module, instruction.operand(0).ty()) {
        return;
    }
    let name = instruction.intrinsic();
    if op == Op::Call && matches!(name.as_deref(), None | Some("is.fpclass")) {
        return;
    }
    let (b, wide) = (
        Builder::before(module, instruction),
        if name.as_deref() == Some("fma") { cx.double() } else { cx.float() },
    );
    let inputs = if op == Op::Call { instruction.arguments() } else { instruction.operands() };
    let widen =
        |it: Value| if is_narrow(module, it.ty()) { b.cast(Op::FpExt, it, wide) } else { it };
    let inputs = Vec::from_iter(inputs.into_iter().map(widen));
    let result = match name {
        Some(name) if is_narrow(module, ty) => b.intrinsic(&name, &[wide], &inputs),
        Some(name) => b.intrinsic(&name, &[ty, wide], &inputs),
        None if op == Op::FNeg => b.fneg(inputs[0]),
        None if op == Op::FCmp => b.compare_floats_like(instruction, inputs[0], inputs[1]),
        None if op.is_binary() => b.binary(op, inputs[0], inputs[1]),
        None => b.cast(op, inputs[0], if is_narrow(module, ty) { wide } else { ty }),
    };
    instruction.replace_with(if is_narrow(module, ty) {
        b.cast(Op::FpTrunc, result, ty)
    } else {
        result
    });
}

/// Leaves only conversions of `half`.
pub(super) fn convert_bfloat(module: &Module, cast: Value) {
    let converts = match cast.op() {
        Op::FpExt => bfloat::is_one(module, cast.operand(0).ty()),
        op => op == Op::FpTrunc && bfloat::is_one(module, cast.ty()),
    };
    if !converts {
        return;
    }
    let (b, source, cx) = (Builder::before(module, cast), cast.operand(0), module.cx);
    if cast.op() == Op::FpExt {
        let bits = b.resize(b.reinterpret(source, cx.int(16)), cx.int(32), false);
        let single = b.reinterpret(b.binary(Op::Shl, bits, cx.i32(16)), cx.float());
        cast.replace_with(if cast.ty() == cx.float() {
            single
        } else {
            b.cast(Op::FpExt, single, cast.ty())
        });
    } else {
        cast.replace_with(b.call(bfloat::rounding_of(module, source.ty()), &[source]));
    }
}

/// What a call of an intrinsic gives, if it is one of these.
pub(super) fn intrinsic(b: &Builder<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        _ if arguments.first()?.ty().kind() != Kind::Float => return None,
        ("canonicalize", &[x]) => b.binary(Op::FMul, x, x.ty().float(1.0)),
        ("is.fpclass", &[x, classes]) => is_among(b, x, classes.as_unsigned()?),
        ("maximum" | "maximumnum" | "minimum" | "minimumnum", &[x, y]) => extreme(b, name, x, y),
        _ => return None,
    })
}

fn bits_of(b: &Builder<'_>, value: Value) -> Value {
    b.reinterpret(value, b.cx.int(b.module.bits_of(value.ty()) as u32))
}

/// The greater or the lesser, where -0 is below 0.
fn extreme(b: &Builder<'_>, name: &str, x: Value, y: Value) -> Value {
    let (plain, of_zeros) =
        if name.starts_with("max") { ("maxnum", Op::And) } else { ("minnum", Op::Or) };
    let of_equals = b.reinterpret(b.binary(of_zeros, bits_of(b, x), bits_of(b, y)), x.ty());
    let are_equal = b.compare_floats(FloatPredicate::LLVMRealOEQ, x, y);
    let number = b.select(are_equal, of_equals, b.intrinsic(plain, &[x.ty()], &[x, y]));
    if name.ends_with("num") {
        return number;
    }
    b.select(b.compare_floats(FloatPredicate::LLVMRealUNO, x, y), b.binary(Op::FAdd, x, y), number)
}

/// `classes` has a bit for signalling and for quiet NaNs, and then one for each class from -∞ to ∞.
fn is_among(b: &Builder<'_>, x: Value, classes: u64) -> Value {
    let (bits, infinity) = (bits_of(b, x), bits_of(b, x.ty().float(f64::INFINITY)));
    let (ty, infinity) = (bits.ty(), infinity.as_signed().unwrap_or_default());
    let least_normal = 1 << infinity.trailing_zeros();
    let size = b.and(bits, ty.constant(infinity | (least_normal - 1)));
    let is_negative = b.compare(Predicate::Slt, bits, ty.zero());
    // The least size of each class, with its bits for a positive and for a negative number.
    let ranges = [
        (0, 6, 5),
        (1, 7, 4),
        (least_normal, 8, 3),
        (infinity, 9, 2),
        (infinity + 1, 0, 0),
        (infinity + least_normal / 2, 1, 1),
    ];
    ranges.into_iter().fold(b.cx.bool(false), |below, (least, positive, negative)| {
        let [positive, negative] =
            [positive, negative].map(|bit| b.cx.bool(classes >> bit & 1 == 1));
        b.select(
            b.compare(Predicate::Uge, size, ty.constant(least)),
            b.select(is_negative, negative, positive),
            below,
        )
    })
}
