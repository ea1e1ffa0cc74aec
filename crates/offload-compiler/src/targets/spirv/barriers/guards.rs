//! Letting a thread that has ended follow the others along the [`Skeleton`].
//!
//! Each stretch is put under `if is_live`. A thread that would leave one for a tail runs a copy of that, and goes on to
//! the next joint. Plain arithmetic that later code needs stays outside the guards. So all threads have the counters of
//! loops, and a driver still sees which values are the same for all, and which step from one thread to the next.

use std::collections::HashSet;

use super::ends::{Ends, barrier_in};
use super::skeleton::{Skeleton, Stretch};
use super::variable;
use super::votes::Votes;
use crate::error::Result;
use crate::ir::edit;
use crate::ir::graph::Graph;
use crate::llvm::{Block, Builder, Module, Predicate, Value};

struct Guards<'a> {
    module: &'a Module,
    skeleton: &'a Skeleton,
    /// The variable that says whether the thread has yet to end.
    is_live: Value,
}

pub(in crate::targets::spirv) fn add(module: &Module, skeleton: &Skeleton) -> Result<()> {
    let (function, mut stretches) = (skeleton.function, skeleton.stretches());
    let Ends { after_an_end, panic_votes, live_votes } = Ends::of(skeleton, &stretches);
    if after_an_end.is_empty() {
        return Ok(());
    }
    let guards =
        Guards { module, skeleton, is_live: variable(module, function, module.cx.bool(true)) };
    let joints = Vec::from_iter(
        function.blocks().into_iter().filter(|block| skeleton.joints.contains(block)),
    );
    for &joint in
        joints.iter().filter(|joint| after_an_end.contains(joint) && !panic_votes.contains(joint))
    {
        let tail = joint.successors().into_iter().find(|to| !skeleton.before_barrier.contains(to));
        tail.inspect(|&tail| guards.guard_exit(joint, tail));
    }
    stretches.retain(|stretch| after_an_end.contains(&stretch.to));
    let tails = Vec::from_iter(stretches.iter().map(|stretch| guards.copy_tails(stretch)));
    module.run_on(function, "unreachableblockelim")?;
    stretches.iter().zip(tails).for_each(|(stretch, tails)| guards.guard(stretch, &tails));

    let votes = Votes::new(module, function);
    if !panic_votes.is_empty() {
        votes.clear(&Builder::before(module, function.entry().terminator()));
    }
    for joint in joints {
        if skeleton.relayed.contains(&joint) {
            guards.relay(votes, joint);
        } else if panic_votes.contains(&joint) || live_votes.contains(&joint) {
            guards.vote_on_ending(votes, joint, panic_votes.contains(&joint));
        }
    }
    Ok(())
}

impl Guards<'_> {
    fn is_live(&self, b: &Builder<'_>) -> Value {
        b.load(b.cx.int(1), self.is_live)
    }

    /// Gives a stretch its own copy of the tails that it leads to, and gives their blocks.
    fn copy_tails(&self, stretch: &Stretch) -> Vec<Block> {
        let mut edges = Vec::new();
        for &from in &stretch.blocks {
            for to in from
                .successors()
                .into_iter()
                .filter(|to| !self.skeleton.before_barrier.contains(to))
            {
                edges.push((from, edit::split_edge(self.module, from, to)));
            }
        }
        let starts = || edges.iter().map(|&(_, start)| start).collect();
        let next = |block: Option<Block>| {
            block.map_or_else(starts, Block::successors).into_iter().map(Some).collect()
        };
        let tails = Vec::from_iter(Graph::new(None, next).nodes.into_iter().flatten());
        let copies = edit::copy_blocks(self.module, &tails);
        edges.iter().for_each(|&(from, start)| from.retarget(start, copies.block(start)));
        tails.into_iter().map(|block| copies.block(block)).collect()
    }

    fn guard(&self, Stretch { from, blocks, to }: &Stretch, tails: &[Block]) {
        let (module, first, last) = (self.module, blocks[0], blocks[blocks.len() - 1]);
        let (enter, join) =
            (edit::split_edge(module, *from, first), edit::split_edge(module, last, *to));
        enter.terminator().erase();
        let b = Builder::at_end(module, enter);
        b.branch(self.is_live(&b), first, join);
        let mut without_values = vec![enter];
        for &end in tails.iter().filter(|block| block.successors().is_empty()) {
            end.terminator().erase();
            b.move_to(end);
            b.store(b.cx.bool(false), self.is_live);
            b.jump(join);
            without_values.push(end);
        }

        let inside = HashSet::<Block>::from_iter(blocks.iter().chain(tails).copied());
        let instructions = Vec::from_iter(blocks.iter().flat_map(|block| block.instructions()));
        let mut for_all = HashSet::new();
        for &value in instructions.iter().rev() {
            let mut outside = value.users();
            outside.retain(|user| !inside.contains(&user.block()) || for_all.contains(user));
            if outside.is_empty() {
                continue;
            } else if !self.skeleton.only_for_live.contains(&value) {
                for_all.insert(value);
                continue;
            }
            let kept = Builder::at_start(module, join).phi(value.ty(), &[(value, last)]);
            without_values.iter().for_each(|&source| kept.add_incoming(value.ty().undef(), source));
            for user in outside {
                let uses = (0..user.operands().len()).filter(|&at| user.operand(at) == value);
                uses.for_each(|at| user.set_operand(at, kept));
            }
        }
        let b = Builder::before(module, enter.terminator());
        for value in instructions.into_iter().filter(|value| for_all.contains(value)) {
            if value.op().is_division() && !value.operand(1).is_constant() {
                let (divisor, ty) = (value.operand(1), value.ty());
                value.set_operand(
                    1,
                    b.select(b.compare(Predicate::Eq, divisor, ty.zero()), ty.constant(1), divisor),
                );
            }
            b.adopt(value);
        }
    }

    /// Where a whole block goes to a tail, the threads that have ended return.
    fn guard_exit(&self, joint: Block, tail: Block) {
        let exit = edit::split_edge(self.module, joint, tail);
        exit.terminator().erase();
        let b = Builder::at_end(self.module, exit);
        let ends = b.new_block("");
        b.branch(self.is_live(&b), tail, ends);
        b.move_to(ends);
        b.ret_void();
    }

    /// Has the live threads tell the others which way to go. One that disagrees has raced, and ends.
    fn relay(&self, votes: Votes, joint: Block) {
        let branch = joint.terminator();
        let own = branch.condition().expect("a fork has a condition");
        let (b, rest) = self.reopen_before(branch);
        let is_live = self.is_live(&b);
        let choice = votes.end_unless(&b, is_live, own);
        b.store(b.select(is_live, b.compare(Predicate::Eq, choice, own), is_live), self.is_live);
        b.jump(rest);
        branch.set_condition(choice);
    }

    /// Ends the block if any thread has ended, or else if all have.
    fn vote_on_ending(&self, votes: Votes, joint: Block, if_any: bool) {
        barrier_in(joint).inspect(|barrier| barrier.erase());
        let (b, rest) = self.reopen_before(joint.terminator());
        if if_any {
            votes.end_if(&b, b.not(self.is_live(&b)));
            b.store(b.cx.bool(true), self.is_live);
        } else {
            votes.end_unless(&b, self.is_live(&b), b.cx.bool(false));
        }
        b.jump(rest);
    }

    /// A builder that may add blocks before a terminator, and the block that it must then jump to.
    fn reopen_before(&self, terminator: Value) -> (Builder<'_>, Block) {
        let b = Builder::at_end(self.module, terminator.block());
        (b, edit::split_before(self.module, terminator))
    }
}
