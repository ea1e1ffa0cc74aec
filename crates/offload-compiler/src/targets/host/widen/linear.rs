//! Computing with linear values as scalars, and deciding conditions from the ends of each row.

use super::Widener;
use super::compute::is_quick_division;
use super::wide::{Butterfly, Guessed, Wide};
use crate::ir::edit::{self, advance};
use crate::llvm::{Kind, Op, Predicate, Value};
use crate::portable::divergence::shape::{self, Guess, Shape};

/// How deep a condition is searched for comparisons. It keeps the search from growing exponentially.
/// With 10, no workload's code changes.
const DEPTH: u32 = 5;

impl Widener<'_> {
    /// Widens an instruction whose result is linear, and whose inputs have `shapes`.
    pub(super) fn linear(&self, instruction: Value, shapes: &[Shape]) -> Wide {
        let (b, shape) = (self.b, self.divergence.shape(instruction));
        let stride = shape.stride().expect("the result is linear");
        let mut inputs: Vec<_> =
            shape::inputs(instruction).into_iter().map(|input| self.wide(input)).collect();
        if let Some(test) = self.divergence.edge_test(instruction) {
            let [always, never] = [true, false].map(|wanted| self.surely(test, wanted));
            let guess = Guessed {
                holds: self.either(always, never),
                vector: self.vector(test),
                butterfly: None,
            };
            inputs[0] = Wide::Linear { bases: vec![always], stride: 0, guess: Some(guess) };
        }
        let is_exact = shape::exact_stride(instruction, shapes).is_some();
        if let Some(operand) = shape::butterfly_operand(instruction, shapes).filter(|_| !is_exact) {
            return self.butterfly(instruction, &inputs[operand], inputs[1 - operand].base(0));
        }
        let guess =
            shape::guess(instruction, shapes, self.lanes.layout.columns).filter(|_| !is_exact);
        let arm = shape::likely_arm(instruction, shapes).filter(|_| !is_exact);

        let sources = arm.map_or(&inputs[..], |arm| &inputs[arm..=arm]);
        let mut holds = sources
            .iter()
            .filter_map(Wide::holds)
            .fold(b.cx.bool(true), |all, one| self.both(all, one));
        let mut bases = Vec::new();
        for row in 0..self.lanes.rows_of(shape) {
            let firsts: Vec<_> = sources.iter().map(|source| source.base(row)).collect();
            bases.push(if arm.is_some() {
                firsts[0]
            } else {
                self.in_scalars(instruction, &firsts)
            });
            if let Some(guess) = guess {
                let step = shapes[guess.operand].stride().unwrap_or(0);
                holds = self.both(holds, self.test(instruction, guess, step, firsts, bases[row]));
            }
        }
        if let Some(arm) = arm {
            holds = self.both(holds, self.surely(instruction.operand(0), arm == 1));
        }
        if !shape.is_guessed() {
            return Wide::linear(bases, stride);
        }
        let general = || Some(self.in_vectors(instruction));
        let vector = if instruction.op().is_division() && !is_quick_division(instruction) {
            edit::usually(
                b,
                holds,
                || Some(Wide::linear(bases.clone(), stride).vector(&self.lanes)),
                general,
            )
        } else {
            general()
        };
        let mut moving = inputs
            .iter()
            .zip(shapes)
            .filter(|(_, shape)| shape.stride() != Some(0) || shape.is_guessed());
        let butterfly = match (moving.next(), moving.next()) {
            (Some((input, _)), None) if is_exact => input.butterfly(),
            _ => None,
        };
        Wide::Linear {
            bases,
            stride,
            guess: vector.map(|vector| Guessed { holds, vector, butterfly }),
        }
    }

    /// Widens `counter ^ flips`. An aligned row goes to an aligned row, and the low bits permute it.
    fn butterfly(&self, instruction: Value, counter: &Wide, flips: Value) -> Wide {
        let (b, low) = (self.b, flips.ty().constant((self.lanes.layout.columns - 1).into()));
        let is_aligned =
            |value| b.freeze(b.compare(Predicate::Eq, b.and(value, low), low.ty().zero()));
        let rows = 0..self.lanes.rows_of(self.divergence.shape(instruction));
        let starts: Vec<_> = rows.map(|row| counter.base(row)).collect();
        let tests = starts.iter().map(|&start| is_aligned(start)).chain(counter.holds());
        let rows_are_whole = tests.fold(b.cx.bool(true), |all, one| self.both(all, one));
        let bits = b.resize(b.and(flips, low), b.cx.int(32), false);
        Wide::Linear {
            bases: starts
                .iter()
                .map(|&start| b.binary(Op::Xor, start, b.and(flips, b.not(low))))
                .collect(),
            stride: 1,
            guess: Some(Guessed {
                holds: self.both(rows_are_whole, is_aligned(flips)),
                vector: self.in_vectors(instruction),
                butterfly: Some(Butterfly { holds: rows_are_whole, bits: b.freeze(bits) }),
            }),
        }
    }

    /// An instruction's result for one lane, which may be idle.
    fn in_scalars(&self, instruction: Value, inputs: &[Value]) -> Value {
        let b = self.b;
        match instruction.op() {
            Op::Or if instruction.is_disjoint() => b.add(inputs[0], inputs[1]),
            // The least number over -1 would trap, so that divisor is a negation.
            op @ (Op::SDiv | Op::SRem) => {
                let (ty, [dividend, divisor]) = (instruction.ty(), [inputs[0], inputs[1]]);
                let negates = b.compare(Predicate::Eq, divisor, ty.constant(-1));
                let dividend = b.select(negates, b.binary(Op::Sub, ty.zero(), dividend), dividend);
                b.binary(op, dividend, b.select(negates, ty.constant(1), divisor))
            }
            Op::Shl | Op::LShr | Op::AShr if inputs[1].is_constant() => {
                self.rebuild(instruction, instruction.ty(), inputs)
            }
            // These can make poison of an idle lane's inputs.
            Op::Shl | Op::LShr | Op::AShr | Op::Call => {
                b.freeze(self.rebuild(instruction, instruction.ty(), inputs))
            }
            _ => self.rebuild(instruction, instruction.ty(), inputs),
        }
    }

    /// Whether a guess holds for the row that starts with `inputs` and gives `first`.
    fn test(
        &self,
        instruction: Value,
        guess: Guess,
        step: i64,
        mut inputs: Vec<Value>,
        first: Value,
    ) -> Value {
        let b = self.b;
        let start = inputs[guess.operand];
        let mut holds = self.does_not_wrap(start, step, guess.signed);
        inputs[guess.operand] = self.at_end(start, step);
        if !matches!(instruction.op(), Op::ZExt | Op::SExt) {
            let last = self.in_scalars(instruction, &inputs);
            holds = b.and(holds, b.compare(Predicate::Eq, last, self.at_end(first, guess.stride)));
        }
        if instruction.op() == Op::Or {
            // The other operand's bits must lie above all that change along the row.
            let (other, one) = (inputs[1 - guess.operand], start.ty().constant(1));
            let below = b.and(b.binary(Op::Sub, other, one), b.not(other));
            let changes = b.binary(Op::Xor, start, inputs[guess.operand]);
            holds = b.and(holds, b.compare(Predicate::Ule, changes, below));
        }
        if instruction.op() == Op::And && !instruction.operand(1).is_constant() {
            let mask = inputs[1 - guess.operand];
            let gaps = b.and(mask, b.add(mask, mask.ty().constant(1)));
            holds = b.and(holds, b.compare(Predicate::Eq, gaps, mask.ty().zero()));
        }
        b.freeze(holds)
    }

    /// The value in the last lane of a row.
    fn at_end(&self, first: Value, stride: i64) -> Value {
        let span = stride.wrapping_mul(i64::from(self.lanes.layout.columns) - 1);
        if span == 0 { first } else { advance(self.b, first, self.b.cx.i64(span as u64)) }
    }

    fn does_not_wrap(&self, first: Value, stride: i64, signed: bool) -> Value {
        let rising = if signed { Predicate::Sle } else { Predicate::Ule };
        let predicate = match shape::span(first.ty(), stride, self.lanes.layout.columns) {
            _ if stride == 0 => return self.b.cx.bool(true),
            None => return self.b.cx.bool(false),
            Some(0..) => rising,
            Some(_) => rising.swapped(),
        };
        self.b.compare(predicate, first, self.at_end(first, stride))
    }

    pub(super) fn both(&self, left: Value, right: Value) -> Value {
        match (left.as_unsigned(), right.as_unsigned()) {
            (Some(0), _) | (_, Some(1)) => left,
            (Some(_), _) | (_, Some(_)) => right,
            _ => self.b.and(left, right),
        }
    }

    fn either(&self, left: Value, right: Value) -> Value {
        match (left.as_unsigned(), right.as_unsigned()) {
            (Some(1), _) | (_, Some(0)) => left,
            (Some(_), _) | (_, Some(_)) => right,
            _ => self.b.binary(Op::Or, left, right),
        }
    }

    /// A branch's condition as a vector, which is not computed where scalars can decide it.
    pub(super) fn condition(&self, condition: Value) -> Value {
        let (b, ty) = (self.b, self.mask.ty());
        let mixed = || {
            let never = self.surely(condition, false);
            edit::usually(b, never, || Some(ty.zero()), || Some(self.vector(condition)))
        };
        let always = self.surely(condition, true);
        edit::usually(b, always, || Some(ty.constant(-1)), mixed).expect("every arm has a value")
    }

    /// Whether a condition holds in every active lane.
    pub(super) fn in_all_lanes(&self, condition: Value) -> Value {
        let fails = || self.lanes.restrict(self.mask, self.b.not(self.vector(condition)));
        self.wide(condition).as_uniform().unwrap_or_else(|| self.b.not(self.lanes.any(fails())))
    }

    /// A scalar that is true only if `condition` is `wanted` in every lane, idle or not.
    pub(super) fn surely(&self, condition: Value, wanted: bool) -> Value {
        self.search(condition, wanted, DEPTH)
    }

    fn search(&self, condition: Value, wanted: bool, depth: u32) -> Value {
        let (b, unknown, wide) = (self.b, self.b.cx.bool(false), self.wide(condition));
        if let Wide::Linear { bases, .. } = &wide {
            let each = bases.iter().map(|&base| if wanted { base } else { b.not(base) });
            let all =
                each.chain(wide.holds()).fold(b.cx.bool(true), |all, one| self.both(all, one));
            return if all.as_unsigned().is_some() { all } else { b.freeze(all) };
        }
        let Some(depth) = depth.checked_sub(1) else { return unknown };
        let part = |index, wanted| self.search(condition.operand(index), wanted, depth);
        match (condition.op(), wanted) {
            (Op::ICmp, _) => self.compare_ends(condition, wanted).unwrap_or(unknown),
            (Op::And, true) | (Op::Or, false) => self.both(part(0, wanted), part(1, wanted)),
            (Op::And | Op::Or, _) => self.either(part(0, wanted), part(1, wanted)),
            (Op::Xor, _) if condition.operand(1).as_unsigned() == Some(1) => part(0, !wanted),
            (Op::Freeze, _) => part(0, wanted),
            (Op::Select, _) => {
                let [yes, no] = [1, 2].map(|arm| part(arm, wanted));
                let only = |arm: Value, side| {
                    if arm.is_zero() { arm } else { self.both(arm, part(0, side)) }
                };
                self.either(self.both(yes, no), self.either(only(yes, true), only(no, false)))
            }
            _ => unknown,
        }
    }

    /// Two lines that do not wrap are in order everywhere if they are where they come closest.
    fn compare_ends(&self, comparison: Value, wanted: bool) -> Option<Value> {
        let b = self.b;
        let sides = [0, 1].map(|index| self.wide(comparison.operand(index)));
        let [
            Wide::Linear { bases: l, stride: left, .. },
            Wide::Linear { bases: r, stride: right, .. },
        ] = &sides
        else {
            return None;
        };
        let predicate =
            if wanted { comparison.predicate() } else { comparison.predicate().negated() };
        let mut all = sides
            .iter()
            .filter_map(Wide::holds)
            .fold(b.cx.bool(true), |all, one| self.both(all, one));
        for row in 0..l.len().max(r.len()) {
            let [x, y] = sides.each_ref().map(|side| match side.base(row) {
                base if base.ty().kind() == Kind::Pointer => {
                    b.cast(Op::PtrToInt, base, b.cx.int(64))
                }
                base => base,
            });
            let ordered = |predicate: Predicate| {
                use Predicate::{Sle, Slt, Ule, Ult};
                let signed = predicate.is_signed();
                let straight = self.both(
                    self.does_not_wrap(x, *left, signed),
                    self.does_not_wrap(y, *right, signed),
                );
                let closest = if matches!(predicate, Ult | Ule | Slt | Sle) == (left > right) {
                    b.compare(predicate, self.at_end(x, *left), self.at_end(y, *right))
                } else {
                    b.compare(predicate, x, y)
                };
                self.both(straight, closest)
            };
            let in_row = match predicate {
                Predicate::Eq | Predicate::Ne if left == right => b.compare(predicate, x, y),
                Predicate::Eq => return None,
                Predicate::Ne => self.either(ordered(Predicate::Ult), ordered(Predicate::Ugt)),
                _ => ordered(predicate),
            };
            all = self.both(all, in_row);
        }
        Some(b.freeze(all))
    }
}
