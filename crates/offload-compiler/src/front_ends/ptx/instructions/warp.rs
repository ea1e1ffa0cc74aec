//! Barriers, and the operations of a warp.
//!
//! A warp is 32 lanes. A lane group of 64 is two warps, each of which uses its own half of every mask.

use super::bits::combine;
use super::{Form, Outcome, both};
use crate::front_ends::ptx::body::{Body, Memory};
use crate::front_ends::ptx::expr::{Emitter, Expr};
use crate::front_ends::ptx::program::BARRIER_COUNT;
use crate::front_ends::ptx::syntax::{Operand, Ty};
use crate::ir::edit;
use crate::llvm::{Op, Update};
use crate::portable::{self, LaneOp};

#[derive(Clone, Copy)]
pub(super) struct Warp<'a> {
    e: &'a Emitter<'a>,
    /// The number in the lane group of the warp's first lane.
    first: Expr<'a>,
    /// The thread's number in its warp.
    pub(super) lane: Expr<'a>,
}

impl<'a> Warp<'a> {
    pub(super) fn of(e: &'a Emitter<'a>) -> Self {
        let [id, lanes] = [LaneOp::Id.intrinsic(), portable::NUM_LANES]
            .map(|it| e.call_named(it, e.cx.int(32), &[]));
        let first = id & (lanes - 32);
        Self { e, first, lane: id - first }
    }

    /// Calls a lane operation for the lanes of `mask`.
    fn call(
        self,
        name: &str,
        result_bits: Option<u32>,
        mask: Expr<'a>,
        more: &[Expr<'a>],
    ) -> Expr<'a> {
        let members = mask.to(64) << self.first.to(64);
        let arguments = Vec::from_iter([members].iter().chain(more).map(|it| it.value));
        self.e.call_named(
            name,
            result_bits.map_or(self.e.cx.void(), |bits| self.e.cx.int(bits)),
            &arguments,
        )
    }

    fn own_half(self, lanes: Expr<'a>) -> Expr<'a> {
        (lanes >> self.first.to(64)).to(32)
    }

    fn active(self) -> Expr<'a> {
        self.own_half(self.e.call_named(LaneOp::Mask.intrinsic(), self.e.cx.int(64), &[]))
    }

    fn ballot(self, mask: Expr<'a>, condition: Expr<'a>) -> Expr<'a> {
        self.own_half(self.call(LaneOp::Ballot.intrinsic(), Some(64), mask, &[condition]))
    }

    /// The lanes of `mask` that exist and have not returned.
    fn present(self, mask: Expr<'a>) -> Expr<'a> {
        self.ballot(mask, self.e.integer(1, 1))
    }

    /// What lane `source` has for `value`, or anything if it takes no part.
    fn read(self, mask: Expr<'a>, source: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
        let word = |index| {
            self.call(
                LaneOp::LooseShuffle.intrinsic(),
                Some(32),
                mask,
                &[source + self.first, value.field(index, 32)],
            )
        };
        Expr::pack(&Vec::from_iter((0..value.width() / 32).map(word)))
    }

    /// The same, where all of the warp takes part.
    pub(super) fn read_from(self, source: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
        self.read(self.e.integer(32, -1), source, value)
    }

    /// Waits for all of the warp, and orders its accesses.
    pub(super) fn meet(self) {
        self.call(LaneOp::Sync.intrinsic(), None, self.e.integer(32, -1), &[]);
    }

    /// Folds each lane's `value` and its number into `start`, for the `lanes` that are present.
    fn fold(
        self,
        mask: Expr<'a>,
        lanes: Expr<'a>,
        value: Expr<'a>,
        start: Expr<'a>,
        step: impl Fn(Expr<'a>, Expr<'a>, Expr<'a>) -> Expr<'a>,
    ) -> Expr<'a> {
        let [_, result] = self.e.iterate([lanes, start], |[left, so_far]| {
            let (source, rest) = (lowest(left), left & (left - 1));
            ([rest, step(so_far, self.read(mask, source, value), source)], !rest.equals(0))
        });
        result
    }
}

/// The number of the lowest lane of a mask that has one.
fn lowest(lanes: Expr<'_>) -> Expr<'_> {
    lanes.apply("cttz", &[lanes.e.integer(1, 0)]) & 31
}

/// Takes the last operand as the lanes that take part. The old forms, with no `.sync`, are for those that are active.
fn members<'a>(body: &Body<'a>, form: &mut Form<'a>, warp: Warp<'a>) -> Outcome<Expr<'a>> {
    if !form.has("sync") {
        return Ok(warp.active());
    }
    body.bits(form.operands.split_off_last().ok_or("it lacks a mask")?, Ty::U32)
}

pub(super) fn shuffle<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let warp @ Warp { lane, .. } = Warp::of(body.e);
    let mask = members(body, form, warp)?;
    let (to, [value, b, c]) = form.ty(&["b32"]).and_then(|ty| form.read(body, ty))?;
    let (b, segment) = (b & 31, (c >> 8) & 31);
    let limit = (lane & segment) | (c & 31 & !segment);
    let mode = form.needed_word("up down bfly idx")?;
    let source = match mode {
        "up" => lane - b,
        "down" => lane + b,
        "bfly" => lane ^ b,
        _ => (lane & segment) | (b & !segment),
    };
    let is_outside = if mode == "up" { source.less(limit) } else { source.greater(limit) };
    let [to, flag] = both(to);
    body.write(to, warp.read(mask, source.unless(is_outside, lane), value))?;
    body.write(flag, !is_outside)
}

/// `activemask`, `vote` and `elect`.
pub(super) fn vote<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let warp = Warp::of(body.e);
    let mask = members(body, form, warp)?;
    if form.opcode == "elect" {
        let ([to, flag], leader) = (both(&form.operands::<1>()?[0]), lowest(warp.present(mask)));
        return body.write(to, leader).and(body.write(flag, leader.equals(warp.lane)));
    }
    form.ty(&["b32 pred"])?;
    if form.opcode == "activemask" {
        return body.write(&form.operands::<1>()?[0], mask);
    }
    let (to, [condition]) = form.read(body, Ty::PRED)?;
    let none = |condition| warp.ballot(mask, condition).equals(0);
    let result = match form.needed_word("ballot any all uni")? {
        "ballot" => warp.ballot(mask, condition),
        "any" => !none(condition),
        "all" => none(!condition),
        _ => none(condition) | none(!condition),
    };
    body.write(to, result)
}

pub(super) fn matching<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let warp = Warp::of(body.e);
    let mask = members(body, form, warp)?;
    let (to, [value]) = form.ty(&["b32 b64"]).and_then(|ty| form.read(body, ty))?;
    let (present, [to, flag]) = (warp.present(mask), both(to));
    if form.needed_word("any all")? == "any" {
        let add = |same: Expr<'a>, other: Expr<'a>, lane| same | other.equals(value).to(32) << lane;
        return body.write(to, warp.fold(mask, present, value, mask.like(0), add));
    }
    let are_same =
        warp.ballot(mask, !warp.read(mask, lowest(present), value).equals(value)).equals(0);
    body.write(to, present.when(are_same, 0)).and(body.write(flag, are_same))
}

pub(super) fn reduce<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    let warp = Warp::of(body.e);
    let (mask, ty) = (members(body, form, warp)?, form.ty(&["b32 u32 s32"])?);
    let (name, (to, [value])) = (form.needed_word("add min max and or xor")?, form.read(body, ty)?);
    let join = |a: Expr<'a>, b: Expr<'a>| match name {
        "add" => a + b,
        "min" => a.min(b, ty.is_signed()),
        "max" => a.max(b, ty.is_signed()),
        _ => combine(name, a, b),
    };
    let present = warp.present(mask);
    let in_pairs = || {
        [1, 2, 4, 8, 16]
            .into_iter()
            .fold(value, |own, bit| join(own, warp.read(mask, warp.lane ^ bit, own)))
    };
    let join_other = |so_far: Expr<'a>, other, lane: Expr<'a>| {
        so_far.when(lane.equals(warp.lane), join(so_far, other))
    };
    body.write(
        to,
        body.e.either(present.equals(-1), in_pairs, || {
            warp.fold(mask, present, value, value, join_other)
        }),
    )
}

/// `bar` and `barrier`. Barriers with different numbers are one, as each is for the whole block.
pub(super) fn barrier<'a>(body: &Body<'a>, form: &mut Form<'a>) -> Outcome {
    const PARTIAL: &str = "barriers for part of a block are left out";
    let e = body.e;
    if form.has("warp") {
        let warp = Warp::of(e);
        warp.call(LaneOp::Sync.intrinsic(), None, members(body, form, warp)?, &[]);
        return form.operands::<0>().map(drop);
    }
    while form.word("cta aligned").is_some() {}
    let reduction = match form.needed_word("sync red arrive")? {
        "arrive" => return Err(PARTIAL.into()),
        "red" => form.operands.split_off_first().zip(form.operands.split_off_last()),
        _ => None,
    };
    let threads = body
        .source
        .block
        .map(|block| u64::from(block.iter().product::<u32>()).next_multiple_of(32));
    match form.operands {
        [_] => {}
        [_, count]
            if threads.is_some() && body.bits(count, Ty::U32)?.value.as_unsigned() == threads => {}
        [_, _] => {
            return Err(format!(
                "{PARTIAL}, and no `.reqntid` shows that this one is for all of it"
            ));
        }
        _ => return Err("it has the wrong number of operands".into()),
    }
    match reduction {
        Some((to, condition)) => {
            reduce_at_barrier(body, form, to, body.bits(condition, Ty::PRED)?)?;
        }
        None => synchronise(e),
    }
    Ok(())
}

fn synchronise(e: &Emitter<'_>) {
    e.call_named(portable::SYNC, e.cx.void(), &[]);
}

/// Any thread may have returned, so all of them clear the count.
fn reduce_at_barrier<'a>(
    body: &Body<'a>,
    form: &mut Form<'a>,
    to: &Operand<'a>,
    condition: Expr<'a>,
) -> Outcome {
    let (e, name, _) = (body.e, form.needed_word("popc and or")?, form.ty(&["u32 pred"])?);
    let place = body.start_of(Memory::Shared { number: BARRIER_COUNT, align: 4 });
    e.store(e.cx.i32(0), place).aligned(4).relaxed();
    synchronise(e);
    let counts = if name == "and" { !condition } else { condition };
    edit::when(e, counts.value, || _ = e.atomic(Update::Binary(Op::Add), place, e.cx.i32(1)));
    synchronise(e);
    let count = e.expr(e.load(e.cx.int(32), place));
    synchronise(e);
    let result = match name {
        "popc" => count,
        "and" => count.equals(0),
        _ => !count.equals(0),
    };
    body.write(to, result)
}
