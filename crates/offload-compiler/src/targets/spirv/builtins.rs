//! Answering a thread's queries from OpenCL's built-in variables.

use offload_core::abi::spirv::LANES;
use offload_core::image::KernelInfo;
use rspirv::spirv::BuiltIn;

use crate::llvm::{Builder, Function, Module, Op, Place, Value};
use crate::portable::{LaneOp, Query};

/// `i64 (i32 number, i32 axis)`: one axis of a built-in variable.
const READ: &str = "__spirv_builtin";

fn read(b: &Builder<'_>, builtin: BuiltIn, axis: usize) -> Value {
    let function = b.module.declare(READ, b.cx.int(64).function(&[b.cx.int(32); 2]));
    function.set_pure().add_attributes(Place::Function, &["speculatable"]);
    b.call(function, &[b.cx.i32(builtin as u32), b.cx.i32(axis as u32)])
}

/// The variable and the axis that an instruction reads.
pub(super) fn read_by(call: Value) -> Option<(BuiltIn, u32)> {
    let number = |index| call.operand(index).as_unsigned().map(|number| number as u32);
    call.is_call_to(READ).then(|| BuiltIn::from_u32(number(0)?).zip(number(1)))?
}

/// Whether an instruction reads what differs between the threads of a block.
pub(super) fn is_thread_index(call: Value) -> bool {
    matches!(read_by(call), Some((BuiltIn::LocalInvocationId, _)))
}

/// The thread's number in its block, and how many threads that has.
pub(super) fn thread_and_count(b: &Builder<'_>) -> (Value, Value) {
    (0..3).fold((b.cx.i64(0), b.cx.i64(1)), |(thread, count), axis| {
        let before = b.mul(read(b, BuiltIn::LocalInvocationId, axis), count);
        (b.add(thread, before), b.mul(count, read(b, BuiltIn::WorkgroupSize, axis)))
    })
}

/// Replaces the queries in an entry point.
pub(super) fn answer(module: &Module, kernel: &KernelInfo, entry: Function, is_flat: bool) {
    let b = Builder::at_start(module, entry.entry());
    let shape = entry.params().pop().expect("the shape is the last parameter");
    let size = |axis: usize| match kernel.block {
        Some(block) => b.cx.i64(block[axis].into()),
        None if is_flat => {
            let bits = b.binary(Op::LShr, shape, b.cx.i64(32 + 10 * axis as u64));
            b.add(b.and(bits, b.cx.i64(1023)), b.cx.i64(1))
        }
        None => read(&b, BuiltIn::WorkgroupSize, axis),
    };
    let divide = |op, left, right| {
        let [left, right] = [left, right].map(|it| b.resize(it, b.cx.int(32), false));
        b.resize(b.binary(op, left, right), b.cx.int(64), false)
    };
    let thread_index = |axis: usize| {
        let is_one_row = kernel.block.is_some_and(|[_, y, z]| y * z == 1);
        if !is_flat || is_one_row {
            return read(&b, BuiltIn::LocalInvocationId, axis);
        }
        let thread = read(&b, BuiltIn::LocalInvocationId, 0);
        divide(
            Op::URem,
            (0..axis).fold(thread, |rest, lower| divide(Op::UDiv, rest, size(lower))),
            size(axis),
        )
    };
    let replace = |name: &str, find: &dyn Fn() -> Value| {
        let mut calls = module.calls_to(name);
        calls.retain(|call| call.block().function() == entry);
        let Some(answer) = calls.first().map(|_| find()) else { return };
        let narrow = b.resize(answer, b.cx.int(32), false);
        for call in calls {
            // A driver would not know that it fits, and so not see that neighbours have neighbouring indices.
            let widened =
                call.users().into_iter().filter(|it| it.op() == Op::ZExt && it.ty() == answer.ty());
            widened.for_each(|user| user.replace_with(answer));
            call.replace_with(narrow);
        }
    };
    for query in Query::all() {
        replace(&query.intrinsic(), &|| match query {
            Query::ThreadId(axis) => thread_index(axis),
            Query::BlockId(axis) => read(&b, BuiltIn::WorkgroupId, axis),
            Query::NumThreads(axis) => size(axis),
            Query::NumBlocks(axis) => read(&b, BuiltIn::NumWorkgroups, axis),
            Query::DynamicSharedBytes => b.and(shape, b.cx.i64(u32::MAX.into())),
        });
    }
    replace(LaneOp::Id.intrinsic(), &|| {
        let thread =
            if is_flat { read(&b, BuiltIn::LocalInvocationId, 0) } else { thread_and_count(&b).0 };
        b.and(thread, b.cx.i64((LANES - 1).into()))
    });
}
