//! Conversions between types.

use super::{Form, INTEGERS, Outcome, by_parts};
use crate::front_ends::ptx::body::Body;
use crate::front_ends::ptx::expr::Expr;
use crate::front_ends::ptx::formats::{self, decode, encode, flush};
use crate::front_ends::ptx::rounding::{Rounding, Wide};
use crate::front_ends::ptx::syntax::{Class, Ty};
use crate::llvm::Op;

const TYPES: [&str; 3] = [INTEGERS, "u8 s8 f16 f32 f64 bf16", "f16x2 bf16x2 e4m3x2 e5m2x2"];

/// Each way to round to an integer, with LLVM's name for it.
const TO_INTEGER: [(&str, &str); 4] =
    [("rni", "roundeven"), ("rzi", "trunc"), ("rmi", "floor"), ("rpi", "ceil")];

/// The conversion of one part.
#[derive(Clone, Copy)]
struct Conversion {
    to: Ty,
    from: Ty,
    rounding: Rounding,
    /// `.rna`: a tie goes away from zero.
    ties_away: bool,
    to_integer: Option<&'static str>,
    flushes: bool,
    saturates: bool,
    rectifies: bool,
    stays_finite: bool,
}

pub(super) fn convert<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let (to, from) = (form.ty(&[&TYPES[..], &["tf32"]].concat())?, form.ty(&TYPES)?);
    let is_tf32 = to == Ty::new(Class::CutSingle, 32);
    let conversion = Conversion {
        to: to.part(),
        from: from.part(),
        rounding: form.meaning(&Rounding::NAMES).unwrap_or(Rounding::Nearest),
        ties_away: is_tf32 && form.has("rna"),
        to_integer: form.meaning(&TO_INTEGER),
        flushes: form.has("ftz"),
        saturates: form.has("sat"),
        rectifies: form.has("relu"),
        stays_finite: form.has("satfinite"),
    };
    let is_odd_pair = from.parts > to.parts || to.parts > 1 && (!from.is_float() || from.bits > 32);
    if is_odd_pair
        || is_tf32 && from != Ty::F32
        || to.is_float() && to.bits == 8 && !conversion.stays_finite
    {
        return Err("there is no such conversion".into());
    }
    let (target, result) = if to.parts > from.parts {
        let (target, [high, low]) = form.read(body, from)?;
        (target, Expr::pack(&[low, high].map(|it| conversion.apply(it))))
    } else {
        let (target, inputs) = form.read::<1>(body, from)?;
        (target, by_parts(from, &inputs, |part| conversion.apply(part[0])))
    };
    body.write_extended(target, result, to.is_signed())
}

impl Conversion {
    fn apply(self, bits: Expr<'_>) -> Expr<'_> {
        let Self { to, from, .. } = self;
        let flushed = |bits, ty| if self.flushes && ty == Ty::F32 { flush(bits, ty) } else { bits };
        match (from.is_float(), to.is_float()) {
            (false, false) => self.resize(bits),
            (false, true) => self.finish_float(self.float_of_integer(bits)),
            (true, false) => self.integer_of_float(decode(flushed(bits, from), from)),
            (true, true) => {
                let x = decode(flushed(bits, from), from);
                let x = self.to_integer.map_or(x, |rounding| x.apply(rounding, &[]));
                let x = match (x.width(), to.bits) {
                    (_, 64) => x.double(),
                    (32, _) => x,
                    _ => Wide::exactly(x).single(self.first_rounding()),
                };
                flushed(self.finish_float(x), to)
            }
        }
    }

    /// How to round to an `f32`, which may be on the way to a narrower float.
    fn first_rounding(self) -> Rounding {
        if self.to.bits < 32 { Rounding::Odd } else { self.rounding }
    }

    fn resize(self, mut x: Expr<'_>) -> Expr<'_> {
        let Self { to, from, .. } = self;
        if self.saturates {
            let greatest = |ty: Ty| u64::MAX >> (64 - ty.bits + u32::from(ty.is_signed()));
            let least = if to.is_signed() { -1_i64 << (to.bits.min(from.bits) - 1) } else { 0 };
            x = x.min(greatest(to).min(greatest(from)).cast_signed(), from.is_signed());
            x = if from.is_signed() { x.max(least, true) } else { x };
        }
        x.resize(to.bits, from.is_signed())
    }

    /// An `f64` if that is wanted, and else an `f32`.
    fn float_of_integer(self, x: Expr<'_>) -> Expr<'_> {
        let (cx, is_signed) = (x.e.cx, self.from.is_signed());
        let nearest = |ty| x.cast(if is_signed { Op::SiToFp } else { Op::UiToFp }, ty);
        match (self.to.bits, self.first_rounding()) {
            (64, Rounding::Nearest) => nearest(cx.double()),
            (64, rounding) => Wide::of_integer(x, is_signed).double(rounding),
            (_, rounding) if rounding == Rounding::Nearest || self.from.bits <= 16 => {
                nearest(cx.float())
            }
            (_, rounding) => Wide::of_integer(x, is_signed).single(rounding),
        }
    }

    /// It always saturates. A NaN gives 0, but only the top bit if either type has 64 bits.
    fn integer_of_float(self, x: Expr<'_>) -> Expr<'_> {
        let (e, Self { to, from, .. }) = (x.e, self);
        let whole = self
            .to_integer
            .filter(|&it| it != "trunc")
            .map_or(x, |rounding| x.apply(rounding, &[]));
        let name = if to.is_signed() { "fptosi.sat" } else { "fptoui.sat" };
        let result = e.expr(e.intrinsic(name, &[e.cx.int(to.bits), x.ty()], &[whole.value]));
        if to.bits == 64 || from.bits == 64 {
            result.unless(x.is_nan(), 1_i64 << (to.bits - 1))
        } else {
            result
        }
    }

    fn finish_float(self, mut x: Expr<'_>) -> Expr<'_> {
        if self.saturates {
            x = formats::clamp_to_unit(x);
        }
        if self.rectifies {
            x = formats::rectify(x);
        }
        if self.stays_finite {
            let most = formats::greatest(self.to);
            x = x.unless(x.greater(most), most).unless(x.less(-most), -most);
        }
        match (self.to.class, self.to.bits) {
            (_, 8) => formats::encode_byte(x, self.to),
            (Class::CutSingle, 32) => {
                let rounded = match self.rounding {
                    _ if self.ties_away => x.bits() + 0x1000,
                    Rounding::Nearest => formats::cut_to_nearest(x.bits(), 13),
                    _ => x.bits(),
                };
                rounded.unless(x.is_nan(), i32::MAX) & !0x1fff
            }
            _ => encode(x, self.to, self.rounding),
        }
    }
}

/// `cvt.pack`: two integers, saturated to narrow fields, below the fields that a third has already.
pub(super) fn pack<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let field = form.needed_word("u16 s16 u8 s8 u4 s4 u2 s2")?;
    let (bits, is_signed) = (field[1..].parse().unwrap_or(16), field.starts_with('s'));
    form.needed_word("sat").and(form.needed_word("s32"))?;
    let earlier = form.word("b32").and_then(|_| form.operands.split_off_last());
    let (to, [high, low]) = form.read(body, Ty::U32)?;
    let packed = Expr::pack(&[low, high].map(|it| it.saturate(bits, is_signed).to(bits))).to(32);
    match earlier.filter(|_| bits < 16) {
        Some(earlier) => body.write(to, body.bits(earlier, Ty::U32)? << (2 * bits) | packed),
        None => body.write(to, packed),
    }
}
