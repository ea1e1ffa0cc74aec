//! Telling all the threads of a block, across a barrier, whether any has voted.
//!
//! A voter writes the number of the vote to shared memory. So no word is cleared for the next, and nothing is atomic. What an
//! earlier block has left there can only seem a vote once, and to all threads alike. Votes take two words in turn, so a thread
//! that is quick to the next one cannot change what a slow one has still to read.

use super::{barrier, variable};
use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};
use crate::targets::common::gpu::SHARED;

#[derive(Clone, Copy)]
pub(super) struct Votes {
    words: Value,
    /// A variable for what a voter writes: four times the number of the next vote, and 2. The lowest bit is for a choice.
    stamp: Value,
    /// A variable for the offset of the next vote's word.
    offset: Value,
}

/// What a vote finds.
pub(super) struct Outcome {
    pub(super) has_voters: Value,
    /// What one of them chose.
    pub(super) choice: Value,
}

/// Adds a variable in shared memory, and gives its generic address.
pub(super) fn shared_words(module: &Module, count: u32) -> Value {
    let variable = module.add_variable("", module.cx.bytes(4 * u64::from(count)).undef(), SHARED);
    variable.set_externally_initialised();
    variable.internalise();
    variable.0.aligned(4).const_address_cast(module.cx.ptr())
}

impl Votes {
    pub(super) fn new(module: &Module, entry: Function) -> Self {
        Self {
            words: shared_words(module, 2),
            stamp: variable(module, entry, module.cx.i32(6)),
            offset: variable(module, entry, module.cx.i64(0)),
        }
    }

    /// Builds a barrier, before which no vote was ever seen.
    pub(super) fn clear(self, b: &Builder<'_>) {
        (0..2).for_each(|word| _ = b.store(b.cx.i32(0), b.field(self.words, 4 * word)));
        barrier(b);
    }

    /// Builds a barrier, with a vote across it. `usually` says whether a thread votes.
    pub(super) fn hold(
        self,
        b: &Builder<'_>,
        votes: Value,
        usually: bool,
        choice: Value,
    ) -> Outcome {
        let (cx, word) = (b.cx, b.cx.int(32));
        let (stamp, offset) = (b.load(word, self.stamp), b.load(cx.int(64), self.offset));
        let vote = || {
            b.store(
                b.binary(Op::Or, stamp, b.resize(choice, word, false)),
                b.offset(self.words, offset),
            );
        };
        edit::expect(edit::when(b, votes, vote), usually);
        barrier(b);
        // Nothing is computed before the barrier. A driver would copy that into both arms of the branch before, and then
        // take it to differ between threads.
        let found = b.binary(Op::Xor, b.load(word, b.offset(self.words, offset)), stamp);
        b.store(b.add(stamp, cx.i32(4)), self.stamp);
        b.store(b.binary(Op::Xor, offset, cx.i64(4)), self.offset);
        Outcome {
            has_voters: b.compare(Predicate::Ult, found, cx.i32(2)),
            choice: b.compare(Predicate::Eq, found, cx.i32(1)),
        }
    }

    /// The same, and then all return if none has voted. It gives the choice.
    pub(super) fn end_unless(self, b: &Builder<'_>, votes: Value, choice: Value) -> Value {
        let outcome = self.hold(b, votes, true, choice);
        return_unless(b, outcome.has_voters);
        outcome.choice
    }

    /// The same, but all return if any has voted. That needs the words [cleared](Self::clear).
    pub(super) fn end_if(self, b: &Builder<'_>, votes: Value) {
        return_unless(b, b.not(self.hold(b, votes, false, b.cx.bool(false)).has_voters));
    }
}

fn return_unless(b: &Builder<'_>, condition: Value) {
    let (goes_on, ends) = (b.new_block(""), b.new_block(""));
    b.branch(condition, goes_on, ends);
    b.move_to(ends);
    b.ret_void();
    b.move_to(goes_on);
}
