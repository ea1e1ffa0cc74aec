//! Making a safe loop as quick as one with no checks.
//!
//! 1. [`inclusive`] gives `..=` a plain counter.
//! 2. [`hints`] and [`arrays`] say which loops LLVM is to unroll fully.
//! 3. [`versions`] takes checks out of loops, by a test that [`ranges`] and [`turns`] write.
//!
//! A target may then [`unroll`] what is left, or take checks out of [`whole_blocks`].

mod arrays;
mod hints;
mod inclusive;
mod ranges;
mod turns;
mod unroll;
mod versions;
pub(crate) mod whole_blocks;

pub(crate) use arrays::MAX_ARRAY_BYTES;
pub(crate) use hints::{Hint, UNROLL};
pub(crate) use unroll::{Countable, in_batches, unroll};

use std::collections::HashSet;

use offload_core::image::KernelInfo;

use super::checks::IN_BOUNDS;
use crate::error::Result;
use crate::ir::graph::Graph;
use crate::ir::nest::{self, Nest};
use crate::ir::{edit, latches};
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

/// `i1 (i1, i32)`: gives its first argument, or `false` if that is another lane's. Lanes in step can so all
/// take one way. The second only keeps LLVM from making one call of two.
pub(crate) const MAY_SKIP_CHECKS: &str = "__offload_may_skip_checks";

const TIDY: &str = "sroa,early-cse,jump-threading,correlated-propagation,simplifycfg,instcombine<no-verify-fixpoint>";

/// Leaves each loop with its test at its end, and what does not change in it outside.
const ROTATE: &str = "loop-mssa(loop-instsimplify,loop-simplifycfg,licm,loop-rotate,licm),simplifycfg,\
                      instcombine<no-verify-fixpoint>";

/// Folds the checks and the tests that are always true.
const FOLD: &str = "early-cse,instcombine<no-verify-fixpoint>,constraint-elimination,correlated-propagation,simplifycfg";

/// LLVM would first rewrite a check of the counter as a count of turns, and those do not merge.
const WRITE_OUT: &str = "loop-unroll<O2;no-partial;no-runtime;no-peeling;no-upperbound>";

/// Comes before LLVM's own optimisations.
pub(super) fn prepare(
    module: &Module,
    function: Function,
    kernel: Option<&KernelInfo>,
) -> Result<()> {
    let in_form = |passes: &str| {
        module.run_on(function, passes)?;
        latches::merge(module, function);
        module.run_on(function, nest::FORM).map(|()| Nest::of(function))
    };
    let requests = || {
        Vec::from_iter(function.instructions().into_iter().filter(|call| call.is_call_to(UNROLL)))
    };
    if !requests().is_empty() {
        in_form("loop-simplify")?.inspect(|nest| hints::follow_requests(nest, &requests()));
        requests().into_iter().for_each(Value::erase);
    }
    if Graph::of(function).has_loop()
        && let Some(nest) = tidy(module, function).and_then(|()| in_form(ROTATE))?
    {
        nest.loops().for_each(|own| inclusive::simplify(module, &nest, own));
        if let Some(nest) = in_form(FOLD)? {
            hints::insist(module, &nest);
            arrays::mark_loops(module, &nest);
            versions::split(module, &nest, kernel);
            module.run_on(function, FOLD)?;
            if function.blocks().into_iter().any(Hint::is_full) {
                module.run_on(function, WRITE_OUT)?;
            }
        }
    }
    drop_settled_tests(module);
    Ok(())
}

/// It ends with sums written as sums. As LLVM regroups an `or` of separate bits, it forgets that they are separate.
fn tidy(module: &Module, function: Function) -> Result<()> {
    module.run_on(function, TIDY)?;
    for or in function.instructions().into_iter().filter(|it| it.op() == Op::Or && it.is_disjoint())
    {
        or.replace_with(Builder::before(module, or).exact_sum(or.operand(0), or.operand(1)));
    }
    Ok(())
}

/// Comes after them. A loop that has not been unrolled fully by then is not to be in part.
pub(super) fn finish(module: &Module) {
    drop_settled_tests(module);
    for block in module.definitions().into_iter().flat_map(Function::blocks) {
        if Hint::is_full(block) {
            block.terminator().remove_metadata("llvm.loop");
        }
    }
}

fn drop_settled_tests(module: &Module) {
    let settled =
        module.calls_to(MAY_SKIP_CHECKS).into_iter().filter(|call| call.operand(0).is_constant());
    for call in settled {
        // The test may have followed from an earlier check, above which no load may then move.
        let unless_tested = |block: Block| {
            let is_tested = choice_of(block).is_some_and(|it| !it.operand(0).is_constant());
            if is_tested { Vec::new() } else { block.successors() }
        };
        let later = Graph::new(call.block(), unless_tested).nodes;
        later
            .into_iter()
            .flat_map(Block::instructions)
            .for_each(|it| it.remove_metadata(IN_BOUNDS));
        call.replace_with(call.operand(0));
    }
}

/// The call by which a block chooses a copy.
fn choice_of(block: Block) -> Option<Value> {
    block.terminator().condition().filter(|it| it.is_call_to(MAY_SKIP_CHECKS))
}

/// Ends a kernel's block with the choice between two copies of what follows.
pub(crate) fn choose_copy(b: &Builder<'_>, passes: Value, quick: Block, checked: Block) {
    let own = b.cx.i32(quick.function().blocks().len() as u32);
    let may_skip = b
        .module
        .declare(MAY_SKIP_CHECKS, passes.ty().function(&[passes.ty(), own.ty()]))
        .set_pure();
    edit::expect(b.branch(b.call(may_skip, &[passes, own]), quick, checked), true);
}

/// Makes each such choice in some blocks take the checked copy.
pub(crate) fn keep_checks_in(blocks: impl Iterator<Item = Block>) {
    let calls =
        blocks.flat_map(Block::instructions).filter(|call| call.is_call_to(MAY_SKIP_CHECKS));
    calls.for_each(|call| call.replace_with(call.ty().zero()));
}

/// Whether a block goes back to the start of a loop that keeps checks which its other copy lacks.
pub(crate) fn closes_checked_copy(block: Block) -> bool {
    Hint::of(block) == Some(Hint::Rare)
}

/// Lets each thread choose its own copy of a loop.
pub(crate) fn choose_by_thread(module: &Module) {
    module
        .calls_to(MAY_SKIP_CHECKS)
        .into_iter()
        .for_each(|call| call.replace_with(call.operand(0)));
}

/// The blocks of the copies that keep their checks, which seldom run.
fn checked_copies(function: Function) -> HashSet<Block> {
    let usual = |block: Block| {
        let mut targets = block.successors();
        if choice_of(block).is_some() {
            targets.pop();
        }
        targets
    };
    let usual = Graph::new(function.entry(), usual).number;
    function.blocks().into_iter().filter(|block| !usual.contains_key(block)).collect()
}
