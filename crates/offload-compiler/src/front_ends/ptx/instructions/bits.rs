//! Logic, shifts, and the fields and counts of bits.

use super::{Form, INTEGERS, Outcome, both};
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::syntax::Ty;

const BITS: &str = "b16 b32 b64";

/// What `prmt` takes in place of its selector in each mode, by the selector's two lowest bits.
const MODES: [(&str, [i64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

pub(super) fn logic<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let ty = form.ty(&[BITS, "pred"])?;
    match form.opcode {
        "lop3" => by_table(body, form, ty),
        "not" => form.read(body, ty).and_then(|(to, [a])| body.write(to, !a)),
        "cnot" => form.read(body, ty).and_then(|(to, [a])| body.write(to, a.equals(0).to(ty.bits))),
        name => form.read(body, ty).and_then(|(to, [a, b])| body.write(to, combine(name, a, b))),
    }
}

/// `name` is `and`, `or` or `xor`.
pub(super) fn combine<'a>(name: &str, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    match name {
        "and" => a & b,
        "or" => a | b,
        _ => a ^ b,
    }
}

fn by_table<'a>(body: &Body<'a>, form: &mut Form<'a>, ty: Ty) -> Outcome {
    let combination = form.word("and or");
    let other = combination.and_then(|_| form.operands.split_off_last());
    let [to, a, b, c, table] = form.operands()?;
    let table =
        body.bits(table, Ty::U32)?.value.as_unsigned().ok_or("its table must be a constant")?;
    let result = look_up(table, &body.all_bits([a, b, c], ty)?);
    let [to, flag] = both(to);
    if let Some((name, other)) = combination.zip(other) {
        body.write(flag, combine(name, !result.equals(0), body.bits(other, Ty::PRED)?))?;
    }
    body.write(to, result)
}

/// The function of one input or more that has this truth table. The first input picks its upper half.
fn look_up<'a>(table: u64, inputs: &[Expr<'a>]) -> Expr<'a> {
    let (first, rest) = (inputs[0], &inputs[1..]);
    let half = |bits: u64| {
        if rest.is_empty() { first.like(-((bits & 1) as i64)) } else { look_up(bits, rest) }
    };
    let (low, high) = (half(table), half(table >> (1 << rest.len())));
    low ^ (first & (low ^ high))
}

/// A shift by any count. One beyond the width shifts everything out.
fn shift_left<'a>(a: Expr<'a>, by: Expr<'a>) -> Expr<'a> {
    (a << by.to(a.width())).when(by.below(a.width()), 0)
}

fn shift_right<'a>(a: Expr<'a>, by: Expr<'a>, is_signed: bool) -> Expr<'a> {
    match is_signed {
        true => a.shift_right(by.min(a.width() - 1, false).to(a.width()), true),
        false => (a >> by.to(a.width())).when(by.below(a.width()), 0),
    }
}

/// The lowest `count` bits of a value like `a`.
fn low_bits<'a>(a: Expr<'a>, count: Expr<'a>) -> Expr<'a> {
    !shift_left(a.like(-1), count)
}

pub(super) fn shift<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    if form.opcode == "shf" {
        let (is_left, wraps) =
            (form.needed_word("l r")? == "l", form.needed_word("wrap clamp")? == "wrap");
        let (to, [low, high, by]) = form.ty(&["b32"]).and_then(|ty| form.read(body, ty))?;
        let shifted = high.apply(if is_left { "fshl" } else { "fshr" }, &[low, by]);
        let whole = if is_left { low } else { high };
        return body.write(to, if wraps { shifted } else { shifted.when(by.below(32), whole) });
    }
    let (ty, [to, a, by]) = (form.ty(&[BITS, INTEGERS])?, form.operands()?);
    let (a, by) = (body.bits(a, ty)?, body.bits(by, Ty::U32)?);
    body.write(
        to,
        if form.opcode == "shl" { shift_left(a, by) } else { shift_right(a, by, ty.is_signed()) },
    )
}

pub(super) fn count<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let ty = form.ty(&["b32 b64 u32 u64 s32 s64"])?;
    if form.opcode == "fns" {
        let (to, [mask, base, offset]) = form.read(body, Ty::U32)?;
        return body.write(to, find_nth(mask, base & 31, offset));
    }
    let (to, [a]) = form.read(body, ty)?;
    let zeros = |a: Expr<'a>| a.apply("ctlz", &[body.e.integer(1, 0)]).to(32);
    let result = match form.opcode {
        "popc" => a.apply("ctpop", &[]).to(32),
        "clz" => zeros(a),
        "brev" => a.apply("bitreverse", &[]),
        _ => {
            let zeros = zeros(if ty.is_signed() { a.unless(a.less(0), !a) } else { a });
            if form.has("shiftamt") {
                zeros.unless(zeros.equals(ty.bits), -1)
            } else {
                zeros.like(ty.bits - 1) - zeros
            }
        }
    };
    body.write(to, result)
}

/// The place of set bit number `offset`, counted up or down from `base`, or -1.
fn find_nth<'a>(mask: Expr<'a>, base: Expr<'a>, offset: Expr<'a>) -> Expr<'a> {
    let (e, is_down) = (mask.e, offset.less(0));
    let ahead = (mask << (base ^ 31)).apply("bitreverse", &[]).when(is_down, mask >> base);
    let ahead = ahead.unless(offset.equals(0), ahead & 1);
    let [ahead, _] = e.iterate([ahead, offset.abs().min(33, false)], |[ahead, count]| {
        let skips = count.greater(1);
        ([ahead.unless(skips, ahead & (ahead - 1)), count - 1], skips)
    });
    let distance = ahead.apply("cttz", &[e.integer(1, 0)]);
    (base - distance).when(is_down, base + distance).unless(ahead.equals(0), -1)
}

pub(super) fn field<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let ty = form.ty(&["b32 b64 u32 u64 s32 s64"])?;
    let byte = |operand| body.bits(operand, Ty::U32).map(|it| it & 0xff);
    let (to, result) = match form.opcode {
        "bfe" => {
            let [to, a, start, len] = form.operands()?;
            (to, extract(body.bits(a, ty)?, byte(start)?, byte(len)?, ty.is_signed()))
        }
        "bfi" => {
            let [to, a, b, start, len] = form.operands()?;
            let ([a, b], start) = (body.all_bits([a, b], ty)?, byte(start)?);
            let mask = shift_left(low_bits(a, byte(len)?), start);
            (to, (b & !mask) | (shift_left(a, start) & mask))
        }
        name => {
            let ((to, [a, b]), wraps) =
                (form.read(body, Ty::U32)?, form.needed_word("wrap clamp")? == "wrap");
            let count = |count: Expr<'a>| if wraps { count & 31 } else { count.min(32, false) };
            match name {
                "bmsk" => (to, shift_left(low_bits(a, count(b)), count(a))),
                _ => (to, extract(a, a.like(0), count(b), ty.is_signed())),
            }
        }
    };
    body.write(to, result)
}

fn extract<'a>(a: Expr<'a>, start: Expr<'a>, len: Expr<'a>, is_signed: bool) -> Expr<'a> {
    let shifted = shift_right(a, start, is_signed);
    if !is_signed {
        return shifted & low_bits(a, len);
    }
    let spare = len.like(a.width()) - len.min(a.width(), false);
    shift_right(shift_left(shifted, spare), spare, true)
}

pub(super) fn permute<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (to, [a, b, mut selectors]) = form.ty(&["b32"]).and_then(|ty| form.read(body, ty))?;
    if let Some(choices) = form.meaning(&MODES) {
        let all = choices.iter().rfold(0, |all, choice| all << 16 | choice);
        selectors = (body.e.integer(64, all) >> ((selectors & 3) << 4).to(64)).to(32);
    }
    let byte = |index: u32| {
        let selector = selectors >> (4 * index);
        let byte = (a.when((selector & 4).equals(0), b) >> ((selector & 3) << 3)).to(8);
        byte.when((selector & 8).equals(0), byte.shift_right(7, true))
    };
    body.write(to, Expr::pack(&[0, 1, 2, 3].map(byte)))
}
