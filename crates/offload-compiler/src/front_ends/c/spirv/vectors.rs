//! The builtins that take vectors whole: geometry, tests, selections, shuffles, loads and stores.

use super::builtin::{Call, length, scalar};
use super::conversions::{self, ROUNDINGS};
use super::floats::{self, computed_as, convert};
use crate::llvm::{Builder, FloatPredicate, Kind, Op, Predicate, Type, Value};

pub(super) fn lower(call: &Call<'_>) -> Option<Value> {
    let name = call.name.trim_start_matches("ocl_");
    let is_numeric = |ty: Type| scalar(ty).is_scalar();
    if !call.arguments.iter().all(|it| is_numeric(it.ty())) {
        None
    } else if name == "prefetch" {
        call.nothing()
    } else if name.starts_with("vload") && is_numeric(call.ty) || name.starts_with("vstore") {
        transfer(call, name)
    } else if is_numeric(call.ty) {
        geometry(call, name).or_else(|| test(call, name)).or_else(|| choose(call, name))
    } else {
        None
    }
}

pub(super) fn are_equal(b: &Builder<'_>, x: Value, y: Value) -> Value {
    match x.ty().kind() {
        Kind::Float => b.compare_floats(FloatPredicate::LLVMRealOEQ, x, y),
        _ => b.compare(Predicate::Eq, x, y),
    }
}

fn geometry(call: &Call<'_>, name: &str) -> Option<Value> {
    let (b, own) = (call.b, Some(scalar(call.ty)).filter(|ty| ty.kind() == Kind::Float)?);
    let (ty, is_fast, name) =
        (computed_as(own), name.starts_with("fast_"), name.trim_start_matches("fast_"));
    let parts = |it: Value| {
        Vec::from_iter((0..length(it.ty())).map(|at| convert(b, call.element(it, at), ty)))
    };
    let with = |op, xs: &[Value], y| Vec::from_iter(xs.iter().map(|&x| b.binary(op, x, y)));
    let dot = |xs: &[Value], ys: &[Value]| {
        let first = b.binary(Op::FMul, xs[0], ys[0]);
        xs.iter()
            .zip(ys)
            .skip(1)
            .fold(first, |sum, (&x, &y)| b.intrinsic("fma", &[ty], &[x, y, sum]))
    };
    let root_of_squares = |xs: &[Value]| b.intrinsic("sqrt", &[ty], &[dot(xs, xs)]);
    let norm = |xs: &[Value]| {
        let scale = if is_fast { ty.float(1.0) } else { safe_scale(b, xs) };
        b.binary(Op::FDiv, root_of_squares(&with(Op::FMul, xs, scale)), scale)
    };
    let result = match (name, call.arguments) {
        ("Dot", &[x, y]) => vec![dot(&parts(x), &parts(y))],
        ("length", &[x]) => vec![norm(&parts(x))],
        ("distance", &[x, y]) => vec![norm(&parts(b.binary(Op::FSub, x, y)))],
        ("normalize", &[x]) => {
            let xs = if is_fast {
                parts(x)
            } else {
                with(Op::FMul, &parts(x), safe_scale(b, &parts(x)))
            };
            let size = root_of_squares(&xs);
            with(Op::FDiv, &xs, b.select(are_equal(b, size, ty.zero()), ty.float(1.0), size))
        }
        ("cross", &[x, y]) if length(x.ty()) >= 3 && x.ty() == y.ty() => {
            let (x, y) = (parts(x), parts(y));
            let term = |i: usize, j: usize| {
                b.binary(Op::FSub, b.binary(Op::FMul, x[i], y[j]), b.binary(Op::FMul, x[j], y[i]))
            };
            vec![term(1, 2), term(2, 0), term(0, 1), ty.zero()]
        }
        _ => return None,
    };
    call.elements(call.ty, |at| Some(convert(b, *result.get(at as usize)?, own)))
}

/// A power of two that keeps the squares of some numbers from overflowing or vanishing.
fn safe_scale(b: &Builder<'_>, numbers: &[Value]) -> Value {
    let ty = numbers[0].ty();
    let (limit, scale) = if ty == b.cx.double() { (500, 600) } else { (60, 88) };
    let sizes = numbers.iter().map(|&it| b.intrinsic("fabs", &[ty], &[it]));
    let greatest = sizes.fold(ty.zero(), |most, it| b.intrinsic("maxnum", &[ty], &[most, it]));
    let power = |exponent| ty.float(2f64.powi(exponent));
    let unless_large = b.select(b.float_at_least(greatest, power(-limit)), power(0), power(scale));
    b.select(b.float_at_least(greatest, power(limit)), power(-scale), unless_large)
}

/// The translator gives these bytes in the place of a vector's booleans.
fn test(call: &Call<'_>, name: &str) -> Option<Value> {
    let (b, &[x]) = (call.b, call.arguments) else { return None };
    let (ty, result) = (scalar(x.ty()), Some(scalar(call.ty)).filter(|ty| ty.kind() == Kind::Int)?);
    if let ("Any" | "All", Kind::Int) = (name, ty.kind()) {
        let each =
            (0..length(x.ty())).map(|at| b.compare(Predicate::Ne, call.element(x, at), ty.zero()));
        return each
            .reduce(|all, one| b.binary(if name == "Any" { Op::Or } else { Op::And }, all, one));
    } else if ty.kind() != Kind::Float {
        return None;
    }
    call.by_element(|arguments| {
        use FloatPredicate::*;
        let (x, bits) = (arguments[0], b.module.bits_of(ty));
        let size_is = |predicate, limit| {
            b.compare_floats(predicate, b.intrinsic("fabs", &[ty], &[x]), ty.float(limit))
        };
        let least_normal = match bits {
            16 => 2f64.powi(-14),
            32 => f32::MIN_POSITIVE.into(),
            _ => f64::MIN_POSITIVE,
        };
        let holds = match name {
            "IsNan" => b.compare_floats(LLVMRealUNO, x, x),
            "IsInf" => size_is(LLVMRealOEQ, f64::INFINITY),
            "IsFinite" => size_is(LLVMRealOLT, f64::INFINITY),
            "IsNormal" => {
                b.and(size_is(LLVMRealOGE, least_normal), size_is(LLVMRealOLT, f64::INFINITY))
            }
            "SignBitSet" => has_sign(b, x),
            _ => return None,
        };
        Some(b.resize(holds, result, true))
    })
}

pub(super) fn has_sign(b: &Builder<'_>, float: Value) -> Value {
    is_negative(b, b.reinterpret(float, b.cx.int(b.module.bits_of(float.ty()) as u32)))
}

fn is_negative(b: &Builder<'_>, integer: Value) -> Value {
    b.compare(Predicate::Slt, integer, integer.ty().zero())
}

fn choose(call: &Call<'_>, name: &str) -> Option<Value> {
    let b = call.b;
    let shuffle = |vectors: &[Value], indices: Value| {
        let each = Some(length(vectors[0].ty()))
            .filter(|_| vectors.iter().all(|it| it.ty().kind() == Kind::Vector))?;
        call.elements(call.ty, |at| {
            let index = b.resize(call.element(indices, at), b.cx.int(32), false);
            let mut found = vectors
                .iter()
                .map(|&vector| b.extract_lane(vector, b.and(index, b.cx.i32(each - 1))));
            let (first, is_first) =
                (found.next()?, are_equal(b, b.and(index, b.cx.i32(each)), b.cx.i32(0)));
            Some(found.next().map_or(first, |second| b.select(is_first, first, second)))
        })
    };
    match (name, call.arguments) {
        ("shuffle", &[vector, indices]) => shuffle(&[vector], indices),
        ("shuffle2", &[first, second, indices]) => shuffle(&[first, second], indices),
        ("select", &[no, yes, condition]) if call.ty.kind() == Kind::Vector => {
            Some(b.select(is_negative(b, condition), yes, no))
        }
        ("select", &[no, yes, condition]) => {
            Some(b.select(are_equal(b, condition, condition.ty().zero()), no, yes))
        }
        ("bitselect", [_, _, _]) => call.by_element(|arguments| {
            let bits = b.cx.int(b.module.bits_of(scalar(call.ty)) as u32);
            let [no, yes, mask] = [0, 1, 2].map(|at| b.reinterpret(arguments[at], bits));
            Some(b.reinterpret(
                b.binary(Op::Xor, no, b.and(b.binary(Op::Xor, no, yes), mask)),
                scalar(call.ty),
            ))
        }),
        _ => None,
    }
}

/// `vloadn`, `vstoren`, and their forms for halves. Each element is read or written by itself.
fn transfer(call: &Call<'_>, name: &str) -> Option<Value> {
    let b = call.b;
    let stored_as = |ty| if name.contains("half") { b.cx.half() } else { scalar(ty) };
    let place = |ty, offset, start, at| {
        // The aligned forms leave a gap after three elements.
        let stride =
            if name.contains("a_half") { length(ty).next_power_of_two() } else { length(ty) };
        b.gep(
            stored_as(ty),
            start,
            &[b.add(b.mul(offset, b.cx.i64(stride.into())), b.cx.i64(u64::from(at)))],
        )
    };
    match *call.arguments {
        [offset, start, ..] if name.starts_with("vload") => call.elements(call.ty, |at| {
            Some(floats::convert(
                b,
                b.load(stored_as(call.ty), place(call.ty, offset, start, at)),
                scalar(call.ty),
            ))
        }),
        [value, offset, start, ref mode @ ..] => {
            let mode = mode.first().map_or(Some(0), |mode| mode.as_unsigned())?;
            let (mode, _) = ROUNDINGS.get(mode as usize)?;
            for at in 0..length(value.ty()) {
                let element = call.element(value, at);
                let narrowed = name
                    .contains("half")
                    .then(|| conversions::to_float(b, element, b.cx.half(), mode));
                b.store(narrowed.unwrap_or(element), place(value.ty(), offset, start, at));
            }
            call.nothing()
        }
        _ => None,
    }
}
