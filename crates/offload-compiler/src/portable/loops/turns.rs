//! Counting a loop's turns before it starts.

use crate::ir::nest::{self, Loop, Nest};
use crate::llvm::{Builder, Op, Predicate, Value};

/// The most that [`Turns::last`] can be, so that the count of turns fits 32 bits.
pub(crate) const MAX_LAST: u64 = (1 << 32) - 2;

/// What one of a loop's tests says. It is true only if all the `conditions` are.
#[derive(Clone)]
pub(crate) struct Turns {
    /// The branch that tests.
    pub(crate) test: Value,
    /// What each turn adds to the counter that is tested, if that is no constant.
    pub(super) variable_step: Option<Value>,
    /// How many times the test goes on, at most, as an `i64`. For a variable step it is instead a
    /// bound on the sum of those steps, which spares a division.
    pub(crate) last: Value,
    /// Whether the test goes on just so many times.
    pub(crate) is_exact: bool,
    pub(crate) conditions: Vec<Value>,
}

impl Turns {
    /// `outside` makes available at `b` a value that is defined outside the loop, and never poison.
    pub(crate) fn of(
        b: &Builder<'_>,
        nest: &Nest,
        own: &Loop,
        outside: &mut dyn FnMut(Value) -> Option<Value>,
    ) -> Option<Self> {
        nest.tests(own).find_map(|(test, goes_on)| {
            let parts = nest::conjuncts(test.condition()?, goes_on);
            let count = |&(part, wanted): &(Value, bool)| {
                Self::while_is(b, own, test, part, wanted, outside)
            };
            let mut counted = Vec::from_iter(parts.iter().filter_map(count));
            let is_whole = counted.len() == parts.len();
            let (variable, constant): (Vec<_>, Vec<_>) =
                counted.drain(..).partition(|it| it.variable_step.is_some());
            let is_exact = is_whole && variable.is_empty();
            let least = constant.into_iter().reduce(|mut all, one| {
                all.last =
                    b.select(b.compare(Predicate::Ult, one.last, all.last), one.last, all.last);
                all.conditions.extend(one.conditions);
                all
            });
            let mut turns = least.or(variable.into_iter().next())?;
            turns.conditions.push(b.compare(Predicate::Ule, turns.last, b.cx.i64(MAX_LAST)));
            Some(Self { is_exact, ..turns })
        })
    }

    /// How many turns start, if that is a constant.
    pub(crate) fn constant(b: &Builder<'_>, nest: &Nest, own: &Loop) -> Option<u64> {
        let turns = Self::of(b, nest, own, &mut |value| value.is_constant().then_some(value))?;
        let holds = turns.conditions.iter().all(|condition| condition.as_unsigned() == Some(1));
        turns.last.as_unsigned().filter(|_| holds).map(|last| last + 1)
    }

    fn while_is(
        b: &Builder<'_>,
        own: &Loop,
        test: Value,
        comparison: Value,
        wanted: bool,
        outside: &mut dyn FnMut(Value) -> Option<Value>,
    ) -> Option<Self> {
        use Predicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        if comparison.op() != Op::ICmp {
            return None;
        }
        let mut predicate =
            if wanted { comparison.predicate() } else { comparison.predicate().negated() };
        let [mut counter, mut bound] =
            [0, 1].map(|side| own.progression(b, comparison.operand(side), outside));
        if counter?.1.is_zero() {
            (counter, bound, predicate) = (bound, counter, predicate.swapped());
        }
        let ((mut first, mut step), (mut end, _)) =
            (counter?, bound.filter(|(_, step)| step.is_zero())?);
        let (ty, word) = (first.ty(), b.cx.int(64));
        let is_falling = match predicate {
            Eq => return None,
            Ne => step.as_signed()? < 0,
            _ => matches!(predicate, Ugt | Uge | Sgt | Sge),
        };
        // With its bits flipped, a falling counter rises.
        if is_falling {
            (first, end, predicate) = (b.not(first), b.not(end), predicate.swapped());
            step = b.binary(Op::Sub, ty.zero(), step);
        }
        if step.as_signed().is_some_and(|step| step <= 0) || is_falling && !step.is_constant() {
            return None;
        }

        let (one, mut conditions) = (ty.constant(1), vec![b.compare(Sgt, step, ty.zero())]);
        let less_one = |value| b.binary(Op::Sub, value, one);
        let span = if predicate == Ne {
            let distance = b.binary(Op::Sub, end, first);
            conditions.push(b.compare(Eq, b.binary(Op::URem, distance, step), ty.zero()));
            distance
        } else {
            let highest = if matches!(predicate, Ult | Slt) { less_one(end) } else { end };
            let (beyond, goes_on) = (b.add(highest, step), b.compare(predicate, first, end));
            let does_not_wrap =
                b.compare(if predicate.is_signed() { Sle } else { Ule }, highest, beyond);
            conditions.push(b.binary(Op::Or, does_not_wrap, b.not(goes_on)));
            b.select(goes_on, b.binary(Op::Sub, beyond, first), ty.zero())
        };
        let variable_step = Some(step).filter(|step| !step.is_constant());
        let last = if variable_step.is_some() { span } else { b.binary(Op::UDiv, span, step) };
        Some(Self {
            test,
            variable_step,
            last: b.resize(last, word, false),
            is_exact: true,
            conditions,
        })
    }
}
