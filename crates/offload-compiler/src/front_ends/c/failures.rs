//! What C does in place of a panic: `assert`, `abort`, a trap, and a division that would end the
//! host's process.

use offload_core::image::{KernelTable, PanicSite, Piece};

use crate::error::Result;
use crate::ir::{constant, edit};
use crate::llvm::{Builder, Function, Module, Op, Place, Predicate, Value};
use crate::portable;

/// `void (i32 site)`: stands for a panic until the maths library's own have their sites.
const FAIL: &str = "__offload_fail";

/// Gives each failure its site in `table`.
pub(super) fn number(module: &Module, table: &mut KernelTable) {
    let fail = module.declare(FAIL, module.cx.void().function(&[module.cx.int(32)]));
    fail.add_attributes(Place::Function, &["noreturn", "cold", "nounwind"]);
    for instruction in module.definitions().into_iter().flat_map(Function::instructions) {
        let mut fail = |b: &Builder<'_>, site: PanicSite| {
            table.panic_sites.push(site);
            b.call(fail, &[b.cx.i32(table.panic_sites.len() as u32 - 1)]);
            b.unreachable();
        };
        if let Some(message) = message(module, instruction) {
            let site = site(instruction, &message);
            fail(&edit::end_block_at(module, instruction), site);
        } else if may_trap(instruction) {
            edit::expand(module, instruction, |b| {
                for (happens, message) in faults(b, instruction) {
                    let (failed, fine) = (b.new_block("failed"), b.new_block(""));
                    edit::expect(b.branch(happens, failed, fine), false);
                    b.move_to(failed);
                    fail(b, site(instruction, message));
                    b.move_to(fine);
                }
                Some(b.copy(instruction, |operand| operand))
            });
        }
    }
}

/// Turns the numbered failures into panics.
pub(super) fn raise(module: &Module) -> Result<()> {
    for call in module.calls_to(FAIL) {
        let site = call.operand(0);
        portable::panic(&edit::end_block_at(module, call), site, &[]);
    }
    module.run("function(unreachableblockelim)", None)
}

fn message(module: &Module, call: Value) -> Option<String> {
    let callee = call.callee().filter(|callee| !callee.has_body())?;
    Some(match callee.name().as_str() {
        "__offload_assert_fail" => {
            format!("assertion failed: {}", constant::c_text(module, call.operand(0))?)
        }
        "abort" => "aborted".into(),
        "llvm.trap" | "llvm.debugtrap" | "llvm.ubsantrap" => "trapped".into(),
        // A virtual destructor has a form that ends in one of these. Nothing can have called `new`.
        name if name.starts_with("_Zdl") || name.starts_with("_Zda") => "called `delete`".into(),
        _ => return None,
    })
}

fn site(instruction: Value, message: &str) -> PanicSite {
    let message = vec![Piece::Text(message.into())];
    let Some(frame) = instruction.frames().into_iter().next() else {
        return PanicSite::new("<unknown>", 0, 0, message);
    };
    PanicSite::new(frame.file, frame.line, frame.column, message)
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
