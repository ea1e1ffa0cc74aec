//! Integer arithmetic.

use super::{Form, INTEGERS, Outcome, by_parts, is_among, unknown};
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::syntax::Ty;
use crate::llvm::Op;

pub(super) fn arithmetic<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let opcode = form.opcode;
    if !is_among("add addc sub subc mul mad madc mul24 mad24 sad div rem abs neg min max", opcode) {
        return unknown();
    }
    let ty =
        form.ty(&[INTEGERS, if is_among("add min max", opcode) { "u16x2 s16x2" } else { "" }])?;
    let is_signed = ty.is_signed();
    let (to, result) = match opcode {
        "add" | "addc" | "sub" | "subc" => {
            let (to, [a, b]) = form.read(body, ty)?;
            (
                to,
                if ty.parts > 1 {
                    by_parts(ty, &[a, b], |it| it[0] + it[1])
                } else {
                    sum(body, form, a, b)
                },
            )
        }
        "mul" | "mul24" => {
            let (to, [a, b]) = form.read(body, ty)?;
            (to, product(form, a, b, is_signed)?)
        }
        "mad" | "madc" | "mad24" => {
            let [to, a, b, c] = form.operands()?;
            let product = product(form, body.bits(a, ty)?, body.bits(b, ty)?, is_signed)?;
            (to, sum(body, form, product, body.bits(c, Ty::new(ty.class, product.width()))?))
        }
        "sad" => {
            let (to, [a, b, c]) = form.read(body, ty)?;
            (to, c + (a.max(b, is_signed) - a.min(b, is_signed)))
        }
        "div" | "rem" => {
            let (to, [a, b]) = form.read(body, ty)?;
            (to, divide(a, b, is_signed, opcode == "rem"))
        }
        "abs" | "neg" => {
            let (to, [a]) = form.read(body, ty)?;
            (to, if opcode == "abs" { a.abs() } else { -a })
        }
        _ => {
            let ((to, inputs), rectifies) = (form.read::<2>(body, ty)?, form.has("relu"));
            let part = |it: &[Expr<'a>]| match opcode {
                "min" => it[0].min(it[1], is_signed),
                _ => it[0].max(it[1], is_signed),
            };
            (
                to,
                by_parts(
                    ty,
                    &inputs,
                    |it| if rectifies { part(it).max(0, true) } else { part(it) },
                ),
            )
        }
    };
    body.write(to, result)
}

fn product<'a>(
    form: &mut Form<'a>,
    a: Expr<'a>,
    b: Expr<'a>,
    is_signed: bool,
) -> Outcome<Expr<'a>> {
    let (bits, is_24) = (a.width(), form.opcode.ends_with("24"));
    let [a, b] = [a, b].map(|it| if is_24 { it.to(24).resize(bits, is_signed) } else { it });
    let wide = || a.resize(2 * bits, is_signed) * b.resize(2 * bits, is_signed);
    Ok(match form.needed_word("lo hi wide")? {
        "lo" => a * b,
        "hi" => (wide() >> if is_24 { 16 } else { bits }).to(bits),
        _ => wide(),
    })
}

/// Adds or subtracts, with the instruction's saturation and its use of the carry flag.
///
/// A GPU subtracts by adding the complement, so there the flag is set if nothing was borrowed. That shows
/// only where a chain mixes the two, and `ptxas` does not hide it.
fn sum<'a>(body: &Body<'a>, form: &mut Form<'a>, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    let (e, subtracts, takes_carry) =
        (body.e, form.opcode.starts_with("sub"), form.opcode.ends_with('c'));
    if form.has("sat") {
        return a.apply(if subtracts { "ssub.sat" } else { "sadd.sat" }, &[b]);
    }
    let flag = || *body.carry.get_or_init(|| body.entry.alloca(e.cx.int(1)));
    let first = if subtracts { a - b } else { a + b };
    let (mut result, mut overflows) = (first, if subtracts { a.below(b) } else { first.below(a) });
    if takes_carry {
        let carry = e.expr(e.load(e.cx.int(1), flag()));
        let more = (if subtracts { !carry } else { carry }).to(a.width());
        result = if subtracts { first - more } else { first + more };
        overflows = overflows | if subtracts { first.below(more) } else { result.below(first) };
    }
    if form.has("cc") {
        e.store(if subtracts { !overflows } else { overflows }.value, flag());
    }
    result
}

/// A division by 0 has some result, and one that overflows wraps. Neither may stop the thread.
fn divide<'a>(a: Expr<'a>, b: Expr<'a>, is_signed: bool, gives_remainder: bool) -> Expr<'a> {
    let divisor = b.unless(if is_signed { (b + 1).below(2) } else { b.equals(0) }, 1);
    match (is_signed, gives_remainder) {
        (false, false) => a / divisor,
        (false, true) => a.binary(Op::URem, divisor),
        (true, false) => a.binary(Op::SDiv, divisor).unless(b.equals(-1), -a),
        (true, true) => a.binary(Op::SRem, divisor),
    }
}

/// `dp4a` and `dp2a`.
pub(super) fn dot<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (of_a, of_b) = (form.ty(&["u32 s32"])?, form.ty(&["u32 s32"])?);
    let (to, [a, b, c]) = form.read(body, Ty::U32)?;
    let (count, first_of_b) = match form.opcode {
        "dp4a" => (4, 0),
        _ => (2, if form.needed_word("lo hi")? == "hi" { 2 } else { 0 }),
    };
    let term = |index| {
        let left = a.field(index, 32 / count).resize(32, of_a.is_signed());
        left * b.field(first_of_b + index, 8).resize(32, of_b.is_signed())
    };
    body.write(to, (0..count).fold(c, |sum, index| sum + term(index)))
}
