//! Products on a target's matrix units.
//!
//! A kernel calls these only where its [questions](super::questions) say that there is such a unit, and lays its
//! fragments out for that one (`offload-kernel/src/tile/units.rs`).

use super::inline;
use crate::error::Result;
use crate::llvm::{Function, Module, Place};

/// Starts the names of the `void (ptr left, ptr right, ptr sums)` functions, which end in a factor's type. Each
/// pointer is to a lane's eight words.
const MULTIPLY: &str = "__offload_multiply_";

/// Start the names of LLVM's intrinsics that targets define them with.
const INSTRUCTIONS: [&str; 3] = ["nvvm.mma.", "amdgcn.mfma.", "amdgcn.wmma."];

pub(super) fn is_product(function: Function) -> bool {
    function.name().starts_with(MULTIPLY)
}

pub(super) fn is_instruction(intrinsic: &str) -> bool {
    INSTRUCTIONS.iter().any(|start| intrinsic.starts_with(start))
}

/// Inlines a target's `definitions`, so that fragments are in registers before any loop is looked at.
pub(super) fn define(module: &Module, definitions: &[&str]) -> Result<()> {
    let products = || module.functions().into_iter().filter(|&function| is_product(function));
    if products().next().is_none() {
        return Ok(());
    }
    module.link_text(&definitions.concat())?;
    for function in products().filter(|function| function.has_body()) {
        function.global().internalise();
        function.add_attributes(Place::Function, &["alwaysinline"]);
    }
    // LLVM does not know that NVIDIA's need all of a warp.
    for function in module.functions() {
        if function.intrinsic().is_some_and(|name| is_instruction(&name)) {
            function.add_attributes(Place::Function, &["convergent"]);
        }
    }
    module.run(&format!("always-inline,{},globaldce", inline::TIDY), None)
}
