//! The approximate float functions, which are instructions on a GPU.
//!
//! In the portable form each is a call of a `float (float)` function, whose body is for the host.

use crate::error::Result;
use crate::llvm::{Function, Module, Place};

/// The start of their symbols, which end in their names in `offload_kernel::fast`.
const PORTABLE: &str = "__offload_fast_";

/// The start of the symbols of a vendor's definitions.
const VENDOR: &str = "__gpu_fast_";

fn functions(module: &Module) -> impl Iterator<Item = Function> {
    module.definitions().into_iter().filter(|function| function.name().starts_with(PORTABLE))
}

/// Keeps them from being inlined before the target is known.
pub(crate) fn keep_as_calls(module: &Module) {
    for function in functions(module) {
        function.add_attributes(Place::Function, &["noinline", "speculatable"]);
    }
}

pub(crate) fn inline_own_bodies(module: &Module) -> Result<()> {
    for function in functions(module) {
        function.remove_attributes(&["noinline"]);
        function.add_attributes(Place::Function, &["alwaysinline"]);
    }
    module.run("always-inline", None)
}

/// Calls a vendor's `definitions` in their place, and marks those for inlining.
pub(crate) fn lower_for_gpu(module: &Module, definitions: &str) -> Result<()> {
    let mut names = Vec::new();
    for function in functions(module) {
        let name = function.name().replace(PORTABLE, VENDOR);
        function.0.replace_uses_with(module.declare(&name, function.signature()).0);
        function.erase();
        names.push(name);
    }
    module.link_text(definitions)?;
    for function in names.iter().filter_map(|name| module.function(name)) {
        function.global().internalise();
        function.add_attributes(Place::Function, &["alwaysinline"]);
    }
    Ok(())
}
