//! Giving each loop one way in.
//!
//! LLVM's `fix-irreducible` gives a phi the wrong value if its block is one of a loop's entries, and is also reached from
//! a branch that may go to the loop's head. So it is only ever given functions with no phis.

use super::graph::Graph;
use crate::error::Result;
use crate::llvm::{Function, Module};

pub(crate) fn make(module: &Module, function: Function) -> Result<()> {
    if make_in_variables(module, function)? { module.run_on(function, "mem2reg") } else { Ok(()) }
}

/// Says whether anything had to change. If so, the values that pass between blocks are left in variables.
pub(crate) fn make_in_variables(module: &Module, function: Function) -> Result<bool> {
    if Graph::of(function).is_reducible() {
        return Ok(false);
    }
    module
        .run_on(function, "unreachableblockelim,lower-switch,reg2mem,fix-irreducible,dce")
        .map(|()| true)
}
