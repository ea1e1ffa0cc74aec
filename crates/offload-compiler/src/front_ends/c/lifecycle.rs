//! Finding the constructors and destructors.

use offload_core::image::KernelTable;

use crate::error::Result;
use crate::front_ends::common::lifecycle;
use crate::llvm::{Function, Global, Module};

/// What a C++ object's initialiser calls, to have its destructor run.
const REGISTER: &str = "__cxa_atexit";

/// Defined in `registered.ll`.
const RUN_REGISTERED: &str = "__offload_run_registered";

pub(super) fn add_kernels(module: &Module, table: &mut KernelTable) -> Result<()> {
    let constructors = by_priority(module, "llvm.global_ctors");
    let mut destructors = by_priority(module, "llvm.global_dtors");
    let objects = module.calls_to(REGISTER).len();
    if objects > 0 {
        module.link_text(&include_str!("registered.ll").replace("COUNT", &objects.to_string()))?;
        destructors.extend(module.function(RUN_REGISTERED));
    }
    if let Some(handle) = module.variable("__dso_handle") {
        handle.0.replace_uses_with(module.cx.ptr().zero());
    }
    lifecycle::add_kernels(module, table, &constructors, destructors);
    Ok(())
}

/// The functions in one of LLVM's lists, with the lowest number first.
fn by_priority(module: &Module, list: &str) -> Vec<Function> {
    let list = module.variable(list).and_then(Global::initialiser);
    let mut entries = list.map(|list| list.operands()).unwrap_or_default();
    entries.sort_by_key(|entry| entry.member(0).and_then(|priority| priority.as_unsigned()));
    entries.iter().filter_map(|entry| entry.member(1)?.as_function()).collect()
}
