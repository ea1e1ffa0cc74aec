//! Float arithmetic. An approximate instruction gives the exact result, or the maths library's.

use super::{FLOATS, Form, Outcome, by_parts, unknown};
use crate::front_ends::common::MATH;
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::formats::{clamp_to_unit, decode, encode, flush, rectify};
use crate::front_ends::ptx::rounding::{Operation, Rounding};
use crate::front_ends::ptx::syntax::{Class, Ty};

/// The instructions that the library has, for `f32` and narrower types, with their names in C.
const FUNCTIONS: [(&str, &str); 5] =
    [("ex2", "exp2f"), ("lg2", "log2f"), ("sin", "sinf"), ("cos", "cosf"), ("tanh", "tanhf")];

/// An operation on the parts of one type, with the modifiers that shape it.
#[derive(Clone, Copy)]
pub(super) struct Arithmetic<'a> {
    opcode: &'a str,
    ty: Ty,
    rounding: Rounding,
    is_approximate: bool,
    flushes: bool,
    saturates: bool,
    rectifies: bool,
    keeps_nan: bool,
    /// `.xorsign.abs`: it compares sizes, and gives the result the sign of the product.
    mixes_signs: bool,
}

pub(super) fn arithmetic<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let function = FUNCTIONS.iter().find(|(name, _)| *name == form.opcode);
    let inputs = match form.opcode {
        "fma" | "mad" => 3,
        "add" | "sub" | "mul" | "div" | "min" | "max" | "copysign" => 2,
        "abs" | "neg" | "rcp" | "sqrt" | "rsqrt" => 1,
        _ if function.is_some() => 1,
        _ => return unknown(),
    };
    let ty = form.ty(&[if function.is_some() { "f32 f16 f16x2 bf16 bf16x2" } else { FLOATS }])?;
    let arithmetic = Arithmetic {
        rounding: form.meaning(&Rounding::NAMES).unwrap_or(Rounding::Nearest),
        is_approximate: form.word("approx full").is_some(),
        flushes: form.has("ftz"),
        saturates: form.has("sat"),
        rectifies: form.has("relu"),
        keeps_nan: form.has("NaN"),
        mixes_signs: form.has("xorsign") && form.has("abs"),
        ..Arithmetic::plain(form.opcode, ty)
    };
    let (to, operands) = form
        .operands
        .split_first()
        .filter(|(_, rest)| rest.len() == inputs)
        .ok_or_else(|| format!("it takes {} operands", inputs + 1))?;
    let inputs = operands.iter().map(|it| body.bits(it, ty)).collect::<Outcome<Vec<_>>>()?;
    body.write(to, arithmetic.apply(&inputs))
}

impl<'a> Arithmetic<'a> {
    /// With no modifier.
    pub(super) fn plain(opcode: &'a str, ty: Ty) -> Self {
        let (is_approximate, flushes, saturates, rectifies, keeps_nan, mixes_signs) =
            Default::default();
        let rounding = Rounding::Nearest;
        Self {
            opcode,
            ty,
            rounding,
            is_approximate,
            flushes,
            saturates,
            rectifies,
            keeps_nan,
            mixes_signs,
        }
    }

    /// From the bits of the inputs to those of the result.
    pub(super) fn apply(self, inputs: &[Expr<'a>]) -> Expr<'a> {
        let ty = self.ty.part();
        // For `f64`, the two rough instructions with `.ftz` use and give only the upper word.
        let is_rough = self.is_approximate && self.flushes && ty.bits == 64;
        let cut = |bits: Expr<'a>| match (self.flushes, is_rough) {
            (false, _) => bits,
            (true, false) => flush(bits, ty),
            (true, true) => flush(bits, ty) & -1_i64 << 32,
        };
        by_parts(self.ty, inputs, |parts| {
            let mut result =
                self.compute(&Vec::from_iter(parts.iter().map(|&it| decode(cut(it), ty))));
            if self.saturates {
                result = clamp_to_unit(result);
            }
            if self.rectifies {
                result = rectify(result);
            }
            cut(encode(result, ty, self.rounding))
        })
    }

    fn compute(self, inputs: &[Expr<'a>]) -> Expr<'a> {
        let operation = match (self.opcode, inputs) {
            ("add", &[a, b]) => Operation::Add(a, b),
            ("sub", &[a, b]) => Operation::Add(a, -b),
            ("mul", &[a, b]) => Operation::Multiply(a, b),
            ("div", &[a, b]) => Operation::Divide(a, b),
            ("rcp", &[a]) => Operation::Divide(a.like(1.0), a),
            ("sqrt", &[a]) => Operation::Root(a),
            ("rsqrt", &[a]) => return a.like(1.0) / a.apply("sqrt", &[]),
            ("abs", &[a]) => return a.abs(),
            ("neg", &[a]) => return -a,
            ("copysign", &[sign, size]) => return size.apply("copysign", &[sign]),
            (_, &[a, b, c]) => Operation::Fuse(a, b, c),
            (_, &[a, b]) => return self.extreme(a, b),
            (opcode, _) => {
                let name = FUNCTIONS.iter().find(|(name, _)| *name == opcode).map_or("", |it| it.1);
                return inputs[0].e.call_named(
                    &format!("{MATH}{name}"),
                    inputs[0].ty(),
                    &[inputs[0].value],
                );
            }
        };
        // A narrow result is rounded twice. An `f32` has bits enough for a sum, and for a product of `f16`.
        let is_harmless = self.rounding == Rounding::Nearest
            && match operation {
                Operation::Add(..) => true,
                Operation::Multiply(..) => self.ty.class == Class::Float,
                _ => false,
            };
        operation.rounded(if self.ty.bits >= 32 || is_harmless {
            self.rounding
        } else {
            Rounding::Odd
        })
    }

    fn extreme(self, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
        let name = format!("{}imum{}", self.opcode, if self.keeps_nan { "" } else { "num" });
        match self.mixes_signs {
            true => {
                a.abs().apply(&name, &[b.abs()]).apply("copysign", &[(a.bits() ^ b.bits()).float()])
            }
            false => a.apply(&name, &[b]),
        }
    }
}
