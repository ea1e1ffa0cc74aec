//! Giving the lanes of a loop one counter, where they start at different places and take the same steps.
//!
//! What is known about their starts, such as that they are neighbours, then needs no test in each turn.

use super::survey;
use crate::error::Result;
use crate::ir::graph::Graph;
use crate::ir::nest::{self, Nest};
use crate::ir::{edit, latches};
use crate::llvm::{Builder, Function, Module, Op};

pub(super) fn share(module: &Module, function: Function, columns: u32) -> Result<()> {
    if !Graph::of(function).has_loop() {
        return Ok(());
    }
    latches::merge(module, function);
    module.run_on(function, nest::FORM)?;
    let Some(nest) = Nest::of(function) else { return Ok(()) };
    let divergence = survey::along_row(function, columns);
    for own in nest.loops() {
        let b = Builder::before(module, own.before.terminator());
        for phi in own.header.phis().into_iter().filter(|&phi| divergence.shape(phi).needs_vector())
        {
            let mut shared = |value| divergence.is_uniform(value).then_some(value);
            let Some(step) = own.step(&b, phi, &mut shared) else { continue };
            let gone = Builder::at_start(module, own.header)
                .phi(step.ty(), &[(step.ty().zero(), own.before)]);
            gone.add_incoming(
                Builder::before(module, own.latch.terminator()).add(gone, step),
                own.latch,
            );
            let start = own.header.instructions().into_iter().find(|it| it.op() != Op::Phi);
            let here = Builder::before(module, start.expect("a block ends in a branch"));
            phi.replace_with(edit::advance(&here, phi.incoming_from(own.before), gone));
        }
    }
    module.run_on(function, "adce")
}
