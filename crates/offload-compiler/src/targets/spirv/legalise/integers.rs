//! LLVM's intrinsics for integers, and long division, in plain arithmetic of any width.

use crate::ir::edit;
use crate::llvm::{Builder, Module, Op, Predicate, Type, Value};

/// What a call of an intrinsic gives, if it is one of these.
pub(super) fn intrinsic(
    b: &Builder<'_>,
    name: &str,
    arguments: &[Value],
    result: Type,
) -> Option<Value> {
    let signed = name.starts_with('s');
    let less = if signed { Predicate::Slt } else { Predicate::Ult };
    let op = || {
        if name.contains("add") {
            Op::Add
        } else if name.contains("sub") {
            Op::Sub
        } else {
            Op::Mul
        }
    };
    Some(match (name, arguments) {
        ("ptrmask", &[pointer, mask]) => {
            let dropped = b.and(b.reinterpret(pointer, mask.ty()), b.not(mask));
            b.offset(pointer, negate(b, dropped))
        }
        _ if arguments.first()?.ty().int_bits().is_none() => return None,
        ("abs", &[x, _]) => magnitude(b, x),
        ("smin" | "umin", &[x, y]) => b.select(b.compare(less, x, y), x, y),
        ("smax" | "umax", &[x, y]) => b.select(b.compare(less, x, y), y, x),
        ("scmp" | "ucmp", &[x, y]) => {
            let [above, below] =
                [(y, x), (x, y)].map(|(x, y)| b.resize(b.compare(less, x, y), result, false));
            b.binary(Op::Sub, above, below)
        }
        (_, &[x, y]) if name.ends_with(".with.overflow") => {
            let (value, overflows) = checked(b, op(), signed, x, y);
            b.insert_member(b.insert_member(result.poison(), value, 0), overflows, 1)
        }
        ("sadd.sat" | "ssub.sat" | "uadd.sat" | "usub.sat", &[x, y]) => {
            let ((value, overflows), ones) = (checked(b, op(), signed, x, y), result.constant(-1));
            let limit = match op() {
                _ if signed => {
                    let greatest = shift(b, Op::LShr, ones, 1);
                    b.select(is_negative(b, x), b.not(greatest), greatest)
                }
                Op::Add => ones,
                _ => result.zero(),
            };
            b.select(overflows, limit, value)
        }
        ("fshl" | "fshr", &[high, low, amount]) => funnel(b, name == "fshl", high, low, amount),
        ("bswap", &[x]) => reverse(b, x, 8),
        ("bitreverse", &[x]) => reverse(b, x, 1),
        ("ctlz" | "cttz" | "ctpop", &[x, ..]) if !matches!(bits(x), 32 | 64) => count(b, name, x),
        _ => return None,
    })
}

fn bits(value: Value) -> u32 {
    value.ty().int_bits().expect("it is an integer")
}

fn shift(b: &Builder<'_>, op: Op, value: Value, amount: u32) -> Value {
    b.binary(op, value, value.ty().constant(amount.into()))
}

fn is_negative(b: &Builder<'_>, value: Value) -> Value {
    b.compare(Predicate::Slt, value, value.ty().zero())
}

fn negate(b: &Builder<'_>, value: Value) -> Value {
    b.binary(Op::Sub, value.ty().zero(), value)
}

fn magnitude(b: &Builder<'_>, value: Value) -> Value {
    b.select(is_negative(b, value), negate(b, value), value)
}

/// A sum, a difference or a product, and whether it overflows.
fn checked(b: &Builder<'_>, op: Op, signed: bool, x: Value, y: Value) -> (Value, Value) {
    let value = b.binary(op, x, y);
    let overflows = match (op, signed) {
        (Op::Mul, _) => {
            let double = |it| b.resize(it, b.cx.int(2 * bits(x)), signed);
            b.compare(Predicate::Ne, b.mul(double(x), double(y)), double(value))
        }
        (Op::Add, false) => b.compare(Predicate::Ult, value, x),
        (_, false) => b.compare(Predicate::Ult, x, y),
        (_, true) => {
            let as_if_negative = if op == Op::Add { Predicate::Slt } else { Predicate::Sgt };
            b.binary(Op::Xor, b.compare(as_if_negative, value, x), is_negative(b, y))
        }
    };
    (value, overflows)
}

fn funnel(b: &Builder<'_>, is_left: bool, high: Value, low: Value, amount: Value) -> Value {
    let (ty, width) = (amount.ty(), bits(amount));
    let last = ty.constant((width - 1).into());
    let amount = if width.is_power_of_two() {
        b.and(amount, last)
    } else {
        shift(b, Op::URem, amount, width)
    };
    let (away, back, kept, taken) =
        if is_left { (Op::Shl, Op::LShr, high, low) } else { (Op::LShr, Op::Shl, low, high) };
    let taken = match amount.as_unsigned() {
        Some(amount @ 1..) => shift(b, back, taken, width - amount as u32),
        // This is the form in which a driver knows a rotation.
        _ if high == low && width.is_power_of_two() => {
            b.binary(back, taken, b.and(negate(b, amount), last))
        }
        _ => b.binary(back, shift(b, back, taken, 1), b.binary(Op::Sub, last, amount)),
    };
    b.binary(Op::Or, b.binary(away, kept, amount), taken)
}

/// The lowest 64 bits of a wider integer, and the rest.
fn split(b: &Builder<'_>, value: Value) -> (Value, Value) {
    let rest = b.resize(shift(b, Op::LShr, value, 64), b.cx.int(bits(value) - 64), false);
    (b.resize(value, b.cx.int(64), false), rest)
}

/// Reverses the order of the runs of `unit` bits.
fn reverse(b: &Builder<'_>, value: Value, unit: u32) -> Value {
    let (ty, width) = (value.ty(), bits(value));
    if width > 64 {
        let (low, high) = split(b, value);
        let [low, high] = [low, high].map(|half| b.resize(reverse(b, half, unit), ty, false));
        return b.binary(Op::Or, shift(b, Op::Shl, low, width - 64), high);
    }
    let whole = width.next_power_of_two();
    let runs = (unit.ilog2()..whole.ilog2()).map(|power| 1 << power);
    let reversed = runs.fold(b.resize(value, b.cx.int(whole), false), |value, run| {
        let every_other = value.ty().constant((u64::MAX / ((1 << run) + 1)).cast_signed());
        let raised = shift(b, Op::Shl, b.and(value, every_other), run);
        b.binary(Op::Or, raised, b.and(shift(b, Op::LShr, value, run), every_other))
    });
    b.resize(shift(b, Op::LShr, reversed, whole - width), ty, false)
}

/// Counts with the intrinsic `name` for 32 or 64 bits.
fn count(b: &Builder<'_>, name: &str, value: Value) -> Value {
    let (ty, width) = (value.ty(), bits(value));
    if width > 64 {
        let (low, high) = split(b, value);
        let (first, second) = if name == "ctlz" { (high, low) } else { (low, high) };
        let [own, other] = [first, second].map(|half| b.resize(count(b, name, half), ty, false));
        let goes_on = if name == "ctpop" {
            b.cx.bool(true)
        } else {
            b.compare(Predicate::Eq, first, first.ty().zero())
        };
        return b.select(goes_on, b.add(own, other), own);
    }
    let word = b.cx.int(if width > 32 { 64 } else { 32 });
    let (mut wide, spare) = (b.resize(value, word, false), width.next_multiple_of(32) - width);
    if name == "cttz" && spare > 0 {
        wide = b.binary(Op::Or, wide, word.constant(1 << width));
    }
    let arguments = [wide, b.cx.bool(false)];
    let found = b.intrinsic(name, &[word], &arguments[..if name == "ctpop" { 1 } else { 2 }]);
    b.resize(if name == "ctlz" { shift(b, Op::Sub, found, spare) } else { found }, ty, false)
}

/// Divides bit by bit, unless both sides fit in 64.
pub(super) fn divide(module: &Module, division: Value) {
    let (op, ty, [x, y]) =
        (division.op(), division.ty(), [0, 1].map(|index| division.operand(index)));
    let (signed, is_quotient) =
        (matches!(op, Op::SDiv | Op::SRem), matches!(op, Op::UDiv | Op::SDiv));
    edit::expand(module, division, |b| {
        let [dividend, divisor] = [x, y].map(|it| if signed { magnitude(b, it) } else { it });
        let high = split(b, b.binary(Op::Or, dividend, divisor)).1;
        let short = || {
            let [x, y] = [dividend, divisor].map(|it| b.resize(it, b.cx.int(64), false));
            Some(b.resize(b.binary(if is_quotient { Op::UDiv } else { Op::URem }, x, y), ty, false))
        };
        let long = || Some(long_division(b, dividend, divisor)[usize::from(!is_quotient)]);
        let size = edit::usually(b, b.compare(Predicate::Eq, high, high.ty().zero()), short, long)?;
        let sign = if is_quotient { b.binary(Op::Xor, x, y) } else { x };
        Some(if signed { b.select(is_negative(b, sign), negate(b, size), size) } else { size })
    });
}

/// The quotient and the remainder. The first takes the place of the dividend's bits as they move into the second.
fn long_division(b: &Builder<'_>, dividend: Value, divisor: Value) -> [Value; 2] {
    let (ty, width) = (dividend.ty(), bits(dividend));
    let [quotient, remainder] = [dividend, ty.zero()].map(|start| {
        let variable = edit::variable(b, ty);
        b.store(start, variable);
        variable
    });
    edit::repeat(b, b.cx.i32(width), |_| {
        let [own, rest] = [quotient, remainder].map(|variable| b.load(ty, variable));
        let doubled = b.binary(Op::Or, b.add(rest, rest), b.resize(is_negative(b, own), ty, false));
        let fits =
            b.binary(Op::Or, is_negative(b, rest), b.compare(Predicate::Uge, doubled, divisor));
        b.store(b.select(fits, b.binary(Op::Sub, doubled, divisor), doubled), remainder);
        b.store(b.binary(Op::Or, b.add(own, own), b.resize(fits, ty, false)), quotient);
    });
    [quotient, remainder].map(|variable| b.load(ty, variable))
}
