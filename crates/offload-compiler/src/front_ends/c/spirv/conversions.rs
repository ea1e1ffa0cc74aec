//! Conversions that saturate or that round in a chosen direction. LLVM's instructions do the others.

use super::builtin::{Call, scalar};
use super::floats;
use crate::llvm::{Builder, FloatPredicate, Kind, Op, Predicate, Type, Value};

/// In the order of SPIR-V's numbers: to nearest, to zero, up and down. With each is the intrinsic that rounds so.
pub(super) const ROUNDINGS: [(&str, &str); 4] =
    [("rte", "roundeven"), ("rtz", "trunc"), ("rtp", "ceil"), ("rtn", "floor")];

pub(super) fn lower(call: &Call<'_>) -> Option<Value> {
    let (b, to, name) = (call.b, scalar(call.ty), call.name);
    let &[from] = call.arguments else { return None };
    let rounding = ROUNDINGS.into_iter().find(|(mode, _)| call.modifiers.contains(mode));
    let mode = rounding.map_or("rte", |(mode, _)| mode);
    let saturates = call.modifiers.contains(&"sat");
    call.by_element(|arguments| {
        let x = arguments[0];
        Some(match (name, scalar(from.ty()).kind(), to.kind()) {
            ("ConvertFToS" | "ConvertFToU", Kind::Float, Kind::Int) => {
                let x = floats::convert(b, x, floats::computed_as(x.ty()));
                let whole =
                    rounding.map_or(x, |(_, intrinsic)| b.intrinsic(intrinsic, &[x.ty()], &[x]));
                to_integer(b, whole, to, name == "ConvertFToS")
            }
            ("ConvertSToF" | "ConvertUToF", Kind::Int, Kind::Float) => {
                from_integer(b, x, name == "ConvertSToF", to, mode)
            }
            ("FConvert", Kind::Float, Kind::Float) => to_float(b, x, to, mode),
            ("SConvert" | "UConvert", Kind::Int, Kind::Int) if !saturates => {
                b.resize(x, to, name == "SConvert")
            }
            ("SConvert", ..) => saturate(b, x, true, to, true)?,
            ("UConvert", ..) => saturate(b, x, false, to, false)?,
            ("SatConvertSToU", ..) => saturate(b, x, true, to, false)?,
            ("SatConvertUToS", ..) => saturate(b, x, false, to, true)?,
            _ => return None,
        })
    })
}

/// It saturates, which is allowed where that is not asked for.
fn to_integer(b: &Builder<'_>, x: Value, to: Type, is_signed: bool) -> Value {
    b.intrinsic(if is_signed { "fptosi.sat" } else { "fptoui.sat" }, &[to, x.ty()], &[x])
}

/// The integer of a type that is nearest to `x`.
pub(super) fn saturate(
    b: &Builder<'_>,
    x: Value,
    is_signed: bool,
    to: Type,
    to_signed: bool,
) -> Option<Value> {
    let (ty, from_bits, to_bits) =
        (x.ty(), x.ty().int_bits()?, to.int_bits().filter(|bits| *bits <= 64)?);
    let (from_digits, to_digits) =
        (from_bits - u32::from(is_signed), to_bits - u32::from(to_signed));
    let mut x = x;
    if is_signed && (!to_signed || to_digits < from_digits) {
        x = b.intrinsic(
            "smax",
            &[ty],
            &[x, ty.wide_constant(if to_signed { -1 << to_digits } else { 0 })],
        );
    }
    if to_digits < from_digits {
        x = b.intrinsic(
            if is_signed { "smin" } else { "umin" },
            &[ty],
            &[x, ty.wide_constant((1 << to_digits) - 1)],
        );
    }
    Some(b.resize(x, to, is_signed))
}

fn less(b: &Builder<'_>, x: Value, y: Value) -> Value {
    b.compare_floats(FloatPredicate::LLVMRealOLT, x, y)
}

fn from_integer(b: &Builder<'_>, x: Value, is_signed: bool, to: Type, mode: &str) -> Value {
    let (ty, op) = (x.ty(), if is_signed { Op::SiToFp } else { Op::UiToFp });
    if to == b.cx.half() {
        // What a `float` cannot hold exactly is far beyond the greatest half.
        return to_float(b, b.cast(op, x, b.cx.float()), to, mode);
    }
    let nearest = b.cast(op, x, to);
    let (back, is_less) = (
        to_integer(b, nearest, ty, is_signed),
        if is_signed { Predicate::Slt } else { Predicate::Ult },
    );
    let end = to.float(2f64.powi(ty.int_bits().unwrap_or(0) as i32 - i32::from(is_signed)));
    let is_above = b.binary(Op::Or, b.compare(is_less, x, back), b.float_at_least(nearest, end));
    direct(b, nearest, mode, b.compare(is_less, back, x), is_above)
}

pub(super) fn to_float(b: &Builder<'_>, x: Value, to: Type, mode: &str) -> Value {
    let nearest = floats::convert(b, x, to);
    let back = floats::convert(b, nearest, x.ty());
    direct(b, nearest, mode, less(b, back, x), less(b, x, back))
}

/// Steps from the float that is nearest to a number, if that lies on the wrong side of it.
fn direct(b: &Builder<'_>, nearest: Value, mode: &str, is_below: Value, is_above: Value) -> Value {
    let ty = nearest.ty();
    let (is_wrong, goal) = match mode {
        "rtp" => (is_below, f64::INFINITY),
        "rtn" => (is_above, f64::NEG_INFINITY),
        "rtz" => (b.select(super::vectors::has_sign(b, nearest), is_below, is_above), 0.0),
        _ => return nearest,
    };
    b.select(is_wrong, towards(b, nearest, ty.float(goal)), nearest)
}

/// The float after `from` on the way to `goal`.
pub(super) fn towards(b: &Builder<'_>, from: Value, goal: Value) -> Value {
    let (ty, zero) = (from.ty(), from.ty().zero());
    let bits = b.cx.int(b.module.bits_of(ty) as u32);
    let grows = b.compare(Predicate::Eq, less(b, from, goal), less(b, zero, from));
    let stepped =
        b.add(b.reinterpret(from, bits), b.select(grows, bits.constant(1), bits.constant(-1)));
    let least = b.intrinsic("copysign", &[ty], &[b.reinterpret(bits.constant(1), ty), goal]);
    let is = |predicate, other| b.compare_floats(predicate, from, other);
    let next = b.select(is(FloatPredicate::LLVMRealOEQ, zero), least, b.reinterpret(stepped, ty));
    let next = b.select(is(FloatPredicate::LLVMRealOEQ, goal), goal, next);
    b.select(is(FloatPredicate::LLVMRealUNO, goal), ty.float(f64::NAN), next)
}
