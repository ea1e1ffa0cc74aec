//! Cutting a huge function into pieces that it calls.
//!
//! Many of LLVM's passes take time that grows with the square of a function's size, or worse. With pieces of a bounded size,
//! it grows with their number. Each piece has one way in, so the function keeps its shape and its barriers.

mod calls;
mod prepare;
mod regions;

use crate::error::Result;
use crate::llvm::{Block, Function, Module, Place, Value};

/// A function of this [`weight`] is cut. No workload has that much.
const HUGE: usize = 20_000;

/// The most weight of a piece, and the least that is worth a call.
const LARGEST: usize = 2_000;
const SMALLEST: usize = 200;

/// What a block and a division count for, beside an instruction. Code generators turn a division into blocks.
const BLOCK: usize = 10;
const DIVISION: usize = 50;

/// Marks a variable that the entry block sets to a constant, and that carries nothing from one turn of a loop to the next
/// unless the loop's first or last block uses it. If a piece has all its other uses, it gets the variable too.
const TRANSIENT: &str = "offload.transient";

pub(crate) fn mark_transient(variable: Value) -> Value {
    variable.set_metadata(TRANSIENT, Some(""), &[]);
    variable
}

fn weight(block: Block) -> usize {
    BLOCK
        + block
            .instructions()
            .into_iter()
            .map(|it| if is_long_division(it) { DIVISION } else { 1 })
            .sum::<usize>()
}

fn is_long_division(instruction: Value) -> bool {
    instruction.op().is_division() && !instruction.operand(1).is_constant()
}

pub(crate) fn is_huge(function: Function) -> bool {
    function.blocks().into_iter().map(weight).sum::<usize>() > HUGE
}

/// Cuts each huge function of a module that has no debug information. `tidy` first does to it what needs the whole.
pub(crate) fn cut_huge(module: &Module, tidy: impl Fn(Function) -> Result<()>) -> Result<()> {
    for function in module.definitions().into_iter().filter(|&function| is_huge(function)) {
        tidy(function)?;
        module.run_on(function, "unreachableblockelim")?;
        if is_huge(function) {
            prepare::function(module, function);
            calls::make(module, function, regions::of(function));
        }
    }
    Ok(())
}

fn helper_of(module: &Module, function: Function, result: Value, params: &[Value]) -> Function {
    let types = Vec::from_iter(params.iter().map(|param| param.ty()));
    let helper =
        module.add_function(&format!("{}.piece", function.name()), result.ty().function(&types));
    helper.global().internalise();
    helper
        .add_attributes(Place::Function, &["noinline", "nounwind"])
        .add_text_attribute("no-builtins", "");
    helper
}
