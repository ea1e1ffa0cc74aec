//! Turning a kernel into a function that runs one thread from one pause to the next.
//!
//! The thread's variables, and the values that outlive a pause, move to its frame. A switch at the
//! entry goes to where the thread paused.

use std::mem::offset_of;

use offload_core::abi::PanicRecord;
use offload_core::abi::checked::Thread;
use offload_core::image::KernelInfo;

use super::objects::SharedLayout;
use super::pauses;
use super::sites::Sites;
use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Value};
use crate::portable::{self, LaneOp, Query, Role, parts};
use crate::targets::common::cpu::pauses::{Frame, make_resumable};

/// Replaces a kernel with its [`Resume`](offload_core::abi::checked::Resume) function, and gives the
/// size of a frame.
pub(super) fn build(
    module: &Module,
    kernel: &KernelInfo,
    shared: &SharedLayout,
    sites: &mut Sites<'_>,
) -> u64 {
    let (cx, old) = (module.cx, portable::function_of(module, kernel));
    old.0.set_name("");
    let function = module.add_function(&kernel.symbol, cx.int(32).function(&[cx.ptr()]));
    let (thread, entry, start) = (function.params()[0], function.add_block("entry"), old.entry());
    function.take_body(old);

    let b = Builder::at_end(module, entry);
    let pointer = |offset| b.load(cx.ptr(), b.field(thread, offset));
    let number = |offset| b.load(cx.int(32), b.field(thread, offset));
    let arguments = pointer(offset_of!(Thread, arguments));
    let own = portable::params(kernel).into_iter().map(|(field, role)| match role {
        Role::Value => b.field(arguments, field.offset),
        Role::Input | Role::Output => b.load(cx.ptr(), b.field(arguments, field.offset)),
        Role::Length => b.load(cx.int(64), b.field(arguments, field.offset)),
    });
    let answers = Query::all().map(|query| b.resize(number(answer(query)), cx.int(64), false));
    old.params()
        .into_iter()
        .zip(own.chain(answers))
        .for_each(|(old, new)| old.replace_uses_with(new));
    old.erase();
    let (lane, memory) = (number(offset_of!(Thread, lane)), pointer(offset_of!(Thread, shared)));
    shared.calls.iter().for_each(|&(call, at)| call.replace_with(b.field(memory, at as usize)));

    let mut frame = Frame { start: pointer(offset_of!(Thread, frame)), bytes: 0, align: 1 };
    for instruction in function.instructions() {
        if instruction.op() == Op::Alloca {
            let bytes = module.size_of(instruction.allocated_type());
            let (name, offset) = (instruction.name(), frame.take(bytes, instruction.align()));
            let place = b.field(frame.start, offset);
            instruction.replace_with(place);
            place.set_name(&name);
        } else if LaneOp::of(instruction) == Some(LaneOp::Id) {
            instruction.replace_with(lane);
        }
    }
    let (state, first) = (number(offset_of!(Thread, state)), parts::Sites::Checked.first(&b));
    b.switch(first.map_or(state, |first| b.binary(Op::Sub, state, first)), start);
    end_thread(module, function, thread);

    let pauses = pauses::insert(module, function, thread, sites);
    edit::sort_blocks(function);
    make_resumable(module, function, pauses, &mut frame, |b, site| {
        b.ret(first.map_or(site, |first| b.add(site, first)));
    });
    frame.bytes.next_multiple_of(frame.align)
}

/// Where a [`Thread`] has the answer.
fn answer(query: Query) -> usize {
    match query {
        Query::ThreadId(axis) => offset_of!(Thread, index) + 4 * axis,
        Query::BlockId(axis) => offset_of!(Thread, block_index) + 4 * axis,
        Query::NumThreads(axis) => offset_of!(Thread, block) + 4 * axis,
        Query::NumBlocks(axis) => offset_of!(Thread, grid) + 4 * axis,
        Query::DynamicSharedBytes => offset_of!(Thread, dynamic_shared_bytes),
    }
}

/// Makes each return and each panic give the thread's last state.
fn end_thread(module: &Module, function: Function, thread: Value) {
    for instruction in function.instructions() {
        if instruction.op() == Op::Ret {
            Builder::before(module, instruction).ret(module.cx.i32(Thread::RETURNED));
            instruction.erase();
        } else if instruction.is_call_to(portable::PANIC) {
            let arguments = instruction.arguments();
            let b = edit::end_block_at(module, instruction);
            let record = b.load(b.cx.ptr(), b.field(thread, offset_of!(Thread, panic)));
            let site = parts::Sites::Panic.in_whole(&b, arguments[0]);
            b.store(site, b.field(record, offset_of!(PanicRecord, site)));
            for (index, &value) in arguments[1..].iter().enumerate() {
                b.store(value, b.field(record, offset_of!(PanicRecord, values) + 8 * index));
            }
            b.ret(b.cx.i32(Thread::FAILED));
        }
    }
}
