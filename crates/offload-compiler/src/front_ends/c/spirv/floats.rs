//! The float functions of `OpenCL.std`. Those that are not instructions come from the maths library.

use super::builtin::{Call, scalar};
use crate::front_ends::c::math;
use crate::front_ends::common::MATH;
use crate::ir::edit;
use crate::llvm::{Builder, Kind, Op, Type, Value};

/// Each function that is one of LLVM's intrinsics, and that intrinsic.
const INSTRUCTIONS: [(&str, &str); 14] = [
    ("ceil", "ceil"),
    ("copysign", "copysign"),
    ("fabs", "fabs"),
    ("floor", "floor"),
    ("fma", "fma"),
    ("fmax", "maxnum"),
    ("fmax_common", "maxnum"),
    ("fmin", "minnum"),
    ("fmin_common", "minnum"),
    ("mad", "fma"),
    ("rint", "roundeven"),
    ("round", "round"),
    ("sqrt", "sqrt"),
    ("trunc", "trunc"),
];

/// What the library has besides the functions of `<math.h>`.
const ONLY_OPENCL: &str = "acospi asinpi atan2pi atanpi cospi degrees divide fclamp fract lgamma_r maxmag minmag mix pown \
    powr radians recip rootn rsqrt sign sinpi smoothstep step tanpi";

/// The `native_` functions that it has a quicker form of, for `float`.
const NATIVE: &str = "cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan";

/// Those whose last argument is the place for a second result.
const SECOND_INTEGER: [&str; 3] = ["frexp", "lgamma_r", "remquo"];
const SECOND_FLOAT: [&str; 3] = ["fract", "modf", "sincos"];

pub(super) fn lower(call: &Call<'_>) -> Option<Value> {
    let (b, name, ty) = (call.b, call.name.strip_prefix("ocl_")?, scalar(call.ty));
    if name == "nan" && ty.kind() == Kind::Float {
        return call.elements(call.ty, |_| Some(ty.float(f64::NAN)));
    } else if !SECOND_INTEGER.contains(&name) && !SECOND_FLOAT.contains(&name) {
        return call.by_element(|arguments| apply(b, name, ty, arguments));
    }

    let (&place, inputs) = call.arguments.split_last()?;
    let second = if SECOND_FLOAT.contains(&name) { ty } else { b.cx.int(32) };
    call.elements(call.ty, |at| {
        let mut arguments = Vec::from_iter(inputs.iter().map(|&it| call.element(it, at)));
        let (first, other) = if name == "sincos" {
            (apply(b, "sin", ty, &arguments)?, apply(b, "cos", ty, &arguments)?)
        } else {
            let variable = edit::variable(b, computed_as(second));
            arguments.push(variable);
            (
                apply(b, name, ty, &arguments)?,
                convert(b, b.load(computed_as(second), variable), second),
            )
        };
        b.store(other, b.gep(second, place, &[b.cx.i32(at)]));
        Some(first)
    })
}

/// Halves are computed as `float`.
pub(super) fn computed_as(ty: Type) -> Type {
    if ty == ty.context().half() { ty.context().float() } else { ty }
}

/// Changes the width of a float. Any other value has the type already.
pub(super) fn convert(b: &Builder<'_>, value: Value, to: Type) -> Value {
    match value.ty() {
        from if from == to => value,
        from if b.module.bits_of(from) < b.module.bits_of(to) => b.cast(Op::FpExt, value, to),
        _ => b.cast(Op::FpTrunc, value, to),
    }
}

/// Calls a function on scalars, the first of which is a float.
pub(super) fn apply(
    b: &Builder<'_>,
    name: &str,
    result: Type,
    arguments: &[Value],
) -> Option<Value> {
    let own = arguments.first().map(|it| it.ty()).filter(|ty| ty.kind() == Kind::Float)?;
    if let ("nextafter", &[from, to], true) = (name, arguments, own == b.cx.half()) {
        return Some(super::conversions::towards(b, from, to));
    }
    let (ty, is_in) =
        (computed_as(own), |list: &str, name| list.split_whitespace().any(|it| it == name));
    let arguments =
        Vec::from_iter(arguments.iter().map(|&it| convert(b, it, computed_as(it.ty()))));
    let plain = name.trim_start_matches("native_").trim_start_matches("half_");
    let is_native = name.starts_with("native_") && ty == b.cx.float() && is_in(NATIVE, plain);
    let value = match INSTRUCTIONS.iter().find(|(known, _)| *known == plain) {
        Some((_, intrinsic)) if !is_native => b.intrinsic(intrinsic, &[ty], &arguments),
        _ if is_native || is_in(ONLY_OPENCL, plain) || math::needs_library(plain) => {
            let symbol =
                format!("{MATH}{}", math::for_type(if is_native { name } else { plain }, ty)?);
            let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
            b.call(b.module.declare(&symbol, computed_as(result).function(&types)), &arguments)
        }
        _ => return None,
    };
    Some(convert(b, value, result))
}
