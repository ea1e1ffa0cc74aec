//! Panics on a GPU, which fill in a record and return. A trap would lose the device.

use std::mem::offset_of;

use offload_core::abi::PanicRecord;
use offload_core::image::KernelInfo;

use super::Vendor;
use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Place, Type, Value};
use crate::portable;
use crate::portable::parts::Sites;

/// Defined in `report.ll`.
pub(super) const CLAIM: &str = "__offload_claim";
pub(super) const PUBLISH: &str = "__offload_publish";

pub(super) fn lower(module: &Module, kernel: &KernelInfo, entry: Function, vendor: &Vendor) {
    let mut panics = entry.instructions();
    panics.retain(|call| call.is_call_to(portable::PANIC));
    let Some(first) = panics.first() else { return };
    let params = entry.params();
    let &[record, submission, tag, _dynamic_shared_bytes] =
        params.last_chunk().expect("a `PanicSink` ends the parameters");

    let is_volatile = vendor.report.is_volatile;
    let [publish, done] = ["publish", ""].map(|name| entry.add_block(name));
    let b = Builder::at_end(module, publish);
    if let Some(first) = Sites::Panic.first(&b) {
        let place = b.field(record, offset_of!(PanicRecord, site));
        let own = b.load(first.ty(), place);
        own.set_volatile(is_volatile);
        b.store(b.add(own, first), place).set_volatile(is_volatile);
    }
    call(&b, PUBLISH, b.cx.void(), &[record, submission, tag]);
    b.jump(done);
    b.move_to(done);
    portable::panic_flag::raise(&b, kernel, &params);
    b.ret_void();
    let claim = |b: &Builder<'_>, arguments: &[Value]| {
        let (&site, values) = arguments.split_first().expect("a panic has a site");
        let (is_first, write) = (call(b, CLAIM, b.cx.int(1), &[record]), b.new_block(""));
        edit::expect(
            b.branch(is_first.add_call_attribute(Place::Function, "cold", 0), write, done),
            false,
        );
        b.move_to(write);
        let places = (0..).map(|index| offset_of!(PanicRecord, values) + 8 * index);
        let fields = [(site, offset_of!(PanicRecord, site))]
            .into_iter()
            .chain(values.iter().copied().zip(places));
        for (value, offset) in fields.filter(|(value, _)| !value.is_undefined()) {
            b.store(value, b.field(record, offset)).set_volatile(is_volatile);
        }
        b.jump(publish);
    };

    if vendor.claims_at_each_panic {
        for panic in panics {
            let arguments = panic.arguments();
            claim(&edit::end_block_at(module, panic), &arguments);
        }
        return;
    }
    b.move_to(entry.add_block("panic"));
    let phis = Vec::from_iter(first.arguments().iter().map(|value| b.phi(value.ty(), &[])));
    for panic in panics {
        phis.iter()
            .zip(panic.arguments())
            .for_each(|(phi, value)| phi.add_incoming(value, panic.block()));
        edit::end_block_at(module, panic).jump(b.block());
    }
    claim(&b, &phis);
}

fn call(b: &Builder<'_>, name: &str, returned: Type, arguments: &[Value]) -> Value {
    let types = Vec::from_iter(arguments.iter().map(|value| value.ty()));
    b.call(b.module.declare(name, returned.function(&types)), arguments)
}

/// Comes once the definitions are linked.
pub(super) fn scope_claim(module: &Module, vendor: &Vendor) {
    let Some((claim, scope)) = module.function(CLAIM).zip(vendor.report.claim_scope) else {
        return;
    };
    for swap in claim.instructions().into_iter().filter(|it| it.op() == Op::CmpXchg) {
        swap.scoped(scope);
    }
}
