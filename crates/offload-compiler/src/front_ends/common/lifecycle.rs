//! Constructors and destructors, as two kernels of one thread for the runtime to launch.

use offload_core::image::{KernelInfo, KernelTable};

use crate::llvm::{Builder, Function, Module};
use crate::portable;

/// Both lists have the lowest priority number first. Destructors run in reverse.
pub(crate) fn add_kernels(
    module: &Module,
    table: &mut KernelTable,
    constructors: &[Function],
    mut destructors: Vec<Function>,
) {
    destructors.reverse();
    add(module, table, KernelTable::CONSTRUCTORS, "offload__constructors", constructors);
    add(module, table, KernelTable::DESTRUCTORS, "offload__destructors", &destructors);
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
