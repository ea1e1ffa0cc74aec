//! Vectorising each thread's loops along its own row, where lanes across threads would only gather.

use super::neighbours::type_of;
use super::survey;
use crate::error::Result;
use crate::ir;
use crate::ir::graph::Graph;
use crate::ir::latches;
use crate::ir::nest::{self, Loop, Nest};
use crate::llvm::{Builder, Function, Kind, Machine, Module, Op, Value};
use crate::portable::divergence::Divergence;
use crate::targets::common::workarounds;

/// Whether that suits each of a kernel's deepest loops.
pub(super) fn suits(module: &Module, function: Function, columns: u32) -> Result<bool> {
    if !Graph::of(function).has_loop() {
        return Ok(false);
    }
    latches::merge(module, function);
    module.run_on(function, nest::FORM)?;
    let Some(nest) = Nest::of(function) else { return Ok(false) };
    let (divergence, usual) =
        (survey::along_row(function, columns), survey::usual_blocks(function));
    let depth = |own: &Loop| nest.around(own.header).count();
    let loops = Vec::from_iter(nest.loops().filter(|own| usual.contains(&own.header)));
    let deepest = loops.iter().map(|own| depth(own)).max();
    let mut deepest = loops.into_iter().filter(|own| Some(depth(own)) == deepest).peekable();
    let suits = deepest.peek().is_some() && deepest.all(|own| runs_along(module, &divergence, own));
    module.run_on(function, "adce").map(|()| suits)
}

/// Whether a loop goes through rows that lie apart for each thread, with turns that can run at once.
pub(super) fn runs_along(module: &Module, divergence: &Divergence, own: &Loop) -> bool {
    let b = Builder::before(module, own.before.terminator());
    let accesses = Vec::from_iter(own.instructions().filter(|&it| ir::address_of(it).is_some()));
    let steps_along = |&access: &Value| {
        let step =
            ir::address_of(access).and_then(|it| own.progression(&b, it, &mut Some)?.1.as_signed());
        matches!(access.op(), Op::Load | Op::Store)
            && access.is_plain_access()
            && [Some(0), Some(module.size_of(type_of(access)).cast_signed())].contains(&step)
    };
    own.blocks.len() == 1
        && !own.is_collective()
        && can_reorder(own)
        && accesses.iter().all(steps_along)
        && accesses.iter().any(|&access| survey::is_spread(module, divergence, access))
}

/// A sum of floats must keep its order, unless the source lets it go.
pub(super) fn can_reorder(own: &Loop) -> bool {
    let is_free = |phi: &Value| {
        phi.ty().kind() != Kind::Float || phi.incoming_from(own.latch).may_reassociate()
    };
    own.header.phis().iter().all(is_free)
}

/// LLVM's passes for such a kernel. The others are what a C compiler would run, with and without that one.
pub(super) const ROWS: &str = "loop-vectorize";
pub(super) const AS_IN_C: &str = "loop-vectorize,slp-vectorizer,loop-unroll<O2>";
pub(super) const AS_IN_C_BY_TURNS: &str = "slp-vectorizer,loop-unroll<O2>";

/// Runs one of those, after the optimiser.
pub(super) fn vectorise(
    module: &Module,
    machine: &Machine,
    run: Function,
    passes: &str,
) -> Result<()> {
    for function in ir::reachable(&[run]) {
        module.run_for(function, passes, machine)?;
        let is_masked = |call: &Value| {
            matches!(call.intrinsic().as_deref(), Some("masked.load" | "masked.gather"))
        };
        for load in function.instructions().into_iter().filter(is_masked) {
            let kept = workarounds::keep_in_place(&Builder::after(module, load), load);
            load.replace_uses_with(kept);
            kept.set_operand(0, load);
        }
        module.run_for(function, "instcombine<no-verify-fixpoint>,simplifycfg", machine)?;
    }
    Ok(())
}
