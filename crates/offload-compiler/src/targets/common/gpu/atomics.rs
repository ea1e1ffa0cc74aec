//! Fitting atomic operations and fences to a GPU's scopes.

use super::Vendor;
use crate::llvm::{Builder, Module, Op, Order};

/// An ordered access becomes a relaxed one between fences, since LLVM drops the ordering of an
/// `atomicrmw` in PTX.
pub(super) fn lower(module: &Module, vendor: &Vendor) {
    let (block, device) = (vendor.block_scope, vendor.device_scope);
    let instructions = module.definitions().into_iter().flat_map(|f| f.instructions());
    for atomic in instructions.filter(|instruction| instruction.is_atomic()) {
        if atomic.op() == Op::Fence {
            atomic.scoped(if atomic.is_for_one_thread() { block } else { device });
            continue;
        }
        let order = atomic.order();
        atomic.relaxed().scoped(device);
        if order.releases() {
            let before = if order == Order::Sequential { order } else { Order::Release };
            Builder::before(module, atomic).fence(before).scoped(device);
        }
        if order.acquires() && atomic.op() != Op::Store {
            Builder::after(module, atomic).fence(Order::Acquire).scoped(device);
        }
    }
}
