//! Telling all the threads of a block, across a barrier, whether any has voted.
//!
//! A voter writes the number of the vote to shared memory. So nothing is cleared, and nothing is atomic. What an earlier
//! block has left there can only seem a vote once, and to all threads alike. Votes take two words in turn, so a thread
//! that is quick to the next one cannot change what a slow one has still to read.

use super::variable;
use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Place, Predicate, Value};
use crate::portable;
use crate::targets::common::gpu::SHARED;

#[derive(Clone, Copy)]
pub(super) struct Votes {
    words: Value,
    /// A variable for four times the number of votes so far. The lowest bit of a word is for a choice.
    count: Value,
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
        Self { words: shared_words(module, 2), count: variable(module, entry, module.cx.i32(0)) }
    }

    /// Builds a barrier, with a vote across it.
    pub(super) fn hold(self, b: &Builder<'_>, votes: Value, choice: Value) -> Outcome {
        let (cx, word) = (b.cx, b.cx.int(32));
        let count = b.add(b.load(word, self.count), cx.i32(4));
        b.store(count, self.count);
        let place = b.offset(self.words, b.resize(b.and(count, cx.i32(4)), cx.int(64), false));
        edit::when(b, votes, || {
            _ = b.store(b.binary(Op::Or, count, b.resize(choice, word, false)), place)
        });
        let barrier = b.module.declare(portable::SYNC, cx.void().function(&[]));
        b.call(barrier.add_attributes(Place::Function, &["convergent"]), &[]);
        let found = b.binary(Op::Xor, b.load(word, place), count);
        Outcome {
            has_voters: b.compare(Predicate::Ult, found, cx.i32(2)),
            choice: b.compare(Predicate::Eq, found, cx.i32(1)),
        }
    }

    /// The same, and then all return if none has voted. It gives the choice.
    pub(super) fn end_unless(self, b: &Builder<'_>, votes: Value, choice: Value) -> Value {
        let outcome = self.hold(b, votes, choice);
        let (goes_on, ends) = (b.new_block(""), b.new_block(""));
        b.branch(outcome.has_voters, goes_on, ends);
        b.move_to(ends);
        b.ret_void();
        b.move_to(goes_on);
        outcome.choice
    }
}
