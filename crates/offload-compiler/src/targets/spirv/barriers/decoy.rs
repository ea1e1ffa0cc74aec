//! Code that no launch enters, and that keeps a driver's compiler from two mistakes.
//!
//! - PoCL's usual way with barriers, in `WorkitemLoops.cc`, ends the process on some kernels whose barriers are under a
//!   branch. It takes a general one if a loop with a barrier has two ways out, so the decoy is such a loop.
//! - LLVM takes a shared variable that nothing writes to be undefined, and would fold a bounds check on what it holds.
//!   So the decoy writes each.

use super::barrier;
use crate::ir::{self, edit::clear_entry};
use crate::llvm::{Builder, Function, Module, Predicate};
use crate::portable;
use crate::targets::common::gpu::SHARED;

pub(in crate::targets::spirv) fn add(module: &Module, entry: Function) {
    let (mut shared, _) = ir::reach(&[entry]);
    shared.retain(|it| {
        it.0.ty().address_space() == SHARED && !it.0.is_named(portable::DYNAMIC_SHARED)
    });
    if shared.is_empty() && !entry.instructions().iter().any(|call| call.is_call_to(portable::SYNC))
    {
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
    for variable in shared {
        b.store(cx.int(8).zero(), variable.0).set_volatile(true);
    }
    b.ret_void();
}
