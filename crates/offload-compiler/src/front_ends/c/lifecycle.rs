//! Constructors and destructors, which become two kernels of one thread for the runtime to launch.

use offload_core::image::{KernelInfo, KernelTable};

use crate::error::Result;
use crate::llvm::{Builder, Function, Global, Module};
use crate::portable;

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
    destructors.reverse();
    add(module, table, KernelTable::CONSTRUCTORS, "offload__constructors", &constructors);
    add(module, table, KernelTable::DESTRUCTORS, "offload__destructors", &destructors);
    Ok(())
}

/// The functions in one of LLVM's lists, with the lowest number first.
fn by_priority(module: &Module, list: &str) -> Vec<Function> {
    let list = module.variable(list).and_then(Global::initialiser);
    let mut entries = list.map(|list| list.operands()).unwrap_or_default();
    entries.sort_by_key(|entry| entry.member(0).and_then(|priority| priority.as_unsigned()));
    entries.iter().filter_map(|entry| entry.member(1)?.as_function()).collect()
}

fn add(module: &Module, table: &mut KernelTable, name: &str, symbol: &str, all: &[Function]) {
    if all.is_empty() {
        return;
    }
    let mut kernel = KernelInfo::new(name, symbol);
    kernel.block = Some([1; 3]);
    let b = Builder::at_end(module, portable::declare_kernel(module, &kernel).add_block("entry"));
    for &function in all {
        let zeros: Vec<_> = function.params().iter().map(|param| param.ty().zero()).collect();
        b.call(function, &zeros);
    }
    b.ret_void();
    table.kernels.push(kernel);
}
