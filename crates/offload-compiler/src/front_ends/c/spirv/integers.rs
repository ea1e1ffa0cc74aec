//! The integer functions of `OpenCL.std`. A name starts with `s_` or `u_` where the sign matters.

use super::builtin::{Call, scalar};
use crate::llvm::{Builder, Op, Type, Value};

pub(super) fn lower(call: &Call<'_>) -> Option<Value> {
    let name = match call.name {
        "BitCount" | "BitReverse" => call.name,
        name => name.strip_prefix("ocl_")?,
    };
    let is_integer = |ty: Type| scalar(ty).int_bits().is_some();
    if !is_integer(call.ty) || !call.arguments.iter().all(|it| is_integer(it.ty())) {
        return None;
    }
    let (is_signed, name) =
        name.strip_prefix("s_").map_or((false, name.trim_start_matches("u_")), |name| (true, name));
    call.by_element(|arguments| apply(call.b, name, is_signed, scalar(call.ty), arguments))
}

fn apply(
    b: &Builder<'_>,
    name: &str,
    is_signed: bool,
    ty: Type,
    arguments: &[Value],
) -> Option<Value> {
    let bits = ty.int_bits()?;
    let own = |name: &str, arguments: &[Value]| b.intrinsic(name, &[arguments[0].ty()], arguments);
    let signed =
        |name: &str, x, y| own(&format!("{}{name}", if is_signed { 's' } else { 'u' }), &[x, y]);
    let wide = |value| b.resize(value, b.cx.int(2 * bits), is_signed);
    let narrow = |value| b.resize(value, ty, false);
    let high =
        |x, y| narrow(b.binary(Op::LShr, b.mul(wide(x), wide(y)), wide(ty.constant(bits.into()))));
    let half_of = |x| b.binary(if is_signed { Op::AShr } else { Op::LShr }, x, ty.constant(1));
    Some(match (name, arguments) {
        ("abs", &[x]) if is_signed => own("abs", &[x, b.cx.bool(false)]),
        ("abs", &[x]) => x,
        ("abs_diff", &[x, y]) => b.binary(Op::Sub, signed("max", x, y), signed("min", x, y)),
        ("add_sat", &[x, y]) => signed("add.sat", x, y),
        ("sub_sat", &[x, y]) => signed("sub.sat", x, y),
        ("hadd", &[x, y]) => b.add(b.and(x, y), half_of(b.binary(Op::Xor, x, y))),
        ("rhadd", &[x, y]) => {
            b.binary(Op::Sub, b.binary(Op::Or, x, y), half_of(b.binary(Op::Xor, x, y)))
        }
        ("max" | "min", &[x, y]) => signed(name, x, y),
        ("clamp", &[x, least, most]) => signed("min", signed("max", x, least), most),
        ("clz", &[x]) => own("ctlz", &[x, b.cx.bool(false)]),
        ("ctz", &[x]) => own("cttz", &[x, b.cx.bool(false)]),
        ("popcount" | "BitCount", &[x]) => narrow(own("ctpop", &[x])),
        ("BitReverse", &[x]) => own("bitreverse", &[x]),
        ("rotate", &[x, by]) => own("fshl", &[x, x, by]),
        ("mul_hi", &[x, y]) => high(x, y),
        ("mad_hi", &[x, y, z]) => b.add(high(x, y), z),
        ("mad_sat", &[x, y, z]) => super::conversions::saturate(
            b,
            b.add(b.mul(wide(x), wide(y)), wide(z)),
            is_signed,
            ty,
            is_signed,
        )?,
        ("mul24", &[x, y]) => b.mul(x, y),
        ("mad24", &[x, y, z]) => b.add(b.mul(x, y), z),
        ("upsample", &[upper, lower]) => b.binary(
            Op::Or,
            b.binary(Op::Shl, narrow(upper), ty.constant((bits / 2).into())),
            narrow(lower),
        ),
        _ => return None,
    })
}
