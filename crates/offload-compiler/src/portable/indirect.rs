//! Turning calls through pointers, such as those of `dyn` methods, into choices of direct calls.

use offload_core::image::KernelTable;

use super::{FOREIGN, UNKNOWN_CALLEE, function_of};
use crate::error::Result;
use crate::ir::{self, edit};
use crate::llvm::{Function, Module, Place, Predicate, Value};

/// The first of the made-up addresses that functions are given, if they may be called and if not.
const CALLED: u64 = 0x1000;
const UNCALLED: u64 = 0x4000_0000;

fn address(module: &Module, first: u64, index: usize) -> Value {
    module.cx.i64(first + 16 * index as u64).as_address()
}

/// Puts a number in the place of each function's address, so tables of methods become plain data.
fn number(module: &Module, first: u64, functions: &[Function]) {
    for (index, function) in functions.iter().enumerate() {
        let direct = function.calls();
        function.0.replace_uses_with(address(module, first, index));
        for call in direct {
            call.set_operand(call.operands().len() - 1, function.0);
        }
    }
}

/// Drops the functions whose address is taken, but never called through.
pub(crate) fn number_the_rest(module: &Module, table: &KernelTable) -> Result<()> {
    let kernels: Vec<_> = table.kernels.iter().map(|kernel| function_of(module, kernel)).collect();
    number(module, UNCALLED, &ir::reach(&kernels).1);
    module.run("globaldce", None)
}

/// What a front end knows of whether a call through a pointer can reach a function of the right type.
pub(crate) type MayCall = fn(call: Value, target: Function) -> bool;

fn fits(call: Value, target: Function, may_call: MayCall) -> bool {
    target.signature() == call.called_type() && may_call(call, target)
}

/// The calls through pointers that kernels can make, and the functions that those may reach.
fn find(kernels: &[Function], may_call: MayCall) -> (Vec<Value>, Vec<Function>) {
    let is_indirect = |call: &Value| {
        call.called().is_some_and(|to| to.as_function().is_none() && to.as_assembly().is_none())
    };
    let (taken, mut targets) = (ir::reach(kernels).1, Vec::new());
    loop {
        let live = ir::reachable(&[kernels, &targets].concat());
        let calls: Vec<_> =
            live.iter().flat_map(|f| f.instructions()).filter(is_indirect).collect();
        let is_called = |&target: &Function| calls.iter().any(|&call| fits(call, target, may_call));
        let more: Vec<_> = taken.iter().copied().filter(is_called).collect();
        if more.len() == targets.len() {
            return (calls, targets);
        }
        targets = more;
    }
}

/// Says whether there were any such calls.
pub(super) fn make_direct(module: &Module, kernels: &[Function], may_call: MayCall) -> bool {
    let (calls, targets) = find(kernels, may_call);
    if calls.is_empty() {
        return false;
    }
    number(module, CALLED, &targets);
    for call in calls {
        edit::detach_records(module, call);
        edit::expand(module, call, |b| {
            let (after, mut results) = (b.new_block(""), Vec::new());
            let is_possible = |&(_, &target): &(usize, &Function)| fits(call, target, may_call);
            for (index, &target) in targets.iter().enumerate().filter(is_possible) {
                let (yes, no) = (b.new_block(""), b.new_block(""));
                let is_this =
                    b.compare(Predicate::Eq, call.called()?, address(module, CALLED, index));
                b.branch(is_this, yes, no);
                b.move_to(yes);
                results.push((b.call(target, &call.arguments()), yes));
                b.jump(after);
                b.move_to(no);
            }
            if module.has_flag(FOREIGN) {
                let fail = module.declare(UNKNOWN_CALLEE, b.cx.void().function(&[]));
                b.call(
                    fail.add_attributes(Place::Function, &["noreturn", "cold", "nounwind"]),
                    &[],
                );
            }
            b.unreachable();
            b.move_to(after);
            let is_used = !results.is_empty() && !call.users().is_empty();
            is_used.then(|| b.phi(call.ty(), &results))
        });
    }
    true
}
