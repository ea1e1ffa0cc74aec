//! Code that finds, before a loop, the values that an integer can take in it.
//!
//! A [`Range`] wraps as its type does, so sums and products need no test for overflow. One is needed
//! only where order matters: at a comparison, an extension, a division or a clamp.

use std::collections::HashMap;

use super::turns::{MAX_LAST, Turns};
use crate::ir::edit;
use crate::ir::nest::{self, Loop, Nest};
use crate::llvm::{Block, Builder, Op, Place, Predicate, Value};
use crate::portable::Answers;
use crate::portable::checks::Check;

/// The most that a variable factor or step may be. A negative one fails the test too.
const MAX_FACTOR: u64 = i32::MAX as u64;

/// How deep a value's computation is searched.
const MAX_DEPTH: u32 = 24;

/// The values from `first` to `first + width`.
#[derive(Clone, Copy)]
struct Range {
    first: Value,
    /// An `i64` that has not wrapped.
    width: Value,
    /// What is known of the width now. If it is 0, the value is fixed.
    most: u64,
}

/// What shows, before a loop, that a condition has one value whenever a block in the loop tests it.
#[derive(Default)]
pub(super) struct Proof {
    /// All must be true.
    pub(super) conditions: Vec<Value>,
    /// The extensions whose operands then never wrap, in any turn.
    pub(super) extensions: Vec<Value>,
    /// Whether it counts on a branch that comes before the place in the same turn.
    pub(super) is_local: bool,
}

pub(super) struct Prover<'a> {
    /// It stands before the loop.
    b: &'a Builder<'a>,
    nest: &'a Nest,
    region: &'a Loop,
    /// The kernel's, if the proof must be the same for all threads of a block.
    answers: Option<Answers>,
    /// Whether the region is a whole kernel, and all before it is the same for those threads.
    is_whole: bool,
    place: Block,
    /// The comparisons that are true at that place.
    guards: Vec<(Predicate, Value, Value)>,
    /// How many times one of those has narrowed a range, or been reused.
    narrowings: u32,
    known: HashMap<Value, (Option<Range>, bool)>,
    depth: u32,
    proof: Proof,
}

impl<'a> Prover<'a> {
    pub(super) fn new(
        b: &'a Builder<'a>,
        nest: &'a Nest,
        region: &'a Loop,
        answers: Option<Answers>,
        place: Block,
    ) -> Self {
        // What an earlier loop compared may not be at hand once that has two copies.
        let is_at_hand = |block| nest.innermost(block).is_none_or(|it| it.contains(place));
        let is_guard = |(branch, _): &(Value, bool)| {
            let is_test = nest
                .innermost(branch.block())
                .is_some_and(|own| nest.tests(own).any(|it| it.0 == *branch));
            is_at_hand(branch.block())
                && !is_test
                && Check::of(branch.block(), &nest.dead_ends).is_none()
        };
        let guards = nest
            .guards(place)
            .filter(is_guard)
            .flat_map(|(branch, side)| nest::conjuncts(branch.operand(0), side));
        let guards = guards.filter(|(comparison, _)| comparison.op() == Op::ICmp).flat_map(
            |(comparison, side)| {
                let predicate =
                    if side { comparison.predicate() } else { comparison.predicate().negated() };
                let [left, right] = [0, 1].map(|index| comparison.operand(index));
                [(predicate, left, right), (predicate.swapped(), right, left)]
            },
        );
        let (known, proof) = Default::default();
        Self {
            b,
            nest,
            region,
            answers,
            is_whole: false,
            place,
            guards: guards.collect(),
            narrowings: 0,
            known,
            depth: 0,
            proof,
        }
    }

    pub(super) fn for_whole_kernel(self) -> Self {
        Self { is_whole: true, ..self }
    }

    pub(super) fn prove(mut self, condition: Value, wanted: bool) -> Option<Proof> {
        for (part, wanted) in nest::conjuncts(condition, wanted) {
            if let Some(fixed) = self.fixed(part) {
                self.require(Predicate::Eq, fixed, self.b.cx.bool(wanted));
            } else if part.op() == Op::ICmp {
                let predicate = if wanted { part.predicate() } else { part.predicate().negated() };
                self.order(predicate, part.operand(0), part.operand(1))?;
            } else {
                self.require_other_divisor(part, wanted)?;
            }
        }
        self.proof.is_local |= self.narrowings > 0;
        Some(self.proof)
    }

    /// A signed division overflows only by -1. That is one of two alternatives in its check, and needs no range.
    fn require_other_divisor(&mut self, check: Value, passes: bool) -> Option<()> {
        let failures = nest::conjuncts(check, !passes).into_iter().filter(|_| self.is_whole);
        let mut divisors = failures.filter_map(|(part, fails)| {
            let equal = if fails { Predicate::Eq } else { Predicate::Ne };
            let is_test = part.op() == Op::ICmp
                && part.predicate() == equal
                && part.operand(1).as_signed() == Some(-1);
            is_test.then(|| part.operand(0))
        });
        let divisor = divisors.next().and_then(|it| self.fixed(it))?;
        self.require(Predicate::Ne, divisor, divisor.ty().constant(-1));
        Some(())
    }

    fn order(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<()> {
        use Predicate::{Eq, Ne, Sle, Slt, Ugt, Ule, Ult};
        if self.is_whole && self.fixed(left).is_none() {
            let mut ways =
                [(predicate, left, right), (predicate.swapped(), right, left)].into_iter();
            if let Some((predicate, start, sum)) = ways.find(|&(predicate, start, sum)| {
                matches!(predicate, Ule | Sle)
                    && sum.op() == Op::Add
                    && sum.operands().contains(&start)
            }) {
                return self.require_no_wrap(
                    predicate,
                    start,
                    sum.operand(usize::from(sum.operand(0) == start)),
                );
            }
        }
        let (left, right) = (self.range(left)?, self.range(right)?);
        let (range, bound, predicate) = match (left.most, right.most) {
            (_, 0) => (left, right.first, predicate),
            (0, _) => (right, left.first, predicate.swapped()),
            // The two may move together, and their ranges overlap.
            _ => return None,
        };
        match predicate {
            Eq => return None,
            Ne => {
                let distance = self.b.binary(Op::Sub, bound, range.first);
                self.require(Ugt, self.b.resize(distance, range.width.ty(), false), range.width);
            }
            _ => {
                let [lowest, highest] = self.ends(range, predicate.is_signed());
                let nearest =
                    if matches!(predicate, Ult | Ule | Slt | Sle) { highest } else { lowest };
                self.require(predicate, nearest, bound);
            }
        }
        Some(())
    }

    /// Shows that `start` is at most `start + width`, as the test before a loop asks for each thread.
    fn require_no_wrap(&mut self, at_most: Predicate, start: Value, width: Value) -> Option<()> {
        let (start, width) = (self.range(start)?, self.range(width)?);
        let ([_, last], [least, most]) =
            (self.ends(start, at_most.is_signed()), self.ends(width, at_most.is_signed()));
        self.require(at_most, least.ty().zero(), least);
        self.require(at_most, last, self.b.add(last, most));
        Some(())
    }

    fn require(&mut self, predicate: Predicate, left: Value, right: Value) {
        self.proof.conditions.push(self.b.compare(predicate, left, right));
    }

    fn limit(&mut self, range: Range, most: u64) -> Range {
        if range.most > most {
            self.require(Predicate::Ule, range.width, self.b.cx.i64(most));
        }
        Range { most: range.most.min(most), ..range }
    }

    /// The least and the greatest value, which requires that the range does not wrap.
    fn ends(&mut self, range: Range, signed: bool) -> [Value; 2] {
        let (b, ty) = (self.b, range.first.ty());
        let range = self.limit(range, u64::MAX >> (65 - b.module.bits_of(ty)).min(63));
        let last = b.add(range.first, b.resize(range.width, ty, false));
        self.require(if signed { Predicate::Sle } else { Predicate::Ule }, range.first, last);
        [range.first, last]
    }

    fn between(&self, [first, last]: [Value; 2], most: u64) -> Range {
        let width = self.b.binary(Op::Sub, last, first);
        Range { first, width: self.b.resize(width, self.b.cx.int(64), false), most }
    }

    /// A value that is the same in every turn, as it is before the loop.
    pub(super) fn fixed(&mut self, value: Value) -> Option<Value> {
        let is_shared = |answers| {
            self.is_whole && value.is_instruction()
                || is_same_in_block(value, answers, MAX_DEPTH / 3)
        };
        if !self.region.defines(value) && self.answers.is_none_or(is_shared) {
            // Poison that the loop never uses must not decide the test.
            let is_sound = value.is_constant() && !value.is_undefined();
            return Some(if is_sound { value } else { self.b.freeze(value) });
        }
        None
    }

    fn range(&mut self, value: Value) -> Option<Range> {
        value.ty().int_bits().filter(|bits| (8..=64).contains(bits))?;
        if let Some(first) = self.fixed(value) {
            return Some(Range { first, width: self.b.cx.i64(0), most: 0 });
        } else if let Some(&(range, is_narrowed)) = self.known.get(&value) {
            self.narrowings += u32::from(is_narrowed);
            return range;
        } else if self.depth == MAX_DEPTH {
            return None;
        }
        let narrowings = self.narrowings;
        self.depth += 1;
        let range = self.compute(value).map(|range| self.narrow(value, range));
        self.depth -= 1;
        self.known.insert(value, (range, self.narrowings != narrowings));
        range
    }

    fn compute(&mut self, value: Value) -> Option<Range> {
        let (b, ty) = (self.b, value.ty());
        if let Some(Answers { thread_id, num_threads, .. }) = self.answers
            && let Some(axis) = thread_id.iter().position(|&id| id == value)
        {
            let last = b.binary(Op::Sub, num_threads[axis], b.cx.i64(1));
            return Some(
                self.between([ty.zero(), last], offload_core::abi::MAX_BLOCK_THREADS.into()),
            );
        } else if let Some(op) = nest::arithmetic_of(value) {
            let [left, right] = nest::operands_of(value);
            let (left, right) = (self.range(left)?, self.range(right)?);
            return match op {
                Op::Add => Some(self.sum(left, right)),
                Op::Sub => {
                    let negated = self.scaled(right, ty.constant(-1))?;
                    Some(self.sum(left, negated))
                }
                _ if right.most == 0 => self.scaled(left, right.first),
                _ if left.most == 0 => self.scaled(right, left.first),
                _ => None,
            };
        }
        let constant = || value.operand(1).as_signed();
        match (value.op(), value.intrinsic().as_deref()) {
            _ if !value.is_instruction() => None,
            (Op::Phi, _) => self.counter(value),
            // Arithmetic is frozen where it has been moved up, and is poison only if the source would not have computed it.
            (Op::Freeze, _) if self.is_whole => self.range(value.operand(0)),
            (Op::Trunc, _) => self
                .range(value.operand(0))
                .map(|it| Range { first: b.resize(it.first, ty, false), ..it }),
            (Op::ZExt | Op::SExt, _) => self.extension(value),
            (Op::LShr | Op::UDiv, _) if constant()? > 0 => self.rising(value, false),
            (Op::AShr | Op::SDiv, _) if constant()? > 0 => self.rising(value, true),
            (Op::URem, _) => {
                self.fixed(value.operand(1)).map(|end| self.up_to(b.add(end, ty.constant(-1))))
            }
            (Op::And, _) if self.is_whole && constant()? >= i32::MAX.into() => self.low_bits(value),
            (Op::And, _) if constant().is_some_and(|mask| mask >= 0) => {
                Some(self.up_to(value.operand(1)))
            }
            (_, Some("smin" | "smax")) => self.rising(value, true),
            (_, Some("umin" | "umax" | "usub.sat")) => self.rising(value, false),
            _ => None,
        }
    }

    /// An `and` with one long run of bits, which is how LLVM writes arithmetic of 32 bits. It must cut off no high ones.
    fn low_bits(&mut self, value: Value) -> Option<Range> {
        let mask = value.operand(1).as_unsigned()?;
        let (all, range) = (
            Some(mask | (mask - 1)).filter(|all| (all + 1).is_power_of_two())?,
            self.range(value.operand(0))?,
        );
        let [_, last] = self.ends(range, false);
        self.require(Predicate::Ule, last, value.ty().constant(all.cast_signed()));
        let range = self.rising(value, false)?;
        Some(Range {
            most: if range.most == 0 { 0 } else { range.most.saturating_add(all - mask) },
            ..range
        })
    }

    fn up_to(&mut self, last: Value) -> Range {
        self.between([last.ty().zero(), last], last.as_unsigned().unwrap_or(u64::MAX))
    }

    fn sum(&mut self, left: Range, right: Range) -> Range {
        let [left, right] = [left, right].map(|range| self.limit(range, u64::MAX / 2));
        let [first, width] =
            [self.b.add(left.first, right.first), self.b.add(left.width, right.width)];
        Range { first, width, most: left.most + right.most }
    }

    fn scaled(&mut self, range: Range, factor: Value) -> Option<Range> {
        let (b, ty, word) = (self.b, factor.ty(), self.b.cx.int(64));
        if range.most == 0 {
            return Some(Range { first: b.mul(range.first, factor), ..range });
        }
        let (size, most) = match factor.as_signed() {
            Some(factor) => (b.cx.i64(factor.unsigned_abs()), factor.unsigned_abs().max(1)),
            None => {
                let size = b.resize(factor, word, true);
                self.require(Predicate::Ule, size, b.cx.i64(MAX_FACTOR));
                (size, MAX_FACTOR)
            }
        };
        let range = self.limit(range, u64::MAX / 2 / most);
        let is_negative = factor.as_signed().is_some_and(|factor| factor < 0);
        let end = if is_negative {
            b.add(range.first, b.resize(range.width, ty, false))
        } else {
            range.first
        };
        let most = Some(range.most * most).filter(|&most| most > 0)?;
        Some(Range { first: b.mul(end, factor), width: b.mul(range.width, size), most })
    }

    /// An operation that never falls as one operand rises, nor rises faster. Any other is fixed.
    fn rising(&mut self, value: Value, signed: bool) -> Option<Range> {
        let mut inputs = if value.op() == Op::Call { value.arguments() } else { value.operands() };
        let commutes = value.intrinsic().is_some_and(|name| name != "usub.sat");
        if commutes && self.fixed(inputs[0]).is_some() {
            inputs.reverse();
        }
        let other = match inputs.get(1) {
            Some(&other) => Some(self.range(other).filter(|it| it.most == 0)?.first),
            None => None,
        };
        let range = self.range(inputs[0])?;
        let ends = self.ends(range, signed);
        let apply = |end| {
            edit::without_promises(self.b, value, &Vec::from_iter([end].into_iter().chain(other)))
        };
        Some(self.between(ends.map(apply), range.most))
    }

    fn extension(&mut self, value: Value) -> Option<Range> {
        let narrowings = self.narrowings;
        let range = self.rising(value, value.op() == Op::SExt)?;
        if self.narrowings == narrowings
            && self.region.defines(value)
            && self.sees_every_turn(value.block())
        {
            self.proof.extensions.push(value);
        }
        Some(range)
    }

    /// Whether a block runs in no turn but those that the ranges cover.
    fn sees_every_turn(&mut self, block: Block) -> bool {
        let nest = self.nest;
        nest.around(block).filter(|own| self.region.contains(own.header)).all(|own| {
            self.turns(own).is_none_or(|turns| {
                self.is_past(&turns, own, block) || !self.is_past(&turns, own, self.place)
            })
        })
    }

    fn turns(&mut self, own: &Loop) -> Option<Turns> {
        Turns::of(self.b, self.nest, own, &mut |value| self.fixed(value))
    }

    /// Whether a block comes after a loop's test, so that the last turn does not reach it.
    fn is_past(&self, turns: &Turns, own: &Loop, block: Block) -> bool {
        own.contains(block)
            && self.nest.dominators(block).skip(1).any(|it| it == turns.test.block())
    }

    fn counter(&mut self, phi: Value) -> Option<Range> {
        let (b, ty) = (self.b, phi.ty());
        let own = self
            .nest
            .innermost(phi.block())
            .filter(|it| it.header == phi.block() && self.region.defines(phi))?;
        let (start, turns) = (self.range(phi.incoming_from(own.before))?, self.turns(own)?);
        let step = own.step(b, phi, &mut |value| self.fixed(value))?;
        self.proof.conditions.extend(&turns.conditions);
        let unit =
            turns.variable_step.map_or(b.cx.i64(1), |step| b.resize(step, b.cx.int(64), false));
        let mut width = turns.last;
        if self.is_past(&turns, own, self.place) {
            self.proof.is_local = true;
            width = b.intrinsic("usub.sat", &[width.ty()], &[width, unit]);
        }
        let turn = Range { first: ty.zero(), width, most: MAX_LAST };
        let gone = match turns.variable_step {
            Some(tested) if tested.ty() == ty => {
                self.require(Predicate::Eq, step, tested);
                turn
            }
            Some(_) => return None,
            None => self.scaled(turn, step)?,
        };
        Some(self.sum(start, gone))
    }

    /// Cuts a range to what the branches on the way to the place let through.
    fn narrow(&mut self, value: Value, mut range: Range) -> Range {
        use Predicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let (b, ty) = (self.b, value.ty());
        for (predicate, _, bound) in
            Vec::from_iter(self.guards.iter().copied().filter(|guard| guard.1 == value))
        {
            let is_order = !matches!(predicate, Predicate::Eq | Predicate::Ne);
            let Some(bound) = self.fixed(bound).filter(|_| is_order && range.most > 0) else {
                continue;
            };
            // What wraps below 0 is compared as unsigned to test both ends at once.
            let [mut first, mut last] = self.ends(range, true);
            let clamp = |name, end, by: i64| {
                b.intrinsic(
                    name,
                    &[ty],
                    &[end, b.intrinsic("sadd.sat", &[ty], &[bound, ty.constant(by)])],
                )
            };
            if matches!(predicate, Ult | Ule) {
                self.require(Sge, bound, ty.zero());
                first = b.intrinsic("smax", &[ty], &[first, ty.zero()]);
            } else if matches!(predicate, Ugt | Uge) {
                self.require(Sge, first, ty.zero());
            }
            match predicate {
                Ult | Ule | Slt | Sle => {
                    last = clamp("smin", last, -i64::from(matches!(predicate, Ult | Slt)))
                }
                _ => first = clamp("smax", first, matches!(predicate, Ugt | Sgt).into()),
            }
            self.narrowings += 1;
            range = self.between([first, b.intrinsic("smax", &[ty], &[first, last])], range.most);
        }
        range
    }
}

/// Whether a value of a kernel is computed from its arguments and its block's place alone.
fn is_same_in_block(value: Value, answers: Answers, depth: u32) -> bool {
    let function = || value.block().function();
    let is_constant_memory = |origin: Value| {
        let index = function().params().iter().position(|&param| param == origin);
        index.is_some_and(|index| function().has_attribute_at(Place::Param(index), "readonly"))
    };
    let is_pure = match value.op() {
        _ if !value.is_instruction() => return !answers.thread_id.contains(&value),
        Op::Load => {
            value.is_plain_access()
                && crate::ir::origins(value.operand(0)).into_iter().all(is_constant_memory)
        }
        op => edit::is_arithmetic(value) || op.is_division(),
    };
    is_pure
        && depth > 0
        && value.operands().into_iter().all(|operand| is_same_in_block(operand, answers, depth - 1))
}
