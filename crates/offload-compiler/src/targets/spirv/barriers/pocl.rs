//! Keeping PoCL from its usual way with barriers.
//!
//! That way, in `WorkitemLoops.cc`, ends the process on some kernels whose barriers are under a branch. PoCL takes a
//! general one if a loop with a barrier has two ways out. So a kernel gets such a loop, which no launch enters.

use super::barrier;
use crate::ir::edit::clear_entry;
use crate::llvm::{Builder, Function, Module, Predicate};
use crate::portable;

pub(in crate::targets::spirv) fn add_decoy(module: &Module, entry: Function) {
    if !entry.instructions().iter().any(|call| call.is_call_to(portable::SYNC)) {
        return;
    }
    let (cx, start) = (module.cx, clear_entry(module, entry));
    let shape = entry.params().pop().expect("the shape is the last parameter");
    let [first, second, end] = [(); 3].map(|()| entry.add_block(""));
    entry.entry().terminator().erase();
    let b = Builder::at_end(module, entry.entry());
    b.branch(b.compare(Predicate::Slt, shape, cx.i64(0)), first, start);

    b.move_to(first);
    let count = b.phi(shape.ty(), &[(shape, entry.entry())]);
    barrier(&b);
    b.branch(b.compare(Predicate::Eq, count, cx.i64(0)), end, second);
    b.move_to(second);
    barrier(&b);
    count.add_incoming(b.add(count, shape), second);
    b.branch(b.compare(Predicate::Eq, count, cx.i64(1)), end, first);
    b.move_to(end);
    b.ret_void();
}
