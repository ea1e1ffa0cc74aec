//! Turning calls through pointers, such as those of `dyn` methods, into choices of direct calls.

use crate::ir::{self, edit};
use crate::llvm::{Function, Module, Predicate, Value};

/// The first of the made-up addresses that functions are given.
const FIRST_ADDRESS: u64 = 0x1000;

/// Says whether there were any such calls.
///
/// Each function whose address is taken gets a number in place of that address, so tables of
/// methods become plain data.
pub(super) fn make_direct(module: &Module, kernels: &[Function]) -> bool {
    let (reached, targets) = ir::reach(kernels);
    let functions: Vec<_> = reached.iter().filter_map(|global| global.0.as_function()).collect();
    let is_indirect = |call: &Value| {
        call.called().is_some_and(|to| to.as_function().is_none() && to.as_assembly().is_none())
    };
    let calls: Vec<_> =
        functions.iter().flat_map(|f| f.instructions()).filter(is_indirect).collect();
    if calls.is_empty() {
        return false;
    }
    let address = |index: usize| module.cx.i64(FIRST_ADDRESS + 16 * index as u64).as_address();
    for (index, target) in targets.iter().enumerate() {
        let direct = target.calls();
        target.0.replace_uses_with(address(index));
        for call in direct {
            call.set_operand(call.operands().len() - 1, target.0);
        }
    }
    for call in calls {
        edit::expand(module, call, |b| {
            let (after, mut results) = (b.new_block(""), Vec::new());
            let fits = |(_, target): &(usize, &Function)| target.signature() == call.called_type();
            for (index, &target) in targets.iter().enumerate().filter(fits) {
                let (yes, no) = (b.new_block(""), b.new_block(""));
                b.branch(b.compare(Predicate::Eq, call.called()?, address(index)), yes, no);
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
