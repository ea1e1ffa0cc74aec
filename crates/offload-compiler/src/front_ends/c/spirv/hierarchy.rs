//! The start of a kernel of `parallel_for_work_group`, in which the checked device would find faults that are DPC++'s.
//!
//! Every work-item writes the same copy of the arguments to local memory, which is a race. And the first work-item's variables
//! reach the others through local memory, set or not. So the first alone writes the one, and clears the other.

use std::collections::BTreeSet;

use super::groups::sync;
use super::places;
use crate::front_ends::common::pinned::{self, SharedVariable};
use crate::ir::{self, edit};
use crate::llvm::{Block, Builder, Function, Module, Op, Predicate, Value};

/// DPC++'s names for those variables.
const ARGUMENTS: &str = "__SYCLKernel";
const SHADOWS: [&str; 2] = ["WGCopy", "ArgShadow"];

pub(super) fn start_once(module: &Module, kernel: Function, shared: &[SharedVariable]) {
    let number = |call: Value| {
        pinned::is_shared(call).then(|| call.operand(0).as_unsigned())?.map(|it| it as usize)
    };
    let start = edit::clear_entry(module, kernel);
    let is_shadow = |&number: &usize| SHADOWS.contains(&&*shared[number].name);
    for shadow in
        BTreeSet::from_iter(kernel.instructions().into_iter().filter_map(number).filter(is_shadow))
    {
        let b = Builder::at_start(module, start);
        b.store(
            b.cx.bytes(shared[shadow].bytes.unwrap_or(0)).zero(),
            pinned::ask_for_shared(&b, shadow as u32),
        );
    }
    let is_dpcpps =
        |origin| number(origin).is_some_and(|it| is_shadow(&it) || shared[it].name == ARGUMENTS);
    write_once(module, start, |pointer| ir::origins(pointer).into_iter().any(is_dpcpps));
}

/// Leaves a block's writes of some memory to the first thread, with barriers between them and all reads.
fn write_once(module: &Module, block: Block, is_in_it: impl Fn(Value) -> bool) {
    let mut last_wrote = None;
    for instruction in block.instructions() {
        let (written, read) = match (instruction.op(), instruction.intrinsic().as_deref()) {
            (Op::Store, _) => (Some(instruction.operand(1)), None),
            (Op::Load, _) => (None, Some(instruction.operand(0))),
            (_, Some("memcpy" | "memmove")) => {
                (Some(instruction.operand(0)), Some(instruction.operand(1)))
            }
            (_, Some("memset")) => (Some(instruction.operand(0)), None),
            _ => (None, None),
        };
        let writes = written.is_some_and(&is_in_it);
        let may_read = read.is_some_and(&is_in_it) || instruction.next().is_none();
        if (writes || may_read) && last_wrote.replace(writes) == Some(!writes) {
            sync(&Builder::before(module, instruction));
        }
        if writes {
            edit::expand(module, instruction, |b| {
                let is_first = b.compare(Predicate::Eq, places::number(b), b.cx.i32(0));
                edit::when(b, is_first, || _ = b.copy(instruction, |operand| operand));
                None
            });
        }
    }
}
