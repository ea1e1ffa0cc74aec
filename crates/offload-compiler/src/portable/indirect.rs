//! Turning calls through pointers, such as those of `dyn` methods, into choices of direct calls.

use offload_core::image::KernelTable;

use super::function_of;
use crate::ir::{self, edit};
use crate::llvm::{Function, Module, Predicate, Value};
use crate::{Result, rust};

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

/// Only formatting calls the formatters, which a panic's message merely names.
fn may_call(call: Value, target: Function) -> bool {
    let is_formatting = || {
        let is_in_fmt = |name: &str| name.starts_with("core::fmt::") || name.ends_with("::fmt");
        call.frames().first().is_none_or(|frame| is_in_fmt(&frame.function))
    };
    target.signature() == call.called_type() && (!rust::is_formatter(target) || is_formatting())
}

/// The calls through pointers that kernels can make, and the functions that those may reach.
fn find(kernels: &[Function]) -> (Vec<Value>, Vec<Function>) {
    let is_indirect = |call: &Value| {
        call.called().is_some_and(|to| to.as_function().is_none() && to.as_assembly().is_none())
    };
    let (taken, mut targets) = (ir::reach(kernels).1, Vec::new());
    loop {
        let live = ir::reachable(&[kernels, &targets].concat());
        let calls: Vec<_> =
            live.iter().flat_map(|f| f.instructions()).filter(is_indirect).collect();
        let is_called = |&target: &Function| calls.iter().any(|&call| may_call(call, target));
        let more: Vec<_> = taken.iter().copied().filter(is_called).collect();
        if more.len() == targets.len() {
            return (calls, targets);
        }
        targets = more;
    }
}

/// Says whether there were any such calls.
pub(super) fn make_direct(module: &Module, kernels: &[Function]) -> bool {
    let (calls, targets) = find(kernels);
    if calls.is_empty() {
        return false;
    }
    number(module, CALLED, &targets);
    for call in calls {
        edit::expand(module, call, |b| {
            let (after, mut results) = (b.new_block(""), Vec::new());
            let fits = |&(_, &target): &(usize, &Function)| may_call(call, target);
            for (index, &target) in targets.iter().enumerate().filter(fits) {
                let (yes, no) = (b.new_block(""), b.new_block(""));
                let is_this =
                    b.compare(Predicate::Eq, call.called()?, address(module, CALLED, index));
                b.branch(is_this, yes, no);
                b.move_to(yes);
                results.push((b.call(target, &call.arguments()), yes));
                b.jump(after);
                b.move_to(no);
            }
            b.unreachable();
            b.move_to(after);
            let is_used = !results.is_empty() && !call.users().is_empty();
            is_used.then(|| b.phi(call.ty(), &results))
        });
    }
    true
}
