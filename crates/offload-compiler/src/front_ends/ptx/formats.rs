//! The float formats. Those of fewer than 32 bits are held as integers, and computed with as `f32`.

use super::expr::Expr;
use super::rounding::Rounding;
use super::syntax::{Class, Ty};
use crate::llvm::Op;

/// What a conversion to 16 bits makes of any NaN.
const NAN_16: i32 = 0x7fff;

/// The bits after the point in a format.
fn precision(ty: Ty) -> u32 {
    match (ty.class, ty.bits) {
        (Class::CutSingle, 16) => 7,
        (Class::FiniteFloat, _) => 3,
        (_, 8) => 2,
        (_, 16) => 10,
        (_, 32) => 23,
        _ => 52,
    }
}

/// What the exponent's field of 1.0 holds.
fn bias(ty: Ty) -> i32 {
    (1 << (ty.bits - precision(ty) - 2)) - 1
}

/// Gives the bits of a subnormal number those of 0, with its sign.
pub(super) fn flush(bits: Expr<'_>, ty: Ty) -> Expr<'_> {
    let sign = bits.like(1) << (ty.bits - 1);
    bits.unless((bits & !sign).below(1_i64 << precision(ty)), bits & sign)
}

/// The `f32` or the `f64` that some bits stand for.
pub(super) fn decode(bits: Expr<'_>, ty: Ty) -> Expr<'_> {
    let cx = bits.e.cx;
    match (ty.class, ty.bits) {
        (_, 32 | 64) => bits.float(),
        (Class::CutSingle, _) => (bits.to(32) << 16).float(),
        (Class::Float, _) => {
            let half = bits.to(16) << (16 - ty.bits);
            half.cast(Op::BitCast, cx.half()).cast(Op::FpExt, cx.float())
        }
        _ => {
            let (sign, size) = ((bits & 0x80).to(32) << 24, (bits & 0x7f).to(32));
            let scaled = (sign | size << (23 - precision(ty))).float() * 2f64.powi(127 - bias(ty));
            scaled.unless(size.equals(0x7f), f64::NAN)
        }
    }
}

/// The bits of a float. For a format of 16 bits it is an `f32`, which is rounded.
pub(super) fn encode(x: Expr<'_>, ty: Ty, rounding: Rounding) -> Expr<'_> {
    let near = match (ty.class, ty.bits) {
        (_, 32 | 64) => return x.bits(),
        (Class::CutSingle, _) => (cut_to_nearest(x.bits(), 16) >> 16).to(16),
        _ => x.cast(Op::FpTrunc, x.e.cx.half()).bits(),
    };
    rounding.correct(near, x - decode(near, ty)).unless(x.is_nan(), NAN_16)
}

/// Clears the lowest bits of an `f32`, with ties to even.
pub(super) fn cut_to_nearest(bits: Expr<'_>, cleared: u32) -> Expr<'_> {
    (bits + ((1 << (cleared - 1)) - 1) + ((bits >> cleared) & 1)) & -1 << cleared
}

/// The greatest finite number of a format of 8 or 16 bits, or of `tf32`.
pub(super) fn greatest(ty: Ty) -> f64 {
    match (ty.class, ty.bits) {
        (Class::FiniteFloat, _) => 448.0,
        (_, 32) => f32::from_bits(0x7f7f_e000).into(),
        _ => (2.0 - 0.5f64.powi(precision(ty) as i32)) * 2f64.powi(bias(ty)),
    }
}

/// The nearest float of 8 bits to an `f32` that is no greater than all of them.
pub(super) fn encode_byte(x: Expr<'_>, ty: Ty) -> Expr<'_> {
    let (size, spare) = (x.abs(), 23 - precision(ty));
    // Adding a number whose last place is the result's rounds there.
    let power = (size.bits() >> 23).max(128 - bias(ty), false);
    let rounder = ((power + spare) << 23).float();
    let rounded = ((size + rounder) - rounder) * 2f64.powi(bias(ty) - 127);
    (((x.bits() >> 24) & 0x80) | rounded.bits() >> spare).unless(x.is_nan(), 0x7f).to(8)
}

/// `.sat`: from 0 to 1, and 0 for a NaN.
pub(super) fn clamp_to_unit(x: Expr<'_>) -> Expr<'_> {
    let x = x.when(x.greater(0.0), 0.0);
    x.when(x.less(1.0), 1.0)
}

/// `.relu`: 0 for what has a minus sign, unless it is a NaN.
pub(super) fn rectify(x: Expr<'_>) -> Expr<'_> {
    x.when(x.greater(0.0) | x.is_nan(), 0.0)
}
