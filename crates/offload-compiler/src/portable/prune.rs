//! Dropping what kernels do not reach, and what ties the rest to the host.

use crate::error::Result;
use crate::llvm::{Module, Place};

/// Keeps the functions and variables whose symbols `is_root` accepts, and what they reach.
pub(crate) fn keep_only(module: &Module, is_root: impl Fn(&str) -> bool) -> Result<()> {
    module.clear_assembly();
    for variable in module.variables() {
        if variable.0.name().starts_with("llvm.") {
            variable.erase_variable();
        } else if is_root(&variable.0.name()) {
            variable.export();
        } else if !variable.is_declaration() {
            variable.internalise();
        }
    }
    for alias in module.aliases() {
        if !is_root(&alias.0.name()) {
            alias.0.replace_uses_with(alias.aliasee());
            alias.internalise();
        }
    }
    for function in module.definitions() {
        if is_root(&function.name()) {
            function.global().export();
        } else {
            function.global().internalise();
        }
    }
    module.run("globaldce,function(lower-invoke,unreachableblockelim)", None)?;
    for function in module.definitions() {
        function.clear_personality();
        function.remove_text_attributes();
        function.remove_attributes(&[
            "noinline",
            "alwaysinline",
            "optnone",
            "optsize",
            "minsize",
            "uwtable",
            "nonlazybind",
        ]);
        function.add_attributes(Place::Function, &["nounwind"]);
        // No device has a C library for LLVM to turn loops into calls of.
        function.add_text_attribute("no-builtins", "");
        for call in function.instructions().into_iter().filter(|call| call.called().is_some()) {
            ["noinline", "optnone"].into_iter().for_each(|name| call.remove_call_attribute(name));
        }
    }
    module.run("globaldce", None)
}
