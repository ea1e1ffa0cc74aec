//! The accesses of memory that PTX has no plain form of.

use std::collections::HashSet;

use offload_core::image::KernelTable;

use crate::error::Result;
use crate::ir::{self, edit};
use crate::llvm::{Machine, Module, Op, Value};
use crate::portable;
use crate::targets::common::gpu::{GLOBAL, SHARED, Vendor};

/// PTX has no atomic access of a thread's own variables. Where an address may be of one, this asks
/// at run time, and then makes a plain access.
pub(super) fn avoid_local_memory(module: &Module, table: &KernelTable) {
    let kernels = table.kernels.iter().map(|kernel| portable::function_of(module, kernel));
    let buffers: Vec<_> = kernels.flat_map(|kernel| kernel.params()).collect();
    let may_be_local = |origin: Value| origin.as_variable().is_none() && !buffers.contains(&origin);
    let mut local = Vec::new();
    let instructions = module.definitions().into_iter().flat_map(|f| f.instructions());
    for access in instructions.filter(|instruction| instruction.is_atomic()) {
        if let Some(address) = ir::address_of(access)
            && ir::origins(address).into_iter().any(may_be_local)
        {
            edit::expand(module, access, |b| {
                let is_local = b.intrinsic("nvvm.isspacep.local", &[], &[address]);
                let copy = || b.copy(access, |operand| operand);
                let result = |copy: Value| (access.op() != Op::Store).then_some(copy);
                let own = || result(*local.push_mut(copy()));
                edit::usually(b, b.not(is_local), || result(copy()), own)
            });
        }
    }
    portable::make_plain(module, |access| local.contains(&access));
}

/// LLVM updates part of a word with a loop, whose first load is plain and so races with other updates.
/// This makes those loops early, and that load atomic.
pub(super) fn widen_narrow_updates(
    module: &Module,
    machine: &Machine,
    vendor: &Vendor,
) -> Result<()> {
    let instructions = || module.definitions().into_iter().flat_map(|f| f.instructions());
    let is_narrow = |update: Value| {
        matches!(update.op(), Op::AtomicRmw | Op::CmpXchg)
            && module.size_of(update.operand(1).ty()) < 4
    };
    if instructions().any(is_narrow) {
        let loads =
            || instructions().filter(|load| load.op() == Op::Load && load.is_plain_access());
        let own: HashSet<_> = loads().collect();
        module.run("function(atomic-expand)", Some(machine))?;
        for first in loads().filter(|load| !own.contains(load)) {
            first.relaxed().scoped(vendor.device_scope);
        }
    }
    Ok(())
}

/// PTX lets its assembler repeat a plain load, so each [deciding read](portable::races) becomes one
/// that it may not repeat. A relaxed load at the block's scope uses the same caches as a plain one.
pub(super) fn read_once(module: &Module, vendor: &Vendor) {
    let is_not_local = |origin: Value| [GLOBAL, SHARED].contains(&origin.ty().address_space());
    for load in module.definitions().into_iter().flat_map(portable::races::deciding_reads) {
        let (ty, size) = (load.ty(), module.size_of(load.ty()));
        let is_word =
            ty.is_scalar() && module.bits_of(ty) == 8 * size && size <= load.align().min(8);
        if is_word && ir::origins(load.operand(0)).into_iter().all(is_not_local) {
            load.relaxed().scoped(vendor.block_scope);
        } else {
            load.set_volatile(true);
        }
    }
}
