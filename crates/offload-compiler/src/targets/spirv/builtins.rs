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

/// The thread's index along the first axis of its work-group.
pub(super) fn place_in_row(b: &Builder<'_>) -> Value {
    read(b, BuiltIn::LocalInvocationId, 0)
}

pub(super) fn is_place_in_row(call: Value) -> bool {
    read_by(call) == Some((BuiltIn::LocalInvocationId, 0))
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
    let shape = entry.params().pop().expect("the shape is the last parameter");
    let block = Block { declared: kernel.block, shape, is_flat };
    for query in Query::all() {
        replace(module, entry, &query.intrinsic(), |b| match query {
            Query::ThreadId(axis) => block.thread_index(b, axis),
            Query::BlockId(axis) => read(b, BuiltIn::WorkgroupId, axis),
            Query::NumThreads(axis) => block.size(b, axis),
            Query::NumBlocks(axis) => read(b, BuiltIn::NumWorkgroups, axis),
            Query::DynamicSharedBytes => b.and(shape, b.cx.i64(u32::MAX.into())),
        });
    }
    replace(module, entry, LaneOp::Id.intrinsic(), |b| {
        let thread =
            if is_flat { read(b, BuiltIn::LocalInvocationId, 0) } else { thread_and_count(b).0 };
        b.and(thread, b.cx.i64((LANES - 1).into()))
    });
}

/// `find` gives as an `i64` what the function `name` does as an `i32`.
fn replace(module: &Module, entry: Function, name: &str, find: impl FnOnce(&Builder<'_>) -> Value) {
    let mut calls = module.calls_to(name);
    calls.retain(|call| call.block().function() == entry);
    if calls.is_empty() {
        return;
    }
    let b = Builder::at_start(module, entry.entry());
    let answer = find(&b);
    let narrow = b.resize(answer, b.cx.int(32), false);
    for call in calls {
        // A driver would not know that it fits, and so not see that neighbours have neighbouring indices.
        let widened =
            call.users().into_iter().filter(|it| it.op() == Op::ZExt && it.ty() == answer.ty());
        widened.for_each(|user| user.replace_with(answer));
        call.replace_with(narrow);
    }
}

struct Block {
    declared: Option<[u32; 3]>,
    /// The launch's [`shape`](offload_core::abi::spirv::shape).
    shape: Value,
    is_flat: bool,
}

impl Block {
    fn size(&self, b: &Builder<'_>, axis: usize) -> Value {
        match self.declared {
            Some(block) => b.cx.i64(block[axis].into()),
            None if self.is_flat => {
                let bits = b.binary(Op::LShr, self.shape, b.cx.i64(32 + 10 * axis as u64));
                b.add(b.and(bits, b.cx.i64(1023)), b.cx.i64(1))
            }
            None => read(b, BuiltIn::WorkgroupSize, axis),
        }
    }

    fn thread_index(&self, b: &Builder<'_>, axis: usize) -> Value {
        if !self.is_flat || self.declared.is_some_and(|[_, y, z]| y * z == 1) {
            return read(b, BuiltIn::LocalInvocationId, axis);
        }
        let narrow = |value| b.resize(value, b.cx.int(32), false);
        let thread = narrow(read(b, BuiltIn::LocalInvocationId, 0));
        let row = (0..axis)
            .fold(thread, |rest, lower| b.binary(Op::UDiv, rest, narrow(self.size(b, lower))));
        b.resize(b.binary(Op::URem, row, narrow(self.size(b, axis))), b.cx.int(64), false)
    }
}
