//! What C does in place of a panic: `assert`, `abort`, a trap, and a division that would end the
//! host's process.

use offload_core::image::KernelTable;

use crate::front_ends::common::failures::fail;
use crate::front_ends::common::names;
use crate::ir::{constant, edit};
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};

/// Gives each failure of these functions its site in `table`.
pub(super) fn number(module: &Module, functions: Vec<Function>, table: &mut KernelTable) {
    for instruction in functions.into_iter().flat_map(Function::instructions) {
        if let Some(message) = message(module, instruction) {
            fail(&edit::end_block_at(module, instruction), table, &message);
        } else if may_trap(instruction) {
            edit::expand(module, instruction, |b| {
                for (happens, message) in faults(b, instruction) {
                    let (failed, fine) = (b.new_block("failed"), b.new_block(""));
                    edit::expect(b.branch(happens, failed, fine), false);
                    b.move_to(failed);
                    fail(b, table, message);
                    b.move_to(fine);
                }
                Some(b.copy(instruction, |operand| operand))
            });
        }
    }
}

fn message(module: &Module, call: Value) -> Option<String> {
    let callee = call.callee().filter(|callee| !callee.has_body())?;
    Some(match callee.name().as_str() {
        // The second is the GNU C library's.
        "__offload_assert_fail" | "__assert_fail" => {
            format!("assertion failed: {}", constant::c_text(module, call.operand(0))?)
        }
        "abort" => "aborted".into(),
        "exit" => "called `exit`".into(),
        "_FortranAStopStatement" | "_FortranAStopStatementText" => "ran `stop`".into(),
        name if name.starts_with("_ZSt21__glibcxx_assert_fail") => {
            let condition = constant::c_text(module, *call.arguments().last()?);
            format!("assertion failed: {}", condition.unwrap_or("one of the C++ library's".into()))
        }
        name if name.starts_with("_ZSt") && name.contains("__throw_") => {
            format!("called `{}`, and a device has no exceptions", names::readable(name))
        }
        "llvm.trap" | "llvm.debugtrap" | "llvm.ubsantrap" => "trapped".into(),
        // A virtual destructor has a form that ends in one of these. Nothing can have called `new`.
        name if name.starts_with("_Zdl") || name.starts_with("_Zda") => "called `delete`".into(),
        _ => return None,
    })
}

fn may_trap(division: Value) -> bool {
    division.op().is_division()
        && division.ty().int_bits().is_some_and(|bits| bits <= 128)
        && matches!(division.operand(1).as_signed(), None | Some(0 | -1))
}

fn faults(b: &Builder<'_>, division: Value) -> Vec<(Value, &'static str)> {
    let (ty, dividend, divisor) = (division.ty(), division.operand(0), division.operand(1));
    let is = |value, wanted| b.compare(Predicate::Eq, value, wanted);
    let mut faults = vec![(is(divisor, ty.zero()), "division by zero")];
    if let (Op::SDiv | Op::SRem, Some(bits)) = (division.op(), ty.int_bits()) {
        let least = ty.wide_constant(-1 << (bits - 1));
        let overflows = b.and(is(divisor, ty.constant(-1)), is(dividend, least));
        faults.push((overflows, "division overflows"));
    }
    faults
}
