//! Reducing clang's builtins to operations on one `float`, `double` or integer at a time, which is
//! what the [maths library](super::math) and the [checks of division](super::failures) take.

use super::math;
use crate::llvm::{Builder, Function, Kind, Module, Op, Type, Value};

pub(super) fn reduce(module: &Module) {
    for instruction in module.definitions().into_iter().flat_map(Function::instructions) {
        let (b, op) = (Builder::before(module, instruction), instruction.op());
        let name = instruction.intrinsic().unwrap_or_default();
        let operands =
            if op == Op::Call { instruction.arguments() } else { instruction.operands() };
        let ty = instruction.ty();
        let reduced = match name.as_str() {
            "lround" | "llround" => to_integer(&b, "round", operands[0], ty),
            "lrint" | "llrint" => to_integer(&b, "rint", operands[0], ty),
            "sincos" => pair(&b, ty, ["sin", "cos"].map(|name| apply(&b, name, &operands))),
            "frexp" | "modf" => match split(&b, &name, operands[0], ty) {
                Some(both) => both,
                None => continue,
            },
            "powi" | "ldexp" => apply(&b, &name, &operands),
            name if math::needs_library(name) => apply(&b, name, &operands),
            _ if op == Op::FRem || op.is_division() && ty.kind() == Kind::Vector => {
                one_by_one(&b, &operands, &|it| b.binary(op, it[0], it[1]))
            }
            _ => continue,
        };
        instruction.replace_with(reduced);
    }
}

fn to_integer(b: &Builder<'_>, rounding: &str, x: Value, ty: Type) -> Value {
    b.cast(Op::FpToSi, b.intrinsic(rounding, &[x.ty()], &[x]), ty)
}

fn pair(b: &Builder<'_>, ty: Type, [first, second]: [Value; 2]) -> Value {
    b.insert_member(b.insert_member(ty.poison(), first, 0), second, 1)
}

/// Calls the C function that gives the second of its results through a pointer.
fn split(b: &Builder<'_>, name: &str, x: Value, ty: Type) -> Option<Value> {
    let signature = x.ty().function(&[x.ty(), b.cx.ptr()]);
    let function = b.module.declare(&math::for_type(name, x.ty())?, signature);
    (function.signature() == signature && !function.has_body()).then(|| {
        let second = ty.members()[1];
        let place = Builder::at_start(b.module, b.block().function().entry()).alloca(second);
        let first = b.call(function, &[x, place]);
        pair(b, ty, [first, b.load(second, place)])
    })
}

/// Calls an intrinsic. An exponent that is an integer has a type of its own in the name.
fn apply(b: &Builder<'_>, name: &str, arguments: &[Value]) -> Value {
    one_by_one(b, arguments, &|arguments| {
        let mut types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
        types.dedup();
        b.intrinsic(name, &types, arguments)
    })
}

/// Builds an operation for each element of a vector, and in `float` for a narrower float.
fn one_by_one(b: &Builder<'_>, operands: &[Value], build: &dyn Fn(&[Value]) -> Value) -> Value {
    let ty = operands[0].ty();
    let map = |kind, change: &dyn Fn(Value) -> Value| {
        Vec::from_iter(
            operands.iter().map(|&it| if it.ty().kind() == kind { change(it) } else { it }),
        )
    };
    match ty.kind() {
        Kind::Vector => (0..ty.lanes()).map(|at| b.cx.i32(at)).fold(ty.poison(), |vector, at| {
            let elements = map(Kind::Vector, &|it| b.extract_lane(it, at));
            b.insert_lane(vector, one_by_one(b, &elements, build), at)
        }),
        Kind::Float if b.module.bits_of(ty) < 32 => {
            let wider = map(Kind::Float, &|it| b.cast(Op::FpExt, it, b.cx.float()));
            b.cast(Op::FpTrunc, build(&wider), ty)
        }
        _ => build(operands),
    }
}
