//! Comparisons and choices.

use super::bits::combine;
use super::{FLOATS, Form, INTEGERS, Outcome, both};
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::formats::{decode, encode, flush};
use crate::front_ends::ptx::rounding::Rounding;
use crate::front_ends::ptx::syntax::Ty;
use crate::llvm::FloatPredicate::{self, *};
use crate::llvm::Predicate::{self, *};

const BITS: &str = "b16 b32 b64";

/// Each comparison of integers with no sign, and with one.
pub(super) const OF_INTEGERS: [(&str, [Predicate; 2]); 10] = [
    ("eq", [Eq, Eq]),
    ("ne", [Ne, Ne]),
    ("lt", [Ult, Slt]),
    ("le", [Ule, Sle]),
    ("gt", [Ugt, Sgt]),
    ("ge", [Uge, Sge]),
    ("lo", [Ult, Ult]),
    ("ls", [Ule, Ule]),
    ("hi", [Ugt, Ugt]),
    ("hs", [Uge, Uge]),
];

const OF_FLOATS: [(&str, FloatPredicate); 14] = [
    ("eq", LLVMRealOEQ),
    ("ne", LLVMRealONE),
    ("lt", LLVMRealOLT),
    ("le", LLVMRealOLE),
    ("gt", LLVMRealOGT),
    ("ge", LLVMRealOGE),
    ("equ", LLVMRealUEQ),
    ("neu", LLVMRealUNE),
    ("ltu", LLVMRealULT),
    ("leu", LLVMRealULE),
    ("gtu", LLVMRealUGT),
    ("geu", LLVMRealUGE),
    ("num", LLVMRealORD),
    ("nan", LLVMRealUNO),
];

/// `set` and `setp`.
pub(super) fn set<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let result_type = (form.opcode == "set").then(|| form.ty(&[INTEGERS, FLOATS])).transpose()?;
    let (ty, combination) = (form.ty(&[BITS, INTEGERS, FLOATS])?, form.word("and or xor"));
    let other = combination.and_then(|_| form.operands.split_off_last());
    let other = other.map(|other| body.bits(other, Ty::PRED)).transpose()?;
    let finish = |answer| {
        combination.zip(other).map_or(answer, |(name, other)| combine(name, answer, other))
    };
    let (to, [a, b]) = form.read(body, ty)?;
    let answers = compare(form, ty, a, b)?;
    let Some(result_type) = result_type else {
        let (first, second) = (answers[0], answers.get(1).copied().unwrap_or(!answers[0]));
        return both(to)
            .into_iter()
            .zip([first, second])
            .try_for_each(|(to, it)| body.write(to, finish(it)));
    };
    if result_type.parts > ty.parts || result_type.is_float() && result_type.parts < ty.parts {
        return Err("its two types must both be pairs, or neither".into());
    }
    let yes = match result_type.is_float() {
        true => {
            encode(body.e.expr(body.e.cx.float().float(1.0)), result_type.part(), Rounding::Nearest)
        }
        false => body.e.integer(result_type.bits / ty.parts, -1),
    };
    body.write(
        to,
        Expr::pack(&Vec::from_iter(answers.into_iter().map(|it| yes.when(finish(it), 0)))),
    )
}

/// The answer for each part.
fn compare<'a>(form: &mut Form<'a>, ty: Ty, a: Expr<'a>, b: Expr<'a>) -> Outcome<Vec<Expr<'a>>> {
    const LACKING: &str = "it lacks a comparison that suits its type";
    let flushes = form.has("ftz");
    if !ty.is_float() {
        let predicate = form.meaning(&OF_INTEGERS).ok_or(LACKING)?[usize::from(ty.is_signed())];
        return Ok(vec![a.compare(predicate, b)]);
    }
    let predicate = form.meaning(&OF_FLOATS).ok_or(LACKING)?;
    let part = |index| {
        let [a, b] = [a, b].map(|it| it.field(index, ty.bits));
        let [a, b] = [a, b].map(|it| decode(if flushes { flush(it, ty) } else { it }, ty));
        a.compare_floats(predicate, b)
    };
    Ok((0..ty.parts).map(part).collect())
}

/// `selp` and `slct`.
pub(super) fn select<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (ty, [to, a, b, c]) = (form.ty(&[BITS, INTEGERS, "f32 f64"])?, form.operands()?);
    let opcode = form.opcode;
    let condition = match opcode {
        "selp" => body.bits(c, Ty::PRED)?,
        _ if form.ty(&["s32 f32"])?.is_signed() => !body.bits(c, Ty::U32)?.less(0),
        _ => {
            let c = body.bits(c, Ty::F32)?;
            if form.has("ftz") { flush(c, Ty::F32) } else { c }
                .float()
                .compare_floats(LLVMRealOGE, 0.0)
        }
    };
    let [a, b] = body.all_bits([a, b], ty)?.map(|it| if ty.is_float() { it.float() } else { it });
    body.write(to, a.when(condition, b))
}

/// `testp`, to which 0 is normal.
pub(super) fn test<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let ty = form.ty(&["f32 f64"])?;
    let (to, [bits]) = form.read(body, ty)?;
    let (x, is_subnormal) = (bits.float(), !flush(bits, ty).equals(bits));
    let is_finite = x.abs().less(f64::INFINITY);
    let answer = match form.needed_word("finite infinite number notanumber normal subnormal")? {
        "finite" => is_finite,
        "infinite" => x.abs().equals(f64::INFINITY),
        "number" => !x.is_nan(),
        "notanumber" => x.is_nan(),
        "normal" => is_finite & !is_subnormal,
        _ => is_subnormal,
    };
    body.write(to, answer)
}
